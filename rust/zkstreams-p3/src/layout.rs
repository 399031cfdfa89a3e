//! Views of Plonky3's elements as zkstreams' own, and back, without a copy.

use std::slice;

use crate::{P3Field, sealed};

/// A Plonky3 field that zkstreams has in the same stored form: a [`P3Field`], or with the feature `extensions` the
/// binomial extension of one, of degree 4 over BabyBear and KoalaBear and of degree 2 over Goldilocks.
pub trait P3Element: p3_field::Field + sealed::Sealed {
    /// The same field in zkstreams.
    type Native: zkstreams::Field;
}

impl<F: P3Field> P3Element for F {
    type Native = <F as P3Field>::Native;
}

#[cfg(feature = "extensions")]
macro_rules! extension {
    ($base:ty, $degree:literal => $ours:ty) => {
        impl sealed::Sealed for p3_field::extension::BinomialExtensionField<$base, $degree> {}

        impl P3Element for p3_field::extension::BinomialExtensionField<$base, $degree> {
            type Native = $ours;
        }
    };
}

#[cfg(feature = "extensions")]
extension!(p3_baby_bear::BabyBear, 4 => zkstreams::BabyBearExt4);
#[cfg(feature = "extensions")]
extension!(p3_koala_bear::KoalaBear, 4 => zkstreams::KoalaBearExt4);
#[cfg(feature = "extensions")]
extension!(p3_goldilocks::Goldilocks, 2 => zkstreams::GoldilocksExt2);

/// Both types are transparent wrappers of an integer or of an array of them, so any bits are a value of either.
const fn assert_same_layout<F: P3Element>() {
    assert!(size_of::<F>() == size_of::<F::Native>() && align_of::<F>() == align_of::<F::Native>());
}

/// The same elements as zkstreams' type.
pub fn native_elements<F: P3Element>(elements: &[F]) -> &[F::Native] {
    const { assert_same_layout::<F>() };
    // SAFETY: see `assert_same_layout`.
    unsafe { slice::from_raw_parts(elements.as_ptr().cast(), elements.len()) }
}

/// As [`native_elements`], so that a call can write them.
pub fn native_elements_mut<F: P3Element>(elements: &mut [F]) -> &mut [F::Native] {
    const { assert_same_layout::<F>() };
    // SAFETY: see `assert_same_layout`.
    unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), elements.len()) }
}

/// Elements of zkstreams as Plonky3's type.
pub fn p3_elements<F: P3Element>(elements: &[F::Native]) -> &[F] {
    const { assert_same_layout::<F>() };
    // SAFETY: see `assert_same_layout`.
    unsafe { slice::from_raw_parts(elements.as_ptr().cast(), elements.len()) }
}

/// As [`p3_elements`], so that a trace can be written straight into pinned memory.
pub fn p3_elements_mut<F: P3Element>(elements: &mut [F::Native]) -> &mut [F] {
    const { assert_same_layout::<F>() };
    // SAFETY: see `assert_same_layout`.
    unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), elements.len()) }
}

/// One element, such as a shift or a challenge.
pub fn native_element<F: P3Element>(element: F) -> F::Native {
    native_elements(&[element])[0]
}
