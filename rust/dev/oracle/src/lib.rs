//! arkworks and Plonky3 as the independent reference of the tests: a Rust interface, and a few C functions for
//! GoogleTest. Fields and groups have the ids and the stored forms of `zkstreams.h`. As a field, the id of a G1 stands
//! for its base field. A type that is missing here makes its tests panic.

mod reference;

use std::ffi::c_void;
use std::slice;

use ark_ec::scalar_mul::ScalarMul;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{CurveGroup, PrimeGroup, VariableBaseMSM};
use ark_ff::PrimeField;
use p3_field::extension::BinomialExtensionField;
pub use reference::*;

macro_rules! by_id {
    ($id:expr, $alias:ident, $body:expr, $($value:literal => $type:ty),*) => {
        match $id {
            $($value => {
                type $alias = $type;
                $body
            })*
            other => panic!("unknown id {other}"),
        }
    };
}

macro_rules! by_field {
    ($id:expr, $alias:ident, $body:expr) => {
        by_id!($id, $alias, $body, 1 => ark_bn254::Fr, 2 => ark_bls12_381::Fr, 3 => ark_bls12_377::Fr,
            4 => p3_goldilocks::Goldilocks, 5 => p3_baby_bear::BabyBear, 6 => p3_koala_bear::KoalaBear,
            7 => ark_pallas::Fr, 8 => ark_vesta::Fr, 9 => ark_grumpkin::Fr,
            54 => BinomialExtensionField<p3_goldilocks::Goldilocks, 2>,
            55 => BinomialExtensionField<p3_baby_bear::BabyBear, 4>,
            56 => BinomialExtensionField<p3_koala_bear::KoalaBear, 4>,
            101 => ark_bn254::Fq, 103 => ark_bls12_381::Fq, 105 => ark_bls12_377::Fq,
            107 => ark_pallas::Fq, 108 => ark_vesta::Fq, 109 => ark_grumpkin::Fq)
    };
}

macro_rules! by_group {
    ($id:expr, $alias:ident, $body:expr) => {
        by_id!($id, $alias, $body, 101 => ark_bn254::g1::Config, 102 => ark_bn254::g2::Config,
            103 => ark_bls12_381::g1::Config, 104 => ark_bls12_381::g2::Config,
            105 => ark_bls12_377::g1::Config, 106 => ark_bls12_377::g2::Config,
            107 => ark_pallas::PallasConfig, 108 => ark_vesta::VestaConfig, 109 => ark_grumpkin::GrumpkinConfig)
    };
}

/// An array of the caller's.
#[repr(C)]
pub struct OracleArray {
    /// Aligned for its elements.
    pub data: *mut c_void,
    /// In elements.
    pub len: usize,
}

impl OracleArray {
    fn of<'a, T>(&self) -> &'a mut [T] {
        // SAFETY: the callers of the functions below vouch for their arrays.
        if self.len == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(self.data.cast(), self.len) } }
    }

    fn scalars<P: SWCurveConfig>(&self) -> Vec<P::ScalarField> {
        self.of::<[u8; 32]>().iter().map(|bytes| P::ScalarField::from_le_bytes_mod_order(bytes)).collect()
    }
}

/// What `oracle_map` computes.
#[repr(C)]
pub enum OracleOp {
    /// a + b
    OracleAdd,
    /// a - b
    OracleSub,
    /// a * b
    OracleMul,
    /// 1 / a, or zero
    OracleInvert,
}

/// Fills the array with uniform elements.
///
/// # Safety
/// Here and below, the arrays must be valid, disjoint and of the field's or group's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oracle_random(field: u32, seed: u64, out: OracleArray) {
    by_field!(field, R, out.of().copy_from_slice(&random::<R>(seed, out.len)))
}

/// Replaces each `a[i]` by the operation's result.
///
/// # Safety
/// See `oracle_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oracle_map(field: u32, op: OracleOp, a: OracleArray, b: OracleArray) {
    by_field!(field, R, {
        for (a, &mut b) in a.of::<R>().iter_mut().zip(b.of::<R>()) {
            *a = match op {
                OracleOp::OracleAdd => *a + b,
                OracleOp::OracleSub => *a - b,
                OracleOp::OracleMul => *a * b,
                OracleOp::OracleInvert => a.inverse_or_zero(),
            };
        }
    })
}

/// Replaces coefficients by their values at `shift * root^i`, for the library's root.
///
/// # Safety
/// See `oracle_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oracle_ntt(field: u32, data: OracleArray, shift: OracleArray) {
    by_field!(field, R, {
        let evaluations = R::evaluations(data.of().to_vec(), shift.of()[0]);
        data.of().copy_from_slice(&evaluations);
    })
}

/// Writes the generator times each plain 256-bit scalar.
///
/// # Safety
/// See `oracle_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oracle_multiples(group: u32, scalars: OracleArray, out: OracleArray) {
    by_group!(group, P, out.of().copy_from_slice(&Projective::<P>::generator().batch_mul(&scalars.scalars::<P>())))
}

/// Writes one point: the MSM with plain 256-bit scalars.
///
/// # Safety
/// See `oracle_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oracle_msm(group: u32, points: OracleArray, scalars: OracleArray, out: OracleArray) {
    by_group!(group, P, {
        let sum = Projective::<P>::msm(points.of(), &scalars.scalars::<P>()).expect("equal lengths");
        out.of::<Affine<P>>()[0] = sum.into_affine();
    })
}
