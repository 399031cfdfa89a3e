//! Points that stay on the devices between MSMs.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{
    Affine, BasesView, CudaStreams, Group, PendingBatch, PendingMsm, Result, Scalars, Sharding, Source, StreamSet,
};

/// Where resident bases go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// Replicated below 2^16 points for each stream, and sharded from there.
    #[default]
    Auto,
    /// In stripes over all streams, so that any long range of the bases loads the devices evenly.
    Sharded,
    /// Whole on each device, so that a batch is handed out as whole MSMs.
    Replicated,
    /// As [`Distribution::Consecutive`](crate::Distribution::Consecutive), so that scalars from `scatter` or from a
    /// sharded forward transform stay where they are. A short range of the bases then uses only some of the devices.
    Consecutive,
    /// As [`Distribution::Cyclic`](crate::Distribution::Cyclic), so that the coefficients from the fastest sharded
    /// inverse transform stay where they are.
    Cyclic,
}

impl Placement {
    pub(crate) fn raw(self) -> sys::zks_placement {
        match self {
            Self::Auto => sys::ZKS_PLACEMENT_AUTO,
            Self::Sharded => sys::ZKS_PLACEMENT_SHARDED,
            Self::Replicated => sys::ZKS_PLACEMENT_REPLICATED,
            Self::Consecutive => sys::ZKS_PLACEMENT_CONSECUTIVE,
            Self::Cyclic => sys::ZKS_PLACEMENT_CYCLIC,
        }
    }
}

/// How to keep resident bases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BasesOptions {
    /// Where they go.
    pub placement: Placement,
    /// The most that the points and precomputed multiples of them may take on each device. About twelve times the points
    /// gives the whole gain; zero, the default, makes no table.
    pub table_bytes: usize,
}

impl BasesOptions {
    /// Sets `placement`.
    #[must_use]
    pub fn with_placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Sets `table_bytes`.
    #[must_use]
    pub fn with_table_bytes(self, table_bytes: usize) -> Self {
        Self { table_bytes, ..self }
    }
}

/// How another library stores its points: as records that each start with an [`Affine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordLayout {
    /// The bytes from one record to the next.
    pub stride: usize,
    /// Of a byte after the point that is nonzero for infinity.
    pub infinity_offset: Option<usize>,
}

impl RecordLayout {
    /// Records of this many bytes, without a flag.
    pub fn new(stride: usize) -> Self {
        Self { stride, infinity_offset: None }
    }

    /// Sets `infinity_offset`.
    #[must_use]
    pub fn with_infinity_offset(self, offset: usize) -> Self {
        Self { infinity_offset: Some(offset), ..self }
    }
}

/// Points that are resident on the devices of a stream set. Any set with streams on those devices can use them.
///
/// Uploading does not check them. Invalid points give a wrong result, but never a bad access or a hang.
///
/// ```
/// use zkstreams::{Bases, CudaStreams, U256, bn254::G1Affine};
///
/// let streams = CudaStreams::auto()?;
/// let bases = Bases::upload(&streams, &[G1Affine::generator(); 3])?;
/// bases.validate()?;
/// let six = bases.msm(&streams, &[1, 2, 3].map(U256::from))?;
/// assert_eq!(bases.slice(..1).msm(&streams, &[U256::from(6)])?, six);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct Bases<G: Group> {
    pub(crate) handle: Owned<sys::zks_bases>,
    len: usize,
    streams: CudaStreams,
    group: PhantomData<G>,
}

impl<G: Group> Bases<G> {
    /// Copies points from the host or a device of the set.
    pub fn upload(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        points: &(impl Source<Item = Affine<G>> + ?Sized),
    ) -> Result<Self> {
        Self::upload_with(streams, points, BasesOptions::default())
    }

    /// The same with options.
    pub fn upload_with(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        points: &(impl Source<Item = Affine<G>> + ?Sized),
        options: BasesOptions,
    ) -> Result<Self> {
        // SAFETY: the span is borrowed for the call.
        unsafe { Self::create(streams.as_ref(), points.span().0, RecordLayout::new(size_of::<Affine<G>>()), options) }
    }

    /// Uploads from another library's records, with no converted copy on the host.
    pub fn upload_records(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        records: &[u8],
        layout: RecordLayout,
        options: BasesOptions,
    ) -> Result<Self> {
        // SAFETY: the span is borrowed for the call.
        unsafe { Self::create(streams.as_ref(), records.span().0, layout, options) }
    }

    /// The same from typed records, whose padding no `&[u8]` may cover.
    ///
    /// # Safety
    /// In every record, the bytes of the point and the flag must be initialised.
    pub unsafe fn upload_structs<R: Sync>(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        records: &[R],
        layout: RecordLayout,
        options: BasesOptions,
    ) -> Result<Self> {
        let span = sys::zks_span {
            address: records.as_ptr().cast_mut().cast(),
            bytes: size_of_val(records),
            memory: sys::ZKS_MEMORY_HOST,
        };
        // SAFETY: the span is borrowed for the call, and the caller vouches for the bytes that are read.
        unsafe { Self::create(streams.as_ref(), span, layout, options) }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Checks on the devices that every point is reduced, on the curve and in the prime-order subgroup.
    /// [`ErrorKind::InvalidPoint`](crate::ErrorKind::InvalidPoint) has the index of the first that is not.
    pub fn validate(&self) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_bases_validate(self.handle.0) })
    }

    /// Where to put scalars so that none changes device in an MSM on all the bases or on their first ones. Scalars that
    /// several MSMs use then cross a link once.
    pub fn sharding(&self) -> Result<Sharding> {
        let mut runs = vec![0; self.streams.len()];
        // SAFETY: a live handle and an output of the length given.
        check(unsafe { sys::zks_bases_runs(self.handle.0, runs.as_mut_ptr(), runs.len()) })?;
        Sharding::with_runs(&self.streams, runs)
    }

    /// A range of the bases. One that is out of bounds makes each MSM on it an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> BasesView<'_, G> {
        BasesView::resident(self, range)
    }

    /// [`BasesView::msm`] on all the bases.
    pub fn msm(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<Affine<G>> {
        self.slice(..).msm(streams, scalars)
    }

    /// [`BasesView::msm_batch`] on all the bases.
    pub fn msm_batch(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
        batch: usize,
    ) -> Result<Vec<Affine<G>>> {
        self.slice(..).msm_batch(streams, scalars, batch)
    }

    /// [`BasesView::start_msm`] on all the bases.
    pub fn start_msm(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<PendingMsm<G>> {
        self.slice(..).start_msm(streams, scalars)
    }

    /// [`BasesView::start_msm_batch`] on all the bases.
    pub fn start_msm_batch(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
        batch: usize,
    ) -> Result<PendingBatch<G>> {
        self.slice(..).start_msm_batch(streams, scalars, batch)
    }

    /// # Safety
    /// The span must be readable for the call.
    unsafe fn create(
        streams: &StreamSet,
        records: sys::zks_span,
        RecordLayout { stride, infinity_offset }: RecordLayout,
        options: BasesOptions,
    ) -> Result<Self> {
        // Zero means "none" to the library, so it becomes 1, which is refused for the same reason.
        let raw = sys::zks_bases_options {
            struct_size: size_of::<sys::zks_bases_options>(),
            stride: stride.max(1),
            infinity_offset: infinity_offset.map_or(0, |offset| offset.max(1)),
            table_bytes: options.table_bytes,
            placement: options.placement.raw(),
            reserved: 0,
        };
        // SAFETY: the caller vouches for the span.
        let handle = output(|handle| unsafe { sys::zks_bases_create(streams.raw(), G::ID, records, &raw, handle) })?;
        let (handle, len) = (Owned(handle), records.bytes / raw.stride);
        Ok(Self { handle, len, streams: streams.try_clone()?, group: PhantomData })
    }
}
