//! Many MSMs of up to a few hundred points each, in G1.
//!
//! [`msm_batch`](crate::BasesView::msm_batch) takes this path by itself where it pays. This module adds MSMs of unequal
//! lengths, results that stay on a device, and bases whose multiples are kept between calls.
//!
//! ```
//! use zkstreams::small_msm::SmallMsms;
//! use zkstreams::{CudaStreams, U256, bn254::G1Affine};
//!
//! let streams = CudaStreams::auto()?;
//! let generator = G1Affine::generator();
//! let mut sums = [G1Affine::infinity(); 2];
//! let scalars = [3, 1, 2].map(U256::from);
//! SmallMsms::shared(&[generator; 2]).with_lengths(&[1, 2]).sums_into(&streams, &mut sums, &scalars)?;
//! assert_eq!(sums, [generator + generator + generator; 2]);
//! # Ok::<(), zkstreams::Error>(())
//! ```

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::memory::RawSpan;
use crate::sealed::Sealed;
use crate::{Affine, Destination, Group, Result, Scalars, Source, StreamSet};

/// The multiples of some bases for every digit of a scalar, on each device of a stream set. Any set with a stream on one
/// of those devices can use them.
#[derive(Debug)]
pub struct Multiples<G: Group> {
    handle: Owned<sys::zks_multiples>,
    group: PhantomData<G>,
}

impl<G: Group> Multiples<G> {
    /// Computes them from points on the host or a device of the set, which it does not check. They take at most
    /// `table_bytes` on each device. Eight times the points is as fast as having no table, and 512 times gives most of the
    /// gain.
    ///
    /// # Errors
    /// `InvalidArgument` if `table_bytes` is less than twice the points, and `Unsupported` in G2.
    pub fn new(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        points: &(impl Source<Item = Affine<G>> + ?Sized),
        table_bytes: usize,
    ) -> Result<Self> {
        // SAFETY: the points are borrowed for the call.
        let handle = output(|handle| unsafe {
            sys::zks_multiples_create(streams.as_ref().raw(), G::ID, points.span().0, table_bytes, handle)
        })?;
        Ok(Self { handle: Owned(handle), group: PhantomData })
    }
}

/// The bases of small MSMs: [`Multiples`], or any [`Source`] of points.
pub trait SmallBases<G: Group>: Sealed {
    /// The id of the multiples or zero, and the points.
    #[doc(hidden)]
    fn parts(&self) -> (u64, RawSpan);
}

impl<G: Group, S: Source<Item = Affine<G>> + ?Sized> SmallBases<G> for S {
    fn parts(&self) -> (u64, RawSpan) {
        (0, self.span())
    }
}

impl<G: Group> Sealed for Multiples<G> {}

impl<G: Group> SmallBases<G> for Multiples<G> {
    fn parts(&self) -> (u64, RawSpan) {
        (self.handle.0.id, RawSpan(sys::zks_span::default()))
    }
}

/// The borrowed bases and the shape of a batch of small MSMs.
#[derive(Clone, Copy, Debug)]
pub struct SmallMsms<'a, G: Group> {
    /// Without its scalars and results.
    request: sys::zks_small_msm_request,
    borrowed: PhantomData<&'a [Affine<G>]>,
}

// SAFETY: the only pointers are shared borrows of plain data.
unsafe impl<G: Group> Send for SmallMsms<'_, G> {}
// SAFETY: as above.
unsafe impl<G: Group> Sync for SmallMsms<'_, G> {}

impl<'a, G: Group> SmallMsms<'a, G> {
    /// Every MSM uses these bases: all of them, or as many of the first as its length says.
    pub fn shared(bases: &'a (impl SmallBases<G> + ?Sized)) -> Self {
        Self::new(bases, sys::ZKS_SHARING_SHARED)
    }

    /// Every scalar has a base of its own, at the same index.
    pub fn separate(bases: &'a (impl SmallBases<G> + ?Sized)) -> Self {
        Self::new(bases, sys::ZKS_SHARING_SEPARATE)
    }

    /// Gives each MSM its number of scalars, which may be zero. Without this they are equal.
    #[must_use]
    pub fn with_lengths(mut self, lengths: &'a [usize]) -> Self {
        (self.request.lengths, self.request.length_count) = (lengths.as_ptr(), lengths.len());
        self
    }

    /// Computes one MSM for each element of `sums`, from their vectors of scalars end to end. The call waits only if
    /// `sums` is ordinary host memory.
    ///
    /// # Errors
    /// `LengthMismatch` unless sums, scalars, lengths and bases agree, `WrongDevice` if one lies outside the set, and
    /// `Unsupported` in G2.
    pub fn sums_into(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        sums: &mut (impl Destination<Item = Affine<G>> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<()> {
        let (parts, form) = scalars.parts();
        let request =
            sys::zks_small_msm_request { results: sums.span_mut().0, scalars: parts.borrowed(), form, ..self.request };
        // SAFETY: the output is exclusive, all inputs are borrowed for the call, and the library orders what outlasts it.
        check(unsafe { sys::zks_small_msms(streams.as_ref().raw(), &request) })
    }

    fn new(bases: &'a (impl SmallBases<G> + ?Sized), sharing: sys::zks_sharing) -> Self {
        let (id, points) = bases.parts();
        let request = sys::zks_small_msm_request {
            struct_size: size_of::<sys::zks_small_msm_request>(),
            group: G::ID,
            multiples: sys::zks_multiples { id },
            points: points.0,
            sharing,
            ..Default::default()
        };
        Self { request, borrowed: PhantomData }
    }
}
