//! Vectors that are spread over a stream set, and the collectives between them.

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::dry_run::{self, DryRunId};
use crate::error::{bytes_of, check, output, zeroed_vec};
use crate::memory::raw_spans;
use crate::{
    CudaStreams, Destination, DeviceSlice, DeviceVec, Error, ErrorKind, IndexList, Refused, Result, Segment, Source,
    Stream, StreamSet,
};

/// Which items each of `g` shards has. Either way shard `i` has `n / g` of them, and one more if `i < n % g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Distribution {
    /// The shards, end to end, are the vector.
    Consecutive,
    /// Item `j` is item `j / g` of shard `j % g`. A sharded NTT is fastest from this.
    Cyclic,
}

impl Distribution {
    pub(crate) fn raw(self) -> sys::zks_distribution {
        if self == Self::Cyclic { sys::ZKS_DISTRIBUTION_CYCLIC } else { sys::ZKS_DISTRIBUTION_CONSECUTIVE }
    }
}

fn shard_items(items: usize, shards: usize, index: usize) -> Result<usize> {
    // SAFETY: a valid output.
    output(|own| unsafe { sys::zks_shard_length(items, shards, index, own) })
}

/// One vector for each stream.
#[derive(Debug)]
struct Parts<T: Pod> {
    streams: CudaStreams,
    vecs: Vec<DeviceVec<T>>,
}

impl<T: Pod> Parts<T> {
    /// The caller fills every part before it lets anyone read.
    fn unfilled(streams: &StreamSet, len_of: impl Fn(usize) -> Result<usize>) -> Result<Self> {
        if streams.is_empty() {
            return Err(Error::new(ErrorKind::InvalidArgument, "streams is empty"));
        }
        // SAFETY: see above.
        let allocate = |(i, stream)| unsafe { DeviceVec::uninitialized(stream, len_of(i)?) };
        Ok(Self {
            vecs: streams.iter().enumerate().map(allocate).collect::<Result<_>>()?,
            streams: streams.try_clone()?,
        })
    }

    fn spans(&self) -> Vec<sys::zks_span> {
        self.vecs.iter().map(|vec| vec.raw()).collect()
    }
}

/// A vector of items, each `width` elements long, divided over a stream set. It remembers its streams and its layout.
///
/// ```
/// # use zkstreams::CudaStreams;
/// let streams = CudaStreams::cpu(2)?;
/// let shards = streams.scatter(&[1u32, 2, 3, 4])?;
/// assert_eq!(shards.all_to_all()?.to_vec()?, [1, 3, 2, 4]);
/// assert_eq!(shards.all_gather()?.replica(1).to_vec()?, [1, 2, 3, 4]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct Sharded<T: Pod> {
    parts: Parts<T>,
    width: usize,
    distribution: Distribution,
    /// Within that dry run, later calls must see the layout that earlier ones would leave.
    rehearsed: Option<(DryRunId, Distribution)>,
    /// The owner of the shards' memory, if that is not the shards.
    _segment: Option<Segment>,
}

/// The same elements on every member of a stream set.
#[derive(Debug)]
pub struct Replicated<T: Pod>(Parts<T>);

impl StreamSet {
    /// Divides elements from the host or any device into consecutive shards, one for each stream.
    pub fn scatter<S: Source + ?Sized>(&self, source: &S) -> Result<Sharded<S::Item>> {
        self.scatter_items(source, 1, Distribution::Consecutive)
    }

    /// Divides items of `width` elements, such as the columns of a batch, without cutting any.
    pub fn scatter_items<S: Source + ?Sized>(
        &self,
        source: &S,
        width: usize,
        distribution: Distribution,
    ) -> Result<Sharded<S::Item>> {
        let items = source.element_count().checked_div(width).unwrap_or(0);
        if items * width != source.element_count() {
            let message = format!(
                "source has length {}, which is no whole number of items of width {width}",
                source.element_count()
            );
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let mut sharded = Sharded::unfilled(self, items, width, distribution)?;
        sharded.copy_from(source).map(|()| sharded)
    }

    /// Makes a consecutive vector whose item `k` is item `list[k]` of the source.
    pub fn scatter_indexed<S: Source + ?Sized>(
        &self,
        source: &S,
        width: usize,
        list: &IndexList,
    ) -> Result<Sharded<S::Item>> {
        let sharded = Sharded::unfilled(self, list.len(), width, Distribution::Consecutive)?;
        let shards = sharded.spans();
        // SAFETY: the source is borrowed for the call, and the shards are new.
        check(unsafe {
            sys::zks_scatter_indexed(raw_spans(&shards), source.span().0, sharded.item_bytes(), list.handle.0)
        })?;
        Ok(sharded)
    }

    /// Copies elements from the host or any device to every member.
    pub fn broadcast<S: Source + ?Sized>(&self, source: &S) -> Result<Replicated<S::Item>> {
        let replicas = Parts::unfilled(self, |_| Ok(source.element_count()))?;
        // SAFETY: the source is borrowed for the call, and the replicas are new.
        check(unsafe { sys::zks_broadcast(raw_spans(&replicas.spans()), source.span().0) })?;
        Ok(Replicated(replicas))
    }
}

impl<T: Pod> Sharded<T> {
    /// `items` items of all zero bits. The whole may be larger than one device's memory.
    pub fn zeroed(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        items: usize,
        width: usize,
        distribution: Distribution,
    ) -> Result<Self> {
        let mut sharded = Self::unfilled(streams.as_ref(), items, width, distribution)?;
        sharded.iter_mut().try_for_each(|(_, shard)| shard.fill_zero())?;
        Ok(sharded)
    }

    /// The contents of a segment's members as shards, where they lie. This is how another library's memory takes part in
    /// collectives and sharded transforms. Each member must hold its share of the items, and have allocated nothing.
    pub fn from_segment(
        mut segment: Segment,
        width: usize,
        distribution: Distribution,
    ) -> Result<Self, Refused<Segment>> {
        let mut view = || {
            let streams = segment.streams().try_clone()?;
            // SAFETY: the segment moves into the result, so the memory outlives the views and has no other user.
            let view = |member| segment.contents(member).map(|contents| unsafe { DeviceVec::view_of(contents) });
            let vecs: Vec<DeviceVec<T>> = (0..streams.len()).map(view).collect::<Result<_>>()?;
            let items = vecs.iter().map(|vec| vec.len()).sum::<usize>() / checked_width::<T>(width)?;
            for (member, vec) in vecs.iter().enumerate() {
                let share = shard_items(items, vecs.len(), member)? * width;
                if vec.len() != share {
                    let message = format!("member {member} has length {}, but its share is {share}", vec.len());
                    return Err(Error::new(ErrorKind::LengthMismatch, message));
                }
            }
            Ok(Parts { streams, vecs })
        };
        match view() {
            Ok(parts) => Ok(Self { parts, width, distribution, rehearsed: None, _segment: Some(segment) }),
            Err(error) => Err(Refused { error, value: segment }),
        }
    }

    /// The number of elements in all shards.
    pub fn len(&self) -> usize {
        self.parts.vecs.iter().map(|vec| vec.len()).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in an item.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Which items each shard has.
    pub fn distribution(&self) -> Distribution {
        match self.rehearsed {
            Some((run, distribution)) if DryRunId::current() == Some(run) => distribution,
            _ => self.distribution,
        }
    }

    /// One stream for each shard.
    pub fn streams(&self) -> &StreamSet {
        &self.parts.streams
    }

    /// One shard. It panics if there is no such member.
    pub fn shard(&self, member: usize) -> &DeviceSlice<T> {
        &self.parts.vecs[member]
    }

    /// One shard. It panics if there is no such member.
    pub fn shard_mut(&mut self, member: usize) -> &mut DeviceSlice<T> {
        &mut self.parts.vecs[member]
    }

    /// Each shard with its stream.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Stream, &DeviceSlice<T>)> {
        self.parts.streams.iter().zip(self.parts.vecs.iter().map(|vec| &**vec))
    }

    /// Each shard with its stream.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&Stream, &mut DeviceSlice<T>)> {
        self.parts.streams.iter().zip(self.parts.vecs.iter_mut().map(|vec| &mut **vec))
    }

    /// Scatters as many elements over these shards again.
    pub fn copy_from(&mut self, source: &(impl Source<Item = T> + ?Sized)) -> Result<()> {
        // SAFETY: the source is borrowed for the call, and the shards exclusively.
        check(unsafe {
            sys::zks_scatter(raw_spans(&self.spans()), source.span().0, self.item_bytes(), self.distribution().raw())
        })
    }

    /// Puts the vector together on the host or any device.
    pub fn gather(&self, destination: &mut (impl Destination<Item = T> + ?Sized)) -> Result<()> {
        let whole = destination.span_mut().0;
        // SAFETY: the shards are borrowed for the call, and the destination exclusively.
        check(unsafe { sys::zks_gather(whole, raw_spans(&self.spans()), self.item_bytes(), self.distribution().raw()) })
    }

    /// Gathers into a new `Vec`.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.len())?;
        self.gather(&mut elements).map(|()| elements)
    }

    /// Writes item `k` to item `list[k]` of the destination, whose other items stay as they are.
    pub fn gather_indexed(
        &self,
        list: &IndexList,
        destination: &mut (impl Destination<Item = T> + ?Sized),
    ) -> Result<()> {
        let (shards, whole) = (self.consecutive_spans()?, destination.span_mut().0);
        // SAFETY: the shards are borrowed for the call, and the destination exclusively.
        check(unsafe { sys::zks_gather_indexed(whole, raw_spans(&shards), self.item_bytes(), list.handle.0) })
    }

    /// Puts the whole vector on every member.
    pub fn all_gather(&self) -> Result<Replicated<T>> {
        let shards = self.consecutive_spans()?;
        let replicas = Parts::unfilled(self.streams(), |_| Ok(self.len()))?;
        // SAFETY: the shards are borrowed for the call, and the replicas are new.
        check(unsafe { sys::zks_all_gather(raw_spans(&replicas.spans()), raw_spans(&shards)) })?;
        Ok(Replicated(replicas))
    }

    /// Cuts each of the `g` shards into `g` equal blocks of items; block `j` of shard `i` becomes block `i` of shard `j`.
    pub fn all_to_all(&self) -> Result<Self> {
        let (items, members) = (self.len() / self.width, self.streams().len());
        if items % (members * members) != 0 {
            let message = format!(
                "all-to-all over {members} shards needs a multiple of {} items, not {items}",
                members * members
            );
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let exchanged = Self::unfilled(self.streams(), items, self.width, self.distribution())?;
        // SAFETY: the sources are borrowed for the call, and the destinations are new.
        check(unsafe { sys::zks_all_to_all(raw_spans(&exchanged.spans()), raw_spans(&self.spans())) })?;
        Ok(exchanged)
    }

    /// After a call that moved the items, which in a dry run it has not.
    pub(crate) fn redistributed(&mut self, distribution: Distribution) {
        if dry_run::is_active() {
            self.rehearsed = DryRunId::current().map(|run| (run, distribution));
        } else {
            self.distribution = distribution;
        }
    }

    pub(crate) fn spans(&self) -> Vec<sys::zks_span> {
        self.parts.spans()
    }

    pub(crate) fn consecutive_spans(&self) -> Result<Vec<sys::zks_span>> {
        match self.distribution() {
            Distribution::Consecutive => Ok(self.spans()),
            Distribution::Cyclic => {
                Err(Error::new(ErrorKind::InvalidArgument, "the shards are cyclic, but must be consecutive"))
            }
        }
    }

    fn item_bytes(&self) -> usize {
        self.width * size_of::<T>()
    }

    /// The caller fills every shard before it lets anyone read.
    fn unfilled(streams: &StreamSet, items: usize, width: usize, distribution: Distribution) -> Result<Self> {
        checked_width::<T>(width)?;
        let parts = Parts::unfilled(streams, |i| Ok(shard_items(items, streams.len(), i)?.saturating_mul(width)))?;
        Ok(Self { parts, width, distribution, rehearsed: None, _segment: None })
    }
}

fn checked_width<T>(width: usize) -> Result<usize> {
    if bytes_of::<T>(width)? == 0 { Err(Error::new(ErrorKind::InvalidArgument, "width is zero")) } else { Ok(width) }
}

impl<T: Pod> Replicated<T> {
    /// One stream for each replica.
    pub fn streams(&self) -> &StreamSet {
        &self.0.streams
    }

    /// One member's copy. It panics if there is no such member.
    pub fn replica(&self, member: usize) -> &DeviceSlice<T> {
        &self.0.vecs[member]
    }

    /// Each replica with its stream.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Stream, &DeviceSlice<T>)> {
        self.0.streams.iter().zip(self.0.vecs.iter().map(|vec| &**vec))
    }

    /// The copies as separate vectors, which may then change.
    pub fn into_vecs(self) -> Vec<DeviceVec<T>> {
        self.0.vecs
    }
}
