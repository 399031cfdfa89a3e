//! MSM and FFT on zkstreams for halo2curves, its forks and `pasta_curves`, with no converted copies. Pass a stream set
//! first:
//!
//! ```
//! # use halo2curves::bn256::{Fr, G1Affine};
//! # let (mut coefficients, bases, omega) = ([Fr::from(2), Fr::from(3)], [G1Affine::generator(); 2], -Fr::one());
//! let streams = zkstreams::CudaStreams::auto()?;
//! let commitment = zkstreams_halo2::msm_best(&streams, &coefficients, &bases)?; // was msm::msm_best(..)
//! zkstreams_halo2::best_fft(&streams, &mut coefficients, omega, 1)?; // was fft::best_fft(..)
//! # assert_eq!(commitment, bases[0] * coefficients[0]);
//! # Ok::<(), zkstreams::Error>(())
//! ```
//!
//! The items at the top of the crate take the BN254 types of halo2curves 0.10. The modules [`ff13`] and [`ff14`] have the
//! same for any type with the traits of that version of `ff` and `group`. They compare a type's bits with known values
//! once, and refuse one that zkstreams stores otherwise.

pub mod ff13;
pub mod ff14;
mod layout;

use std::{mem, slice};

use halo2curves::bn256::{Fr, G1, G1Affine};
pub use zkstreams;
use zkstreams::{Bases, BasesOptions, CudaStreams, Ntt, Result, StreamSet, bn254};

// halo2curves does not promise its layouts.
const _: () = {
    assert!(size_of::<Fr>() == size_of::<bn254::Fr>() && align_of::<Fr>() == align_of::<bn254::Fr>());
    assert!(
        size_of::<G1Affine>() == size_of::<bn254::G1Affine>()
            && align_of::<G1Affine>() == align_of::<bn254::G1Affine>()
    );
    assert!(mem::offset_of!(G1Affine, x) == 0);
};

/// The same elements as zkstreams' type, for the rest of its API.
pub fn native_elements(elements: &[Fr]) -> &[bn254::Fr] {
    // SAFETY: both are four Montgomery limbs, with the layout checked above.
    unsafe { slice::from_raw_parts(elements.as_ptr().cast(), elements.len()) }
}

/// The same elements as zkstreams' type, for the rest of its API.
pub fn native_elements_mut(elements: &mut [Fr]) -> &mut [bn254::Fr] {
    // SAFETY: as in `native_elements`, and any bits are a value of either type.
    unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), elements.len()) }
}

/// The same points as zkstreams' type, for the rest of its API.
pub fn native_points(points: &[G1Affine]) -> &[bn254::G1Affine] {
    // SAFETY: both are x then y with zeros for infinity, with the layout checked above.
    unsafe { slice::from_raw_parts(points.as_ptr().cast(), points.len()) }
}

/// A result of zkstreams as halo2curves' type.
pub fn halo2_point(point: bn254::G1Affine) -> G1 {
    // SAFETY: as in `native_points`, and any bits are a value of either type.
    unsafe { mem::transmute::<bn254::G1Affine, G1Affine>(point) }.into()
}

/// As `halo2curves::msm::msm_best`, but unequal lengths are an error rather than a panic.
pub fn msm_best(streams: &(impl AsRef<StreamSet> + ?Sized), coefficients: &[Fr], bases: &[G1Affine]) -> Result<G1> {
    zkstreams::msm(streams, native_points(bases), native_elements(coefficients)).map(halo2_point)
}

/// As `halo2curves::fft::best_fft`: in place, in natural order, and unscaled, so the inverse of `omega` gives `2^log_n`
/// times the inverse transform.
pub fn best_fft(streams: &(impl AsRef<StreamSet> + ?Sized), values: &mut [Fr], omega: Fr, log_n: u32) -> Result<()> {
    Ntt::new(log_n)?.with_root(native_elements(&[omega])[0])?.forward(streams, native_elements_mut(values))
}

/// Bases that stay on the devices, for committing to many columns.
#[derive(Debug)]
pub struct Committer {
    streams: CudaStreams,
    bases: Bases<bn254::G1>,
}

impl Committer {
    /// Uploads the bases, such as the `g` or `g_lagrange` of KZG parameters.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), bases: &[G1Affine]) -> Result<Self> {
        Self::new_with(streams, bases, BasesOptions::default())
    }

    /// The same with options.
    pub fn new_with(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        bases: &[G1Affine],
        options: BasesOptions,
    ) -> Result<Self> {
        Ok(Self {
            streams: streams.as_ref().try_clone()?,
            bases: Bases::upload_with(streams, native_points(bases), options)?,
        })
    }

    /// The MSM of a column with as many of the first bases.
    pub fn commit(&self, column: &[Fr]) -> Result<G1> {
        self.commit_all([column]).map(|commitments| commitments[0])
    }

    /// The same for columns of any lengths. Each uploads while the one before is computed.
    pub fn commit_all<C: AsRef<[Fr]>>(&self, columns: impl IntoIterator<Item = C>) -> Result<Vec<G1>> {
        let start = |column: C| {
            self.bases.slice(..column.as_ref().len()).start_msm(&self.streams, native_elements(column.as_ref()))
        };
        let pending = columns.into_iter().map(start).collect::<Result<Vec<_>>>()?;
        pending.into_iter().map(|sum| sum.wait().map(halo2_point)).collect()
    }
}
