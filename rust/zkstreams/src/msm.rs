//! Multi-scalar multiplication.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::pin::Pin;
use std::task::{Context, Poll};

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::{
    Affine, Bases, DeviceVec, Error, ErrorKind, Group, PendingVec, Result, Scalar, Scalars, Source, Stream, StreamSet,
};

/// The sum of `scalars[i] * points[i]`, for points that are not resident. Both may be on the host or on a device of the
/// set, and their lengths must match.
pub fn msm<G: Group>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &(impl Source<Item = Affine<G>> + ?Sized),
    scalars: &(impl Scalars<G::Scalar> + ?Sized),
) -> Result<Affine<G>> {
    BasesView::shared(points).msm(streams, scalars)
}

/// Every `scalars[i] * base`, on the stream's device.
pub fn fixed_base<G: Group, S>(stream: &Stream, base: &Affine<G>, scalars: &S) -> Result<DeviceVec<Affine<G>>>
where
    S: Source<Item: Scalar<G::Scalar>> + ?Sized,
{
    // SAFETY: returned only if the call below, which writes every element, succeeds.
    let points = unsafe { DeviceVec::uninitialized(stream, scalars.element_count()) }?;
    let base = [*base];
    // SAFETY: inputs borrowed for the call, and a new output.
    check(unsafe {
        sys::zks_fixed_base(
            stream.raw(),
            G::ID,
            points.raw(),
            base.as_ptr().cast(),
            size_of_val(&base),
            scalars.span().0,
            S::Item::FORM,
        )
    })?;
    Ok(points)
}

/// Borrowed bases, resident or not, and every form of MSM on them. The library picks how many of the streams to use.
///
/// ```
/// use zkstreams::{BasesView, CudaStreams, U256, bn254::G1Affine};
///
/// let streams = CudaStreams::auto()?;
/// let others = streams.create_on_same_gpus()?;
/// let points = [G1Affine::generator(); 2];
/// let bases = BasesView::shared(&points).with_scratch_limit(1 << 20);
/// let first = bases.start_msm(&streams, &[1, 2].map(U256::from))?;
/// let rest = bases.start_msm_batch(&others, &[3, 0, 0, 0].map(U256::from), 2)?; // overlaps the first
/// assert_eq!(rest.wait()?, [first.wait()?, G1Affine::infinity()]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BasesView<'a, G: Group> {
    /// Without its scalars.
    request: sys::zks_msm_request,
    scalar_bits: Option<u32>,
    borrowed: PhantomData<&'a [Affine<G>]>,
}

// SAFETY: the only pointer is a shared borrow of plain data.
unsafe impl<G: Group> Send for BasesView<'_, G> {}
// SAFETY: as above.
unsafe impl<G: Group> Sync for BasesView<'_, G> {}

impl<'a, G: Group> BasesView<'a, G> {
    /// Points on the host or a device, which every MSM of a batch uses.
    pub fn shared(points: &'a (impl Source<Item = Affine<G>> + ?Sized)) -> Self {
        Self::new(sys::zks_msm_request { points: points.span().0, ..Default::default() })
    }

    /// Points on the host or a device: one vector for each MSM of a batch, end to end.
    pub fn separate(points: &'a (impl Source<Item = Affine<G>> + ?Sized)) -> Self {
        Self::new(sys::zks_msm_request {
            points: points.span().0,
            sharing: sys::ZKS_SHARING_SEPARATE,
            ..Default::default()
        })
    }

    /// Bounds the device memory that each stream takes for an MSM, which then runs in chunks. The default is just under
    /// 4 GiB for each device, or 250 bytes a point if that is more.
    #[must_use]
    pub fn with_scratch_limit(mut self, bytes: usize) -> Self {
        self.request.scratch_limit = bytes.max(1);
        self
    }

    /// States that the magnitude of every scalar is below `2^bits`, for 1 to 256 bits, so that an MSM takes only the time
    /// of those. A full-width scalar is never negative. One past the bound makes waiting for the result an error.
    #[must_use]
    pub fn with_scalar_bits(mut self, bits: u32) -> Self {
        self.scalar_bits = Some(bits);
        self
    }

    /// The sum of `scalars[i] * bases[i]`. The lengths must match.
    pub fn msm(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<Affine<G>> {
        self.start_msm(streams, scalars)?.wait()
    }

    /// One sum for each of `batch` vectors of scalars, given end to end.
    pub fn msm_batch(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
        batch: usize,
    ) -> Result<Vec<Affine<G>>> {
        self.start_msm_batch(streams, scalars, batch)?.wait()
    }

    /// Starts an MSM. It returns once inputs are staged if they are in ordinary host memory, and otherwise at once.
    pub fn start_msm(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<PendingMsm<G>> {
        self.start_msm_batch(streams, scalars, 1).map(PendingMsm)
    }

    /// Starts a batch.
    pub fn start_msm_batch(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
        batch: usize,
    ) -> Result<PendingBatch<G>> {
        if self.request.first == usize::MAX {
            return Err(Error::new(ErrorKind::LengthMismatch, "the range of the bases starts after its end"));
        }
        let (parts, form) = scalars.parts();
        let sys::zks_sharded { shards, run_bytes } = parts.borrowed();
        let request = sys::zks_msm_request { scalars: shards, form: self.bounded(form)?, batch, ..self.request };
        // SAFETY: all inputs are borrowed for the call, and the library orders what outlasts it.
        output(|handle| unsafe { sys::zks_msm_start_sharded(streams.as_ref().raw(), &request, run_bytes, handle) })
            .map(|handle| PendingBatch(PendingVec::new(handle, batch)))
    }

    pub(crate) fn resident(bases: &'a Bases<G>, range: impl RangeBounds<usize>) -> Self {
        let first = match range.start_bound() {
            Bound::Included(&index) => index,
            Bound::Excluded(&index) => index.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&index) => index.saturating_add(1),
            Bound::Excluded(&index) => index,
            Bound::Unbounded => bases.len(),
        };
        let (first, length) = end.checked_sub(first).map_or((usize::MAX, 0), |length| (first, length));
        Self::new(sys::zks_msm_request { bases: bases.handle.0, first, length, ..Default::default() })
    }

    fn bounded(&self, form: u32) -> Result<u32> {
        match self.scalar_bits {
            Some(0 | 257..) => {
                Err(Error::new(ErrorKind::InvalidArgument, "the bound on the scalars must be 1 to 256 bits"))
            }
            // Only a `Bit` has a bound already, and none is tighter.
            Some(bits) if form >> sys::ZKS_SCALAR_BOUND_SHIFT == 0 => Ok(form | bits << sys::ZKS_SCALAR_BOUND_SHIFT),
            _ => Ok(form),
        }
    }

    fn new(request: sys::zks_msm_request) -> Self {
        Self {
            request: sys::zks_msm_request { struct_size: size_of_val(&request), group: G::ID, ..request },
            scalar_bits: None,
            borrowed: PhantomData,
        }
    }
}

/// MSMs in flight: [`wait`](Self::wait) for them, or `.await` them on any executor. It borrows nothing, so it may be
/// dropped or forgotten, and its inputs changed or dropped.
#[derive(Debug)]
#[must_use]
pub struct PendingBatch<G: Group>(PendingVec<Affine<G>>);

impl<G: Group> PendingBatch<G> {
    /// Whether the devices have finished. It does not block.
    pub fn is_done(&self) -> Result<bool> {
        self.0.is_done()
    }

    /// Waits for the results.
    pub fn wait(self) -> Result<Vec<Affine<G>>> {
        self.0.wait()
    }
}

impl<G: Group> Future for PendingBatch<G> {
    type Output = Result<Vec<Affine<G>>>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll_values(task)
    }
}

/// A [`PendingBatch`] of one.
#[derive(Debug)]
#[must_use]
pub struct PendingMsm<G: Group>(PendingBatch<G>);

impl<G: Group> PendingMsm<G> {
    /// Whether the devices have finished. It does not block.
    pub fn is_done(&self) -> Result<bool> {
        self.0.is_done()
    }

    /// Waits for the result.
    pub fn wait(self) -> Result<Affine<G>> {
        self.0.wait().map(|results| results[0])
    }
}

impl<G: Group> Future for PendingMsm<G> {
    type Output = Result<Affine<G>>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.0.poll_values(task).map_ok(|results| results[0])
    }
}
