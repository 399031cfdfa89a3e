//! The generic adapter on the crates that provers pin, against those crates' own arithmetic.

use testkit::{on_every_backend, streams};
use zkstreams::{
    Backend, BasesOptions, DeviceVec, ErrorKind, Placement, bls12_381, bn254, grumpkin, pallas, vector, vesta,
};
use zkstreams_halo2::ff13;

on_every_backend!(halo2curves_0_10, axioms_fork, pasta_curves_0_5, pasta_curves_0_6);

/// The same checks for each version of the traits.
macro_rules! checks {
    ($adapter:ident, $ff:ident, $group:ident, $affine:path) => {
        use $affine as CurveAffine;
        use $ff::PrimeField;
        use $group::Curve;
        use zkstreams::{Arithmetic, Group};
        use zkstreams_halo2::$adapter::*;

        use super::*;

        fn scalars<F: PrimeField>(seed: u64, len: usize) -> Vec<F> {
            let first = F::from(seed).invert().unwrap();
            std::iter::successors(Some(first), |x| Some(x.square() + F::ONE)).take(len).collect()
        }

        pub fn curve<C: CurveAffine, G: Group<Scalar: Arithmetic>>(backend: Backend) {
            let mut bases: Vec<C> =
                scalars::<C::Scalar>(2, 20).iter().map(|&k| (C::generator() * k).to_affine()).collect();
            bases[7] = C::identity();
            let columns = [scalars::<C::Scalar>(3, 20), scalars(4, 9)];
            let msm = |column: &Vec<C::Scalar>| bases.iter().zip(column).map(|(&base, &k)| base * k).sum::<C::Curve>();
            let expected: Vec<_> = columns.iter().map(msm).collect();
            let set = streams(backend, 3);
            assert_eq!(msm_best(&set, &columns[0], &bases), Ok(expected[0]));
            assert_eq!(msm_best(&set, &columns[1], &bases).unwrap_err().kind(), ErrorKind::LengthMismatch);
            let sharded = BasesOptions::default().with_placement(Placement::Sharded);
            let committer = Committer::new_with(&set, &bases, sharded).unwrap();
            assert_eq!(committer.commit_all(&columns).unwrap(), expected);
            assert_eq!(committer.commit(&columns[1]), Ok(expected[1]));

            let points = DeviceVec::from_slice(&set[0], native_points::<G, C>(&bases).unwrap()).unwrap();
            assert_eq!(halo2_points::<C, G>(&points.to_vec().unwrap()).unwrap(), bases);
            let mut copies = vec![C::generator(); bases.len()];
            points.copy_to(native_points_mut(&mut copies).unwrap()).unwrap();
            assert_eq!(copies, bases);
        }

        pub fn field<F: PrimeField, N: Arithmetic>(backend: Backend) {
            let (set, coefficients) = (streams(backend, 1), scalars::<F>(5, 16));
            let omega = F::ROOT_OF_UNITY.pow([1 << (F::S - 4)]);
            let at = |x: F| coefficients.iter().rev().fold(F::ZERO, |value, coefficient| value * x + coefficient);
            let mut values = coefficients.clone();
            best_fft(&set, &mut values, omega, 4).unwrap();
            assert_eq!(values, (0..16).map(|i| at(omega.pow([i]))).collect::<Vec<_>>());

            let mut staged = vec![N::zero(); 16];
            halo2_elements_mut(&mut staged).unwrap().copy_from_slice(&values);
            let mut products = DeviceVec::from_slice(&set[0], &staged).unwrap();
            let factors = DeviceVec::from_slice(&set[0], native_elements::<N, F>(&coefficients).unwrap()).unwrap();
            vector::mul(&set[0], &mut products, &factors).unwrap();
            let expected: Vec<F> = values.iter().zip(&coefficients).map(|(&a, b)| a * b).collect();
            assert_eq!(halo2_elements::<F, N>(&products.to_vec().unwrap()).unwrap(), expected);
            products.copy_to(native_elements_mut(&mut values).unwrap()).unwrap();
            assert_eq!(values, expected);
        }
    };
}

mod on_ff13 {
    checks!(ff13, ff_13, group_13, group_13::prime::PrimeCurveAffine);
}

mod on_ff14 {
    checks!(ff14, ff_14, group_14, group_14::CurveAffine);
}

fn halo2curves_0_10(backend: Backend) {
    use halo2curves::{bls12381, bn256, pasta};
    on_ff13::curve::<bn256::G1Affine, bn254::G1>(backend);
    on_ff13::curve::<bn256::G2Affine, bn254::G2>(backend);
    on_ff13::curve::<bls12381::G1Affine, bls12_381::G1>(backend);
    on_ff13::curve::<bls12381::G2Affine, bls12_381::G2>(backend);
    on_ff13::curve::<halo2curves::grumpkin::G1Affine, grumpkin::G1>(backend);
    on_ff13::curve::<pasta::PallasAffine, pallas::G1>(backend);
    on_ff13::field::<bn256::Fr, bn254::Fr>(backend);
    on_ff13::field::<bls12381::Fr, bls12_381::Fr>(backend);
}

fn axioms_fork(backend: Backend) {
    use halo2curves_axiom::bn256;
    on_ff13::curve::<bn256::G1Affine, bn254::G1>(backend);
    on_ff13::curve::<halo2curves_axiom::grumpkin::G1Affine, grumpkin::G1>(backend);
    on_ff13::field::<bn256::Fr, bn254::Fr>(backend);
}

/// Axiom's fork passes on the types of that version.
fn pasta_curves_0_5(backend: Backend) {
    use halo2curves_axiom::pasta;
    on_ff13::curve::<pasta::EqAffine, vesta::G1>(backend);
    on_ff13::field::<pasta::Fp, vesta::Fr>(backend);
}

fn pasta_curves_0_6(backend: Backend) {
    on_ff14::curve::<pasta_curves::pallas::Affine, pallas::G1>(backend);
    on_ff14::curve::<pasta_curves::vesta::Affine, vesta::G1>(backend);
    on_ff14::field::<pasta_curves::pallas::Scalar, pallas::Fr>(backend);
    on_ff14::field::<pasta_curves::vesta::Scalar, vesta::Fr>(backend);
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: zkstreams::Result<T>, parts: &[&str]) {
    let error = result.expect_err("the type should be refused");
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "\"{error}\" lacks one of {parts:?}");
}

#[test]
fn types_that_are_stored_otherwise_are_refused() {
    use halo2curves::{bn256, secp256k1};
    let set = streams(Backend::Cpu, 1);
    // These points carry a flag for infinity.
    let flagged = [halo2curves_axiom::bls12_381::G1Affine::generator()];
    assert_refused(ff13::native_points::<bls12_381::G1, _>(&flagged), &["G1Affine", "sizes"]);
    assert_refused(ff13::Committer::new(&set, &flagged), &["G1Affine", "none of this build's types"]);
    // The second time, the verdict is the kept one.
    for _ in 0..2 {
        assert_refused(ff13::native_elements::<bn254::Fr, _>(&[bn256::Fq::one()]), &["Fq", "other bits"]);
    }
    assert_refused(ff13::halo2_points::<bn256::G1Affine, grumpkin::G1>(&[]), &["scalars differ"]);
    assert_refused(ff13::msm_best::<secp256k1::Secp256k1Affine>(&set, &[], &[]), &["Secp256k1Affine"]);
    let mut values = [secp256k1::Fq::one(); 2];
    assert_refused(ff13::best_fft(&set, &mut values, -secp256k1::Fq::one(), 1), &["secp256k1"]);
    assert_eq!(values, [secp256k1::Fq::one(); 2]);
}
