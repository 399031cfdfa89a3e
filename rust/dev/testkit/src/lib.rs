//! Pairs each field and group of zkstreams with its reference, and runs a test on every backend.

mod ceremony;
pub mod circom;
mod mirrored;

use std::slice;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Affine as ArkAffine;
pub use ceremony::{Ceremony, random_blob};
pub use lists::*;
pub use mirrored::{Mirrored, MirroredGroup};
pub use oracle::*;
use zkstreams::{Affine, Backend, CudaStreams, DeviceVec, Stream, fixed_base};
use zkstreams_ark::{ArkGroup, native_elements, native_points};

/// Reference elements as the library's.
pub fn native<F: Mirrored>(values: &[F::Ref]) -> &[F] {
    const { assert!(size_of::<F>() == size_of::<F::Ref>() && align_of::<F>() == align_of::<F::Ref>()) };
    // SAFETY: each reference type is the limbs of the stored form, without padding.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// One reference element as the library's.
pub fn one_native<F: Mirrored>(value: F::Ref) -> F {
    native(&[value])[0]
}

/// Panics with the first position that differs, where `assert_eq!` would print millions.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(got: &[T], expected: &[T], what: impl std::fmt::Display) {
    assert_eq!(got.len(), expected.len(), "{what}: lengths");
    if let Some(i) = got.iter().zip(expected).position(|(a, b)| a != b) {
        panic!("{what}: element {i} is {:?} but should be {:?}", got[i], expected[i]);
    }
}

/// Bases `k_i * G` with known `k_i`, so that one multiplication by arkworks checks an MSM of any size.
pub struct KnownBases<P: ArkGroup> {
    /// The `k_i`.
    pub logs: Vec<P::ScalarField>,
    /// The points.
    pub points: DeviceVec<Affine<P::Native>>,
}

impl<P: ArkGroup<ScalarField: Reference>> KnownBases<P> {
    /// Uniform, distinct bases.
    pub fn new(stream: &Stream, len: usize) -> Self {
        Self::of_logs(stream, random(0xba5e, len))
    }

    /// The bases with these `k_i`.
    pub fn of_logs(stream: &Stream, logs: Vec<P::ScalarField>) -> Self {
        let points = fixed_base(stream, &native_points(&[P::GENERATOR])[0], native_elements(&logs)).expect("bases");
        Self { logs, points }
    }

    /// The MSM of the bases from `first` on.
    pub fn expected(&self, first: usize, scalars: &[P::ScalarField]) -> Affine<P::Native> {
        let sum: ArkAffine<P> = (P::GENERATOR * dot(&self.logs[first..][..scalars.len()], scalars)).into_affine();
        native_points(&[sum])[0]
    }
}

/// A set of `count` streams: distinct devices on the CPU backend, and the GPUs in turn on the other.
pub fn streams(backend: Backend, count: usize) -> CudaStreams {
    let devices =
        if backend == Backend::Cuda { zkstreams::gpu_count().expect("a working driver").max(1) } else { count };
    CudaStreams::new(backend, (0..devices as i32).cycle().take(count)).expect("streams")
}

/// Makes the tests `name::cpu` and `name::gpu` from each `fn name(backend: Backend)`. The second is ignored unless asked
/// for, so that it counts as skipped where there is no GPU.
#[macro_export]
macro_rules! on_every_backend {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn cpu() {
                super::$name(zkstreams::Backend::Cpu);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                super::$name(zkstreams::Backend::Cuda);
            }
        }
    )*};
}
