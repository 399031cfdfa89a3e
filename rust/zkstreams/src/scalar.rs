//! What points can be multiplied by.

use bytemuck::{Pod, Zeroable};
use zkstreams_sys as sys;

use crate::sealed::Sealed;
use crate::sharded::RawSharded;
use crate::{Field, Sharded, Source, U256};

/// A full-width scalar of the field `F`: an element of it, in Montgomery form, or any plain [`U256`].
pub trait Scalar<F: Field>: MsmScalar<F> + Pod + Sealed {
    #[doc(hidden)]
    const FORM: u32;
}

/// What an MSM takes: a [`Scalar`], an integer of 8 to 128 bits, signed or not, or a [`Bit`].
pub trait MsmScalar<F: Field>: Pod + Sealed {
    #[doc(hidden)]
    const MSM_FORM: u32;
}

/// A `bool` that devices can hold. Unlike a `bool`, it may be any byte, and an MSM fails on one above 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bit(u8);

// SAFETY: a transparent byte.
unsafe impl Zeroable for Bit {}
// SAFETY: as above.
unsafe impl Pod for Bit {}

impl Bit {
    /// The same memory, without a copy.
    pub fn slice(bools: &[bool]) -> &[Self] {
        bytemuck::cast_slice(bools)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

macro_rules! plain_scalars {
    ($($type:ty => $form:expr),* $(,)?) => {$(
        impl Sealed for $type {}

        impl<F: Field> MsmScalar<F> for $type {
            const MSM_FORM: u32 = $form;
        }
    )*};
}

plain_scalars! {
    U256 => sys::ZKS_SCALAR_PLAIN,
    Bit => sys::ZKS_SCALAR_U8 | 1 << sys::ZKS_SCALAR_BOUND_SHIFT,
    u8 => sys::ZKS_SCALAR_U8,
    u16 => sys::ZKS_SCALAR_U16,
    u32 => sys::ZKS_SCALAR_U32,
    u64 => sys::ZKS_SCALAR_U64,
    u128 => sys::ZKS_SCALAR_U128,
    i8 => sys::ZKS_SCALAR_I8,
    i16 => sys::ZKS_SCALAR_I16,
    i32 => sys::ZKS_SCALAR_I32,
    i64 => sys::ZKS_SCALAR_I64,
    i128 => sys::ZKS_SCALAR_I128,
}

impl<F: Field> Scalar<F> for U256 {
    const FORM: u32 = sys::ZKS_SCALAR_PLAIN;
}

/// The scalars of an MSM: any [`Source`] of [`MsmScalar`]s, or a [`Sharded`] vector of them. Those that are sharded as
/// the [bases are](crate::Bases::sharding) stay on their devices. Other calls fail on any but full-width [`Scalar`]s.
pub trait Scalars<F: Field>: Sealed {
    #[doc(hidden)]
    fn parts(&self) -> (RawSharded, u32);
}

impl<F: Field, S: Source<Item: MsmScalar<F>> + ?Sized> Scalars<F> for S {
    fn parts(&self) -> (RawSharded, u32) {
        (RawSharded { spans: vec![self.span().0], run_bytes: Vec::new() }, S::Item::MSM_FORM)
    }
}

impl<T: Pod> Sealed for Sharded<T> {}

impl<F: Field, T: MsmScalar<F>> Scalars<F> for Sharded<T> {
    fn parts(&self) -> (RawSharded, u32) {
        (self.raw(), T::MSM_FORM)
    }
}
