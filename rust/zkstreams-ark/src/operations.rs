//! MSM and FFT under arkworks' names.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::BigInt;
use ark_poly::EvaluationDomain;
use zkstreams::{Bases, BasesOptions, Error, ErrorKind, Ntt, Result, StreamSet};

use crate::layout::record_layout;
use crate::version::native_msm;
use crate::{ArkField, ArkGroup, ark_point, native_element, native_elements, native_elements_mut, native_integers};

/// Keeps points on the devices of the set, for many MSMs.
pub fn upload_bases<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    options: BasesOptions,
) -> Result<Bases<P::Native>> {
    // SAFETY: the coordinates and the flag are fields, and so are initialised.
    unsafe { Bases::upload_structs(streams, points, record_layout::<P>(), options) }
}

/// The sum of `scalars[i] * points[i]`. Unlike arkworks' unchecked form, it refuses unequal lengths.
pub fn msm<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    scalars: &[P::ScalarField],
) -> Result<Projective<P>> {
    let sum = native_msm(streams.as_ref(), points, native_elements(scalars))?;
    Ok(ark_point(sum).into())
}

/// The same for plain integers, as arkworks' `msm_bigint` takes.
pub fn msm_bigint<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    scalars: &[BigInt<4>],
) -> Result<Projective<P>> {
    let sum = native_msm(streams.as_ref(), points, native_integers(scalars))?;
    Ok(ark_point(sum).into())
}

/// The plan of an arkworks domain or coset, whose size must be a power of two.
pub fn ntt_for<F: ArkField>(domain: &impl EvaluationDomain<F>) -> Result<Ntt<F::Native>> {
    Ntt::for_len(domain.size())?
        .with_root(native_element(domain.group_gen()))?
        .with_shift(native_element(domain.coset_offset()))
}

/// As `domain.fft_in_place(values)`: a shorter vector is padded with zeros. A longer one is an error.
pub fn fft_in_place<F: ArkField>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    domain: &impl EvaluationDomain<F>,
    values: &mut Vec<F>,
) -> Result<()> {
    with_padding(domain, values, |plan, padded| plan.forward(streams, padded))
}

/// As `domain.ifft_in_place(values)`: a shorter vector is padded with zeros. A longer one is an error.
pub fn ifft_in_place<F: ArkField>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    domain: &impl EvaluationDomain<F>,
    values: &mut Vec<F>,
) -> Result<()> {
    with_padding(domain, values, |plan, padded| plan.inverse(streams, padded))
}

fn with_padding<F: ArkField>(
    domain: &impl EvaluationDomain<F>,
    values: &mut Vec<F>,
    transform: impl FnOnce(Ntt<F::Native>, &mut [F::Native]) -> Result<()>,
) -> Result<()> {
    let plan = ntt_for(domain)?;
    if values.len() > plan.size() {
        let message = format!("values has length {} but the domain has size {}", values.len(), plan.size());
        return Err(Error::new(ErrorKind::LengthMismatch, message));
    }
    let len = values.len();
    values.resize(plan.size(), F::ZERO);
    transform(plan, native_elements_mut(values)).inspect_err(|_| values.truncate(len))
}
