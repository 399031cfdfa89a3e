//! Arithmetic on single field elements, which the native library does on the calling thread.
#![allow(unused_macros, unused_imports, dead_code, reason = "a build may have no field at all")]

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::{ffi, ptr};

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::Field;
use crate::error::check;

/// Arithmetic on the host, which every [`Field`] has. It suits challenges and checks: each operation is a call into the
/// native library, so long loops belong in [`vector`](crate::vector). It is not constant-time.
///
/// ```
/// use zkstreams::{Arithmetic, Field, bn254::Fr};
///
/// fn geometric_sum<F: Arithmetic>(ratio: F, terms: u64) -> Option<F> {
///     Some((ratio.pow(terms) - F::one()) * (ratio - F::one()).inverse()?)
/// }
///
/// assert_eq!(geometric_sum(Fr::from_u64(10), 3), Some(Fr::from_u64(111)));
/// assert_eq!(geometric_sum(Fr::one(), 3), None);
/// ```
///
/// # Panics
/// The operators, `pow` and `inverse` panic on an element that is not reduced, which only a cast from other bits can
/// make, and if the native library was built without the field. Every `u64` is a valid element of Goldilocks.
pub trait Arithmetic:
    Field
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Sum
    + Product
    + for<'a> Sum<&'a Self>
    + for<'a> Product<&'a Self>
{
    /// The neutral element of addition.
    fn zero() -> Self {
        Self::zeroed()
    }

    /// The neutral element of multiplication.
    fn one() -> Self {
        Self::from_u64(1)
    }

    /// The element to this power. Zero to the power zero is one.
    #[must_use]
    fn pow(self, exponent: u64) -> Self {
        self.pow_limbs(&[exponent])
    }

    /// The element to a power of any size, given as little-endian limbs.
    #[must_use]
    fn pow_limbs(self, exponent: &[u64]) -> Self {
        // SAFETY: the result and the base have the size given, and the exponent that many limbs.
        computed(|result, size| unsafe {
            sys::zks_element_pow(Self::ID, result, address(&self), size, exponent.as_ptr(), exponent.len())
        })
    }

    /// The multiplicative inverse, or `None` for zero.
    fn inverse(self) -> Option<Self> {
        // SAFETY: the result and the element have the size given.
        let inverse =
            computed(|result, size| unsafe { sys::zks_element_inverse(Self::ID, result, address(&self), size) });
        (inverse != Self::zero()).then_some(inverse)
    }
}

pub(crate) fn address<T: Pod>(value: &T) -> *const ffi::c_void {
    ptr::from_ref(value).cast()
}

/// Gives a call the address and the size of its result. An operator cannot return an error, so a failure panics.
pub(crate) fn computed<T: Pod>(call: impl FnOnce(*mut ffi::c_void, usize) -> sys::zks_status) -> T {
    let mut result = T::zeroed();
    match check(call((&raw mut result).cast(), size_of::<T>())) {
        Ok(()) => result,
        Err(error) => panic!("{error}"),
    }
}

pub(crate) fn binary<F: Field>(op: sys::zks_arithmetic, a: F, b: F) -> F {
    // SAFETY: the result and both operands have the size given.
    computed(|result, size| unsafe { sys::zks_element_compute(F::ID, op, result, address(&a), address(&b), size) })
}

/// Implements [`Arithmetic`] for a field, or with `times` the products of an extension with its base.
macro_rules! operators {
    ($field:ident) => {
        impl $crate::Arithmetic for $field {}

        $crate::arithmetic::operators!($field, ZKS_ADD, Add::add, AddAssign::add_assign);
        $crate::arithmetic::operators!($field, ZKS_SUBTRACT, Sub::sub, SubAssign::sub_assign);
        $crate::arithmetic::operators!($field, ZKS_MULTIPLY, Mul::mul, MulAssign::mul_assign);
        $crate::arithmetic::operators!($field, Sum::sum, from zero by Add::add);
        $crate::arithmetic::operators!($field, Product::product, from one by Mul::mul);

        impl std::ops::Neg for $field {
            type Output = Self;

            fn neg(self) -> Self {
                Self::default() - self
            }
        }
    };
    ($field:ident, $op:ident, $trait:ident::$method:ident, $assign_trait:ident::$assign:ident) => {
        impl std::ops::$trait for $field {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                $crate::arithmetic::binary(zkstreams_sys::$op, self, other)
            }
        }

        impl std::ops::$assign_trait for $field {
            fn $assign(&mut self, other: Self) {
                *self = std::ops::$trait::$method(*self, other);
            }
        }
    };
    ($field:ident, $trait:ident::$method:ident, from $start:ident by $step_trait:ident::$step:ident) => {
        impl std::iter::$trait for $field {
            fn $method<I: Iterator<Item = Self>>(elements: I) -> Self {
                elements.fold($crate::Arithmetic::$start(), std::ops::$step_trait::$step)
            }
        }

        impl<'a> std::iter::$trait<&'a Self> for $field {
            fn $method<I: Iterator<Item = &'a Self>>(elements: I) -> Self {
                elements.copied().$method()
            }
        }
    };
    ($extension:ident, times $base:ident) => {
        impl std::ops::Mul<$base> for $extension {
            type Output = Self;

            fn mul(self, factor: $base) -> Self {
                self * Self::from(factor)
            }
        }

        impl std::ops::MulAssign<$base> for $extension {
            fn mul_assign(&mut self, factor: $base) {
                *self = *self * factor;
            }
        }
    };
}
pub(crate) use operators;
