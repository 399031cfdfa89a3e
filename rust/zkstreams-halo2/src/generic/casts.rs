//! Casts in both directions, without a copy.

use zkstreams::{Affine, Arithmetic, ByteOrder, Group, Result};

use super::super::{Curve, CurveAffine, Field, PrimeField};
use crate::layout::{SameLayout, differs};

/// Any small number would do. Its inverse fills all the limbs.
const PROBE: u64 = 7;

pub(super) fn element_layout<F: PrimeField, N: Arithmetic>() -> Result<SameLayout<F, N>, &'static str> {
    SameLayout::check(|bits| {
        // Minus one gives away the modulus, and one the Montgomery factor.
        let inverse: Option<F> = F::from(PROBE).invert().into();
        [F::ZERO, F::ONE, -F::ONE].map(bits) == [N::zero(), N::one(), -N::one()]
            && inverse.map(bits) == N::from_u64(PROBE).inverse()
    })
}

pub(super) fn point_layout<C: CurveAffine, G: Group<Scalar: Arithmetic>>()
-> Result<SameLayout<C, Affine<G>>, &'static str> {
    let scalars = element_layout::<C::Scalar, G::Scalar>().map_err(|_| "their scalars differ")?;
    SameLayout::check(|bits: fn(C) -> Affine<G>| {
        // Libraries differ in their generators, so theirs need only be a point of our group.
        let generator = bits(C::generator());
        let checked = generator.to_bytes(ByteOrder::Big).and_then(|bytes| Affine::from_bytes(&bytes, ByteOrder::Big));
        let scalar = C::Scalar::from(PROBE).invert().unwrap_or(C::Scalar::ZERO);
        checked == Ok(generator)
            && !generator.is_infinity()
            && bits(C::identity()).is_infinity()
            && bits((C::generator() * scalar).to_affine()) == generator * scalars.ours(&[scalar])[0]
    })
}

fn elements<F: PrimeField, N: Arithmetic>() -> Result<SameLayout<F, N>> {
    element_layout().map_err(differs::<F, N>)
}

fn points<C: CurveAffine, G: Group<Scalar: Arithmetic>>() -> Result<SameLayout<C, Affine<G>>> {
    point_layout().map_err(differs::<C, Affine<G>>)
}

/// The same elements as zkstreams' type `N`.
///
/// # Errors
/// `Unsupported` unless both types are stored alike. So it is with every cast here.
pub fn native_elements<N: Arithmetic, F: PrimeField>(values: &[F]) -> Result<&[N]> {
    Ok(elements()?.ours(values))
}

/// As [`native_elements`], so that a call can write them.
pub fn native_elements_mut<N: Arithmetic, F: PrimeField>(values: &mut [F]) -> Result<&mut [N]> {
    Ok(elements()?.ours_mut(values))
}

/// Elements of zkstreams as the type `F`.
pub fn halo2_elements<F: PrimeField, N: Arithmetic>(values: &[N]) -> Result<&[F]> {
    Ok(elements()?.theirs(values))
}

/// As [`halo2_elements`], so that a witness can be written straight into pinned memory.
pub fn halo2_elements_mut<F: PrimeField, N: Arithmetic>(values: &mut [N]) -> Result<&mut [F]> {
    Ok(elements()?.theirs_mut(values))
}

/// The same points as those of zkstreams' group `G`.
pub fn native_points<G: Group<Scalar: Arithmetic>, C: CurveAffine>(values: &[C]) -> Result<&[Affine<G>]> {
    Ok(points()?.ours(values))
}

/// As [`native_points`], so that a call can write them.
pub fn native_points_mut<G: Group<Scalar: Arithmetic>, C: CurveAffine>(values: &mut [C]) -> Result<&mut [Affine<G>]> {
    Ok(points()?.ours_mut(values))
}

/// Points of zkstreams as the type `C`.
pub fn halo2_points<C: CurveAffine, G: Group<Scalar: Arithmetic>>(values: &[Affine<G>]) -> Result<&[C]> {
    Ok(points()?.theirs(values))
}

/// One point, such as the result of an MSM.
pub fn halo2_affine<C: CurveAffine, G: Group<Scalar: Arithmetic>>(point: Affine<G>) -> Result<C> {
    Ok(halo2_points(&[point])?[0])
}
