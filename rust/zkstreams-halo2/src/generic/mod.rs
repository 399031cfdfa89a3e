//! The adapter for one version of the traits, which the parent module names. It is compiled once for each.

mod casts;

use std::fmt::Debug;

pub use casts::*;
use zkstreams::{Arithmetic, Bases, BasesOptions, CudaStreams, Group, Ntt, Result, StreamSet};

use super::{CurveAffine, PrimeField};
use crate::layout::{for_each_group, unknown};

/// As `msm_best` or `best_multiexp`, on whichever group of this build `C` is.
///
/// # Errors
/// `Unsupported` if it is stored as none of them, and `LengthMismatch` where those functions would panic.
pub fn msm_best<C: CurveAffine>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    coefficients: &[C::Scalar],
    bases: &[C],
) -> Result<C::Curve> {
    macro_rules! attempt {
        ($group:ty) => {
            if let Ok(layout) = casts::point_layout::<C, $group>() {
                let scalars = native_elements::<<$group as Group>::Scalar, _>(coefficients)?;
                return Ok(halo2_affine::<C, _>(zkstreams::msm(streams, layout.ours(bases), scalars)?)?.to_curve());
            }
        };
    }
    for_each_group!(attempt);
    Err(unknown::<C>())
}

/// As `best_fft` on elements: in place, in natural order, and unscaled, so the inverse of `omega` gives `2^log_n` times
/// the inverse transform.
///
/// # Errors
/// `Unsupported` unless `F` is stored as a field of this build that has transforms. `InvalidArgument` unless `omega` has
/// the order `2^log_n`, and `LengthMismatch` unless there are that many values.
pub fn best_fft<F: PrimeField>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    values: &mut [F],
    omega: F,
    log_n: u32,
) -> Result<()> {
    macro_rules! attempt {
        ($group:ty) => {
            if let Ok(layout) = casts::element_layout::<F, <$group as Group>::Scalar>() {
                let root: <$group as Group>::Scalar = native_elements(&[omega])?[0];
                return Ntt::new(log_n)?.with_root(root)?.forward(streams, layout.ours_mut(values));
            }
        };
    }
    for_each_group!(attempt);
    Err(unknown::<F>())
}

/// Bases that stay on the devices, for committing to many columns.
#[derive(Debug)]
pub struct Committer<C: CurveAffine> {
    streams: CudaStreams,
    bases: Box<dyn AnyBases<C>>,
}

impl<C: CurveAffine> Committer<C> {
    /// Uploads the bases, such as the `g` or `g_lagrange` of a commitment scheme's parameters.
    ///
    /// # Errors
    /// `Unsupported` if `C` is stored as no group of this build, and `OutOfMemory` if the bases do not fit.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), bases: &[C]) -> Result<Self> {
        Self::new_with(streams, bases, BasesOptions::default())
    }

    /// Uploads the bases, placed as `options` says.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn new_with(streams: &(impl AsRef<StreamSet> + ?Sized), bases: &[C], options: BasesOptions) -> Result<Self> {
        macro_rules! attempt {
            ($group:ty) => {
                if let Ok(layout) = casts::point_layout::<C, $group>() {
                    let bases = Box::new(Bases::<$group>::upload_with(streams, layout.ours(bases), options)?);
                    return Ok(Self { streams: streams.as_ref().try_clone()?, bases });
                }
            };
        }
        for_each_group!(attempt);
        Err(unknown::<C>())
    }

    /// The MSM of a column with as many of the first bases.
    ///
    /// # Errors
    /// `LengthMismatch` if it is longer than the bases.
    pub fn commit(&self, column: &[C::Scalar]) -> Result<C::Curve> {
        self.bases.start(&self.streams, column)?()
    }

    /// The commitments of columns of any lengths. Each uploads while the one before is computed.
    ///
    /// # Errors
    /// As [`commit`](Self::commit).
    pub fn commit_all<V: AsRef<[C::Scalar]>>(&self, columns: impl IntoIterator<Item = V>) -> Result<Vec<C::Curve>> {
        let start = |column: V| self.bases.start(&self.streams, column.as_ref());
        let pending = columns.into_iter().map(start).collect::<Result<Vec<_>>>()?;
        pending.into_iter().map(|wait| wait()).collect()
    }
}

/// Waits for a commitment.
type Pending<Point> = Box<dyn FnOnce() -> Result<Point>>;

/// The bases of whichever group `C` is stored as.
trait AnyBases<C: CurveAffine>: Debug + Send + Sync {
    fn start(&self, streams: &CudaStreams, column: &[C::Scalar]) -> Result<Pending<C::Curve>>;
}

impl<C: CurveAffine, G: Group<Scalar: Arithmetic>> AnyBases<C> for Bases<G> {
    fn start(&self, streams: &CudaStreams, column: &[C::Scalar]) -> Result<Pending<C::Curve>> {
        let sum = self.slice(..column.len()).start_msm(streams, native_elements::<G::Scalar, _>(column)?)?;
        Ok(Box::new(|| Ok(halo2_affine::<C, G>(sum.wait()?)?.to_curve())))
    }
}
