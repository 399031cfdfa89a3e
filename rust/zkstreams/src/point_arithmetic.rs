//! The group law on single points, which the native library computes on the calling thread.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use zkstreams_sys as sys;

use crate::arithmetic::{address, computed};
use crate::{Affine, Group, Scalar};

/// The group law, on the host. Each sum costs an inversion, so long sums belong in an [`msm`](crate::msm).
///
/// No operator checks its points: an invalid one gives a meaningless result. Each panics if the native library was
/// built without the group.
///
/// ```
/// use zkstreams::{Field, U256, bn254::{Fr, G1Affine}};
///
/// let g = G1Affine::generator();
/// assert_eq!(g * Fr::from_u64(3) - g, g * U256::from(2));
/// assert!((-g + g).is_infinity());
/// ```
impl<G: Group> Add for Affine<G> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        // SAFETY: the result and both points have the size given.
        computed(|result, size| unsafe { sys::zks_point_add(G::ID, result, address(&self), address(&other), size) })
    }
}

impl<G: Group> Neg for Affine<G> {
    type Output = Self;

    fn neg(self) -> Self {
        // SAFETY: the result and the point have the size given.
        computed(|result, size| unsafe { sys::zks_point_negate(G::ID, result, address(&self), size) })
    }
}

impl<G: Group> Sub for Affine<G> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// The multiple by an element of the scalar field, or by any [`U256`](crate::U256). It is not constant-time.
///
/// # Panics
/// If the scalar is a field element that is not reduced.
impl<G: Group, S: Scalar<G::Scalar>> Mul<S> for Affine<G> {
    type Output = Self;

    fn mul(self, scalar: S) -> Self {
        let scalar = sys::zks_element { limbs: bytemuck::cast(scalar) };
        // SAFETY: the result and the point have the size given, and the scalar outlives the call.
        computed(|result, size| unsafe { sys::zks_point_mul(G::ID, result, address(&self), size, &scalar, S::FORM) })
    }
}

impl<G: Group> AddAssign for Affine<G> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<G: Group> SubAssign for Affine<G> {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<G: Group, S: Scalar<G::Scalar>> MulAssign<S> for Affine<G> {
    fn mul_assign(&mut self, scalar: S) {
        *self = *self * scalar;
    }
}

impl<G: Group> Sum for Affine<G> {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::infinity(), Add::add)
    }
}

impl<'a, G: Group> Sum<&'a Self> for Affine<G> {
    fn sum<I: Iterator<Item = &'a Self>>(points: I) -> Self {
        points.copied().sum()
    }
}
