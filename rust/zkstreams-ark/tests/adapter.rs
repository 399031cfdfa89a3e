//! The adapter against arkworks and ark-groth16.

mod circuit;

use ark_bn254::{Bn254, Fr};
use ark_ff::PrimeField;
use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_groth16::{Groth16, prepare_verifying_key};
use ark_poly::{EvaluationDomain, GeneralEvaluationDomain};
use ark_relations::gr1cs::{ConstraintSystemRef, Matrix, SynthesisError};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use circuit::{Chain, synthesized};
use testkit::{on_every_backend, random, streams};
use zkstreams::{Backend, BasesOptions, ErrorKind, Placement};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark::{ArkPairing, fft_in_place, ifft_in_place};

on_every_backend!(
    proofs_equal_ark_groth16s,
    inputs_that_do_not_fit_the_key_are_errors,
    transforms_equal_arkworks,
    casts_carry_values_to_a_device_and_back
);

/// circom's reduction, from its definition: a * b - c vanishes at the even roots of order 2n, so its values at the odd
/// ones weigh the Lagrange polynomials there.
struct Circom;

impl R1CSToQAP for Circom {
    fn instance_map_with_evaluation<F: PrimeField, D: EvaluationDomain<F>>(
        system: ConstraintSystemRef<F>,
        point: &F,
    ) -> Result<(Vec<F>, Vec<F>, Vec<F>, F, usize, usize), SynthesisError> {
        LibsnarkReduction::instance_map_with_evaluation::<F, D>(system, point)
    }

    fn witness_map_from_matrices<F: PrimeField, D: EvaluationDomain<F>>(
        matrices: &[Matrix<F>],
        inputs: usize,
        constraints: usize,
        assignment: &[F],
    ) -> Result<Vec<F>, SynthesisError> {
        let quotient = LibsnarkReduction::witness_map_from_matrices::<F, D>(matrices, inputs, constraints, assignment)?;
        // At an odd root, x^n - 1 is -2.
        let values = D::new(2 * quotient.len()).unwrap().fft(&quotient);
        Ok(values.into_iter().skip(1).step_by(2).map(|value| -value.double()).collect())
    }

    fn h_query_scalars<F: PrimeField, D: EvaluationDomain<F>>(
        max_power: usize,
        point: F,
        _: F,
        delta_inverse: F,
    ) -> Result<Vec<F>, SynthesisError> {
        let lagrange = D::new(2 * (max_power + 1)).unwrap().evaluate_all_lagrange_coefficients(point);
        Ok(lagrange.into_iter().skip(1).step_by(2).map(|value| value * delta_inverse).collect())
    }
}

fn check_proofs<E: ArkPairing, Q: R1CSToQAP>(backend: Backend, reduction: Reduction) {
    let circuit = Chain(100);
    let rng = || StdRng::seed_from_u64(1);
    let key =
        Groth16::<E, Q>::generate_random_parameters_with_reduction(circuit, &mut StdRng::seed_from_u64(2)).unwrap();
    let expected = Groth16::<E, Q>::create_random_proof_with_reduction(circuit, &key, &mut rng()).unwrap();
    assert!(Groth16::<E>::verify_proof(&prepare_verifying_key(&key.vk), &expected, &circuit.values()[100..]).unwrap());
    for count in [1, 3, 8] {
        let sharded = BasesOptions::default().with_placement(Placement::Sharded);
        let prover = Prover::new_with(&streams(backend, count), &key, reduction, sharded).unwrap();
        let needed = zkstreams::rehearse(&streams(backend, count), |stand_ins| {
            Prover::new_with(stand_ins, &key, reduction, sharded)?.prove_circuit(circuit, Blinding::random(&mut rng()))
        });
        assert!(needed.unwrap()[0] > 0);
        #[allow(deprecated, reason = "it must keep working")]
        let needed =
            zkstreams::dry_run(&streams(backend, 1), || prover.prove_circuit(circuit, Blinding::random(&mut rng())));
        assert!(needed.unwrap()[0] > 0);
        assert_eq!(prover.prove_circuit(circuit, Blinding::random(&mut rng())).unwrap(), expected);

        let (matrices, assignment) = synthesized(circuit);
        for options in [sharded, sharded.with_placement(Placement::Replicated), BasesOptions::default()] {
            let prover = Prover::with_matrices(&streams(backend, count), &key, reduction, &matrices, options).unwrap();
            assert_eq!(prover.prove_assignment(&assignment, Blinding::random(&mut rng())).unwrap(), expected);
        }
    }
}

fn proofs_equal_ark_groth16s(backend: Backend) {
    check_proofs::<Bn254, LibsnarkReduction>(backend, Reduction::Arkworks);
    check_proofs::<Bn254, Circom>(backend, Reduction::Circom);
    check_proofs::<ark_bls12_381::Bls12_381, LibsnarkReduction>(backend, Reduction::Arkworks);
    check_proofs::<ark_bls12_381::Bls12_381, Circom>(backend, Reduction::Circom);
    check_proofs::<ark_bls12_377::Bls12_377, LibsnarkReduction>(backend, Reduction::Arkworks);
}

fn inputs_that_do_not_fit_the_key_are_errors(backend: Backend) {
    let set = streams(backend, 1);
    let key =
        Groth16::<Bn254>::generate_random_parameters_with_reduction(Chain(5), &mut StdRng::seed_from_u64(2)).unwrap();
    let message = |reduction, rows: usize, variable: usize, variables: usize| {
        let matrices = vec![vec![vec![(Fr::from(1), variable)]; rows]; 3];
        let blinding = Blinding { r: Fr::from(1), s: Fr::from(2) };
        Prover::new(&set, &key, reduction)
            .unwrap()
            .prove(&matrices, &random(1, variables), blinding)
            .unwrap_err()
            .to_string()
    };
    assert!(message(Reduction::Arkworks, 5, 0, 6).starts_with("assignment has length 6, but should have 7"));
    assert!(message(Reduction::Arkworks, 9, 0, 7).starts_with("the key's h_query has length 7, but should have 15"));
    assert!(message(Reduction::Circom, 5, 0, 7).contains("Circom"));
    assert!(message(Reduction::Arkworks, 5, 7, 7).contains("of matrix A names variable 7"));
    let prover = Prover::new(&set, &key, Reduction::Arkworks).unwrap();
    let error = prover.prove_assignment(&random(1, 7), Blinding { r: Fr::from(1), s: Fr::from(2) }).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("with_matrices"), "{error}");
}

fn transforms_equal_arkworks(backend: Backend) {
    let set = streams(backend, 2);
    let subgroup = GeneralEvaluationDomain::<Fr>::new(64).unwrap();
    for domain in [subgroup, subgroup.get_coset(Fr::from(9)).unwrap()] {
        let input = random::<Fr>(1, 50);
        let (mut forward, mut inverse) = (input.clone(), input.clone());
        fft_in_place(&set, &domain, &mut forward).unwrap();
        ifft_in_place(&set, &domain, &mut inverse).unwrap();
        assert_eq!((forward, inverse), (domain.fft(&input), domain.ifft(&input)));
        let mut refused = input.clone();
        assert!(fft_in_place(&set[..0], &domain, &mut refused).is_err() && refused == input);
        assert_eq!(fft_in_place(&set, &domain, &mut random(1, 65)).unwrap_err().kind(), ErrorKind::LengthMismatch);
    }
}

fn casts_carry_values_to_a_device_and_back(backend: Backend) {
    use ark_ec::{AffineRepr, CurveGroup};
    use zkstreams_ark::{ark_elements_mut, native_points, native_points_mut};

    let (set, scalars, base) = (streams(backend, 1), random::<Fr>(1, 5), ark_bn254::G2Affine::generator());
    let mut pinned = zkstreams::PinnedVec::zeroed(&set[0], 5).unwrap();
    ark_elements_mut(pinned.as_mut_slice().unwrap()).copy_from_slice(&scalars);
    let multiples = zkstreams::fixed_base(&set[0], &native_points(&[base])[0], &pinned).unwrap();
    let mut points = [base; 5];
    multiples.copy_to(native_points_mut(&mut points)).unwrap();
    assert!(points.into_iter().eq(scalars.iter().map(|scalar| (base * scalar).into_affine())));
}
