//! Views of arkworks' values as zkstreams' own. arkworks does not promise its layouts, so they are checked here at
//! compile time.

use std::slice;

use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{BigInt, PrimeField};
use zkstreams::{Field, Group, RecordLayout, Scalar, U256};

use crate::version::infinity_offset;

mod sealed {
    pub trait Sealed {}
}

/// An arkworks scalar field that zkstreams has.
pub trait ArkField: PrimeField<BigInt = BigInt<4>> + sealed::Sealed {
    /// The same field in zkstreams.
    type Native: Field<Plain = U256> + Scalar<Self::Native>;
}

/// An arkworks group that zkstreams has.
pub trait ArkGroup: SWCurveConfig<ScalarField: ArkField> + sealed::Sealed {
    /// The same group in zkstreams.
    type Native: Group<Scalar = <Self::ScalarField as ArkField>::Native>;
}

/// An arkworks pairing whose groups zkstreams has.
pub trait ArkPairing:
    Pairing<
        ScalarField: ArkField,
        G1Affine = Affine<<Self as ArkPairing>::First>,
        G2Affine = Affine<<Self as ArkPairing>::Second>,
    > + sealed::Sealed
{
    /// G1.
    type First: ArkGroup<ScalarField = Self::ScalarField>;
    /// G2.
    type Second: ArkGroup<ScalarField = Self::ScalarField>;
}

/// # Safety
/// Every value of `A` must be a valid `B`.
pub(crate) unsafe fn cast<A, B>(values: &[A]) -> &[B] {
    const { assert!(size_of::<A>() == size_of::<B>() && align_of::<A>() == align_of::<B>()) };
    // SAFETY: the layouts agree, and the caller vouches for the values.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// # Safety
/// Every value of either type must be a valid one of the other.
pub(crate) unsafe fn cast_mut<A, B>(values: &mut [A]) -> &mut [B] {
    const { assert!(size_of::<A>() == size_of::<B>() && align_of::<A>() == align_of::<B>()) };
    // SAFETY: the layouts agree, and the caller vouches for the values.
    unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
}

/// The same elements, without a copy.
pub fn native_elements<F: ArkField>(elements: &[F]) -> &[F::Native] {
    // SAFETY: both are four Montgomery limbs.
    unsafe { cast(elements) }
}

/// The same elements, without a copy.
pub fn native_elements_mut<F: ArkField>(elements: &mut [F]) -> &mut [F::Native] {
    // SAFETY: both are four Montgomery limbs, and any bits are a value of either type.
    unsafe { cast_mut(elements) }
}

/// The same elements, without a copy.
pub fn ark_elements<F: ArkField>(elements: &[F::Native]) -> &[F] {
    // SAFETY: both are four Montgomery limbs, and any bits are a value of either type.
    unsafe { cast(elements) }
}

/// As [`ark_elements`], so that a witness can be written straight into pinned memory.
pub fn ark_elements_mut<F: ArkField>(elements: &mut [F::Native]) -> &mut [F] {
    // SAFETY: both are four Montgomery limbs, and any bits are a value of either type.
    unsafe { cast_mut(elements) }
}

/// One element, such as a shift.
pub fn native_element<F: ArkField>(element: F) -> F::Native {
    native_elements(&[element])[0]
}

/// The same plain integers, without a copy.
pub fn native_integers(integers: &[BigInt<4>]) -> &[U256] {
    // SAFETY: both are four little-endian limbs.
    unsafe { cast(integers) }
}

/// One point, such as a generator.
pub fn native_point<P: ArkGroup>(point: Affine<P>) -> zkstreams::Affine<P::Native> {
    // SAFETY: the macros below check that c0 comes before c1; equal sizes leave no room for padding.
    point.xy().map_or(zkstreams::Affine::infinity(), |(x, y)| unsafe { cast(&[[x, y]])[0] })
}

/// One point, such as the result of an MSM.
pub fn ark_point<P: ArkGroup>(point: zkstreams::Affine<P::Native>) -> Affine<P> {
    // SAFETY: as in `native_point`, and any bits are a value of either type.
    let [x, y]: [P::BaseField; 2] = unsafe { cast(&[point])[0] };
    if point.is_infinity() { Affine::identity() } else { Affine::new_unchecked(x, y) }
}

pub(crate) fn record_layout<P: ArkGroup>() -> RecordLayout {
    let layout = RecordLayout::new(size_of::<Affine<P>>());
    infinity_offset::<P>().map_or(layout, |offset| layout.with_infinity_offset(offset))
}

#[allow(unused_macros, reason = "a build may have no curve")]
macro_rules! group {
    ($config:ty, $native:ty) => {
        impl sealed::Sealed for $config {}

        impl ArkGroup for $config {
            type Native = $native;
        }

        const _: () = assert!(std::mem::offset_of!(Affine<$config>, x) == 0);
        const _: () = assert!(2 * std::mem::offset_of!(Affine<$config>, y) == size_of::<zkstreams::Affine<$native>>());
    };
}

/// A scalar field and G1.
#[allow(unused_macros, reason = "a build may have no curve")]
macro_rules! curve {
    ($ark:ident, $native:ident, $g1:ty) => {
        impl sealed::Sealed for $ark::Fr {}

        impl ArkField for $ark::Fr {
            type Native = zkstreams::$native::Fr;
        }

        group!($g1, zkstreams::$native::G1);
    };
}

/// A curve that has a G2 as well.
#[allow(unused_macros, reason = "a build may have no pairing")]
macro_rules! pairing {
    ($ark:ident, $native:ident, $pairing:ident) => {
        curve!($ark, $native, $ark::g1::Config);
        group!($ark::g2::Config, zkstreams::$native::G2);

        impl sealed::Sealed for $ark::$pairing {}

        impl ArkPairing for $ark::$pairing {
            type First = $ark::g1::Config;
            type Second = $ark::g2::Config;
        }

        const _: () = assert!(std::mem::offset_of!($ark::Fq2, c0) == 0);
    };
}

include!("layout/generated.rs");
