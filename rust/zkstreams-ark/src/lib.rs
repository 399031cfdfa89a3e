//! arkworks' own types in and out of zkstreams, with no converted copies.
//!
//! ```
//! use ark_bn254::{Fr, G1Affine, G1Projective};
//! use ark_ec::{AffineRepr, VariableBaseMSM};
//!
//! let streams = zkstreams::CudaStreams::auto()?;
//! let (points, scalars) = ([G1Affine::generator(); 2], [Fr::from(2), Fr::from(3)]);
//! assert_eq!(zkstreams_ark::msm(&streams, &points, &scalars)?, G1Projective::msm_unchecked(&points, &scalars));
//! assert_eq!(zkstreams_ark::msm_bigint(&streams, &points, &[2u64.into(), 3u64.into()])?, points[0] * Fr::from(5));
//! # Ok::<(), zkstreams::Error>(())
//! ```

pub mod groth16;
mod layout;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::BigInt;
use ark_poly::EvaluationDomain;
pub use layout::*;
pub use zkstreams;
use zkstreams::{Error, ErrorKind, Ntt, Result, StreamSet};

/// The sum of `scalars[i] * points[i]`. Unlike arkworks' unchecked form, it refuses unequal lengths.
pub fn msm<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    scalars: &[P::ScalarField],
) -> Result<Projective<P>> {
    let sum = zkstreams::msm(streams, native_points(points), native_elements(scalars))?;
    Ok(ark_point(sum).into())
}

/// The same for plain integers, as arkworks' `msm_bigint` takes.
pub fn msm_bigint<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    scalars: &[BigInt<4>],
) -> Result<Projective<P>> {
    let sum = zkstreams::msm(streams, native_points(points), native_integers(scalars))?;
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
