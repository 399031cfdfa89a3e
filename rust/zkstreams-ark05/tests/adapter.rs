//! The adapter against arkworks 0.5. `zkstreams-ark` tests what does not depend on the version.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, VariableBaseMSM};
use ark_ff::{PrimeField, UniformRand};
use ark_groth16::Groth16;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_relations::lc;
use ark_relations::r1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use testkit::{on_every_backend, streams};
use zkstreams::{Backend, BasesOptions, Placement};
use zkstreams_ark05::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark05::{ArkGroup, ArkPairing, fft_in_place, ifft_in_place, msm, msm_bigint};

on_every_backend!(msms_equal_arkworks, transforms_equal_arkworks, proofs_equal_ark_groth16s);

fn rng() -> StdRng {
    StdRng::seed_from_u64(1)
}

fn check_msm<P: ArkGroup>(backend: Backend) {
    let mut rng = rng();
    let scalars: Vec<_> = (0..9).map(|_| P::ScalarField::rand(&mut rng)).collect();
    let mut points: Vec<Affine<P>> = (1..10).map(|k| P::GENERATOR.mul_bigint([k]).into()).collect();
    points[2] = Affine::identity();
    // The flag counts, whatever the coordinates are.
    points[5].infinity = true;
    let expected = Projective::msm_unchecked(&points, &scalars);
    let integers: Vec<_> = scalars.iter().map(|scalar| scalar.into_bigint()).collect();
    assert_eq!(msm(&streams(backend, 1), &points, &scalars).unwrap(), expected);
    assert_eq!(msm_bigint(&streams(backend, 3), &points, &integers).unwrap(), expected);
    assert_eq!(msm(&streams(backend, 1), &points[2..3], &scalars[..1]).unwrap(), Affine::<P>::identity());
    assert!(msm(&streams(backend, 1), &points[1..], &scalars).is_err());
}

fn msms_equal_arkworks(backend: Backend) {
    check_msm::<ark_bn254::g1::Config>(backend);
    check_msm::<ark_bn254::g2::Config>(backend);
    check_msm::<ark_bls12_381::g1::Config>(backend);
    check_msm::<ark_bls12_381::g2::Config>(backend);
}

fn transforms_equal_arkworks(backend: Backend) {
    let (set, mut rng) = (streams(backend, 1), rng());
    let domain = Radix2EvaluationDomain::new_coset(64, ark_bls12_381::Fr::from(9)).unwrap();
    let input: Vec<_> = (0..50).map(|_| ark_bls12_381::Fr::rand(&mut rng)).collect();
    let (mut forward, mut inverse) = (input.clone(), input.clone());
    fft_in_place(&set, &domain, &mut forward).unwrap();
    ifft_in_place(&set, &domain, &mut inverse).unwrap();
    assert_eq!((forward, inverse), (domain.fft(&input), domain.ifft(&input)));
}

/// Knows a root of order 2^10 of its public input.
struct Squares;

impl<F: PrimeField> ConstraintSynthesizer<F> for Squares {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let mut value = F::from(5u64);
        let mut x = system.new_witness_variable(|| Ok(value))?;
        for step in 1..=10 {
            value *= value;
            let square = if step == 10 {
                system.new_input_variable(|| Ok(value))
            } else {
                system.new_witness_variable(|| Ok(value))
            }?;
            system.enforce_constraint(lc!() + x, lc!() + x, lc!() + square)?;
            x = square;
        }
        Ok(())
    }
}

fn check_proofs<E: ArkPairing>(backend: Backend) {
    let key = Groth16::<E>::generate_random_parameters_with_reduction(Squares, &mut StdRng::seed_from_u64(2)).unwrap();
    let expected = Groth16::<E>::create_random_proof_with_reduction(Squares, &key, &mut rng()).unwrap();
    for count in [1, 3, 8] {
        let sharded = BasesOptions::default().with_placement(Placement::Sharded);
        let prover = Prover::new_with(&streams(backend, count), &key, Reduction::Arkworks, sharded).unwrap();
        assert_eq!(prover.prove_circuit(Squares, Blinding::random(&mut rng())).unwrap(), expected);
    }
}

fn proofs_equal_ark_groth16s(backend: Backend) {
    check_proofs::<ark_bn254::Bn254>(backend);
    check_proofs::<ark_bls12_381::Bls12_381>(backend);
}
