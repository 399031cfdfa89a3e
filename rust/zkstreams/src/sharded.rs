//! Vectors that are spread over a stream set.

mod collectives;
mod sharding;
mod sums;

use bytemuck::Pod;
use zkstreams_sys as sys;

pub use sharding::Sharding;

use crate::dry_run::{self, DryRunId};
use crate::error::{bytes_of, output};
use crate::memory::raw_spans;
use crate::{CudaStreams, DeviceSlice, DeviceVec, Error, ErrorKind, Refused, Result, Segment, Stream, StreamSet};

/// Which items each of `g` shards has. A call that takes one gives shard `i` `n / g` items, and one more if `i < n % g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Distribution {
    /// The shards, end to end, are the vector.
    Consecutive,
    /// Item `j` is item `j / g` of shard `j % g`. A sharded NTT is fastest from this.
    Cyclic,
    /// The items are dealt in the runs of a [`Sharding`], which is the only way to ask for this.
    Striped,
}

impl Distribution {
    pub(crate) fn raw(self) -> Result<sys::zks_distribution> {
        match self {
            Self::Consecutive => Ok(sys::ZKS_DISTRIBUTION_CONSECUTIVE),
            Self::Cyclic => Ok(sys::ZKS_DISTRIBUTION_CYCLIC),
            Self::Striped => Err(Error::new(
                ErrorKind::InvalidArgument,
                "this call takes no striped distribution: use a Sharding, or Sharded::redistribute",
            )),
        }
    }
}

/// The lists of a vector in any layout, in a type that other crates cannot name.
pub struct RawSharded {
    pub(crate) spans: Vec<sys::zks_span>,
    /// Empty for consecutive shards.
    pub(crate) run_bytes: Vec<usize>,
}

impl RawSharded {
    pub(crate) fn borrowed(&self) -> sys::zks_sharded {
        let run_bytes = if self.run_bytes.is_empty() { std::ptr::null() } else { self.run_bytes.as_ptr() };
        sys::zks_sharded { shards: raw_spans(&self.spans), run_bytes }
    }
}

fn items_of(elements: usize, width: usize) -> Result<usize> {
    let items = elements.checked_div(width).unwrap_or(0);
    if items * width != elements {
        let message = format!("source has length {elements}, which is no whole number of items of width {width}");
        return Err(Error::new(ErrorKind::LengthMismatch, message));
    }
    Ok(items)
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
    /// In items, if it is striped.
    stripes: Vec<usize>,
    /// Within that dry run, later calls must see the layout that earlier ones would leave.
    rehearsed: Option<(DryRunId, Distribution)>,
    /// The owner of the shards' memory, if that is not the shards.
    _segment: Option<Segment>,
}

/// The same elements on every member of a stream set.
#[derive(Debug)]
pub struct Replicated<T: Pod>(Parts<T>);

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
            distribution.raw()?;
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
            Ok(parts) => Ok(Self { _segment: Some(segment), ..Self::of(parts, width, distribution) }),
            Err(error) => Err(Refused { error, value: segment }),
        }
    }

    /// Vectors of any lengths as consecutive shards, where they lie. Each is worked on by the stream that it was
    /// allocated on.
    ///
    /// # Errors
    /// `InvalidArgument` if there is none, and `LengthMismatch` if one is no whole number of items.
    pub fn from_vecs(vecs: Vec<DeviceVec<T>>, width: usize) -> Result<Self, Refused<Vec<DeviceVec<T>>>> {
        let homes = || {
            if vecs.is_empty() {
                return Err(Error::new(ErrorKind::InvalidArgument, "vecs is empty"));
            }
            let home = |vec: &DeviceVec<T>| items_of(vec.len(), checked_width::<T>(width)?).and_then(|_| vec.home());
            vecs.iter().map(home).collect()
        };
        match homes() {
            Ok(streams) => Ok(Self::of(Parts { streams, vecs }, width, Distribution::Consecutive)),
            Err(error) => Err(Refused { error, value: vecs }),
        }
    }

    /// Zeros of any type, with this vector's items on the same streams: room for the result of an operation on it.
    pub fn zeroed_alike<U: Pod>(&self) -> Result<Sharded<U>> {
        let mut zeros = self.unfilled_alike()?;
        zeros.iter_mut().try_for_each(|(_, shard)| shard.fill_zero())?;
        Ok(zeros)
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

    /// Its layout, for other vectors to take.
    pub fn sharding(&self) -> Result<Sharding> {
        match self.distribution() {
            Distribution::Striped => Sharding::with_runs(self.streams(), self.stripes.iter().copied()),
            Distribution::Consecutive if !self.is_empty() => {
                Sharding::with_runs(self.streams(), self.parts.vecs.iter().map(|vec| vec.len() / self.width))
            }
            _ => Sharding::cyclic(self.streams()),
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

    pub(crate) fn raw(&self) -> RawSharded {
        let run_bytes = match self.distribution() {
            Distribution::Consecutive => Vec::new(),
            Distribution::Cyclic => vec![self.item_bytes(); self.streams().len()],
            Distribution::Striped => self.stripes.iter().map(|run| run * self.item_bytes()).collect(),
        };
        RawSharded { spans: self.spans(), run_bytes }
    }

    pub(crate) fn consecutive_spans(&self) -> Result<Vec<sys::zks_span>> {
        let kind = match self.distribution() {
            Distribution::Consecutive => return Ok(self.spans()),
            Distribution::Cyclic => "cyclic",
            Distribution::Striped => "striped",
        };
        let message = format!("the shards are {kind}, but must be consecutive: see Sharded::redistribute");
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }

    /// Reads the shards, or a consecutive copy of them if they are in another layout.
    pub(crate) fn with_consecutive_spans(&self, read: impl FnOnce(&[sys::zks_span]) -> Result<()>) -> Result<()> {
        if self.distribution() == Distribution::Consecutive {
            return read(&self.spans());
        }
        let copy = self.redistribute(&Sharding::consecutive(self.streams(), self.len() / self.width)?)?;
        read(&copy.spans())
    }

    fn item_bytes(&self) -> usize {
        self.width * size_of::<T>()
    }

    fn of(parts: Parts<T>, width: usize, distribution: Distribution) -> Self {
        Self { parts, width, distribution, stripes: Vec::new(), rehearsed: None, _segment: None }
    }

    /// The callers of these three fill every shard before they let anyone read.
    pub(crate) fn unfilled(
        streams: &StreamSet,
        items: usize,
        width: usize,
        distribution: Distribution,
    ) -> Result<Self> {
        checked_width::<T>(width).and(distribution.raw())?;
        let parts = Parts::unfilled(streams, |i| Ok(shard_items(items, streams.len(), i)?.saturating_mul(width)))?;
        Ok(Self::of(parts, width, distribution))
    }

    fn unfilled_as(sharding: &Sharding, items: usize, width: usize) -> Result<Self> {
        checked_width::<T>(width)?;
        let parts = Parts::unfilled(sharding.streams(), |i| Ok(sharding.share(items, i) * width))?;
        Ok(Self { stripes: sharding.runs().to_vec(), ..Self::of(parts, width, sharding.distribution(items)) })
    }

    fn unfilled_alike<U: Pod>(&self) -> Result<Sharded<U>> {
        let parts = Parts::unfilled(self.streams(), |member| Ok(self.shard(member).len()))?;
        Ok(Sharded {
            stripes: self.stripes.clone(),
            ..Sharded::of(parts, checked_width::<U>(self.width)?, self.distribution())
        })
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
