//! Which items of a vector lie on which stream.

use crate::{CudaStreams, Distribution, Error, ErrorKind, Result, Sharded, Source, StreamSet};

use super::{items_of, shard_items};

/// A way to divide a vector over a stream set. Its items are dealt in rounds, and in each round a stream takes a *run*
/// of the next ones.
///
/// [`Bases::sharding`](crate::Bases::sharding) and [`Sharded::sharding`] give that of existing data.
///
/// ```
/// use zkstreams::{CudaStreams, Sharding};
///
/// let streams = CudaStreams::cpu(2)?;
/// let striped = Sharding::with_runs(&streams, [2, 1])?.scatter(&[1u8, 2, 3, 4, 5])?;
/// assert_eq!(striped.shard(0).to_vec()?, [1, 2, 4, 5]);
/// let cyclic = striped.redistribute(&Sharding::cyclic(&streams)?)?;
/// assert_eq!(cyclic.shard(0).to_vec()?, [1, 3, 5]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct Sharding {
    streams: CudaStreams,
    runs: Vec<usize>,
    /// Their sum, which is not zero.
    period: usize,
}

impl Sharding {
    /// One run for each stream. Runs that add up to a vector's length give consecutive shards of those lengths.
    ///
    /// # Errors
    /// `LengthMismatch` unless there are as many runs as streams, and `InvalidArgument` if they are all zero.
    pub fn with_runs(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        runs: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let (streams, runs) = (streams.as_ref(), Vec::from_iter(runs));
        if runs.len() != streams.len() {
            let message = format!("there are {} runs for {} streams", runs.len(), streams.len());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        match runs.iter().try_fold(0usize, |sum, &run| sum.checked_add(run)) {
            Some(period @ 1..) => Ok(Self { streams: streams.try_clone()?, runs, period }),
            _ => Err(Error::new(ErrorKind::InvalidArgument, format!("the runs {runs:?} are all zero, or overflow"))),
        }
    }

    /// As [`Distribution::Consecutive`] divides this many items.
    pub fn consecutive(streams: &(impl AsRef<StreamSet> + ?Sized), items: usize) -> Result<Self> {
        let members = streams.as_ref().len();
        let runs = (0..members).map(|member| shard_items(items.max(1), members, member));
        Self::with_runs(streams, runs.collect::<Result<Vec<_>>>()?)
    }

    /// As [`Distribution::Cyclic`].
    pub fn cyclic(streams: &(impl AsRef<StreamSet> + ?Sized)) -> Result<Self> {
        Self::with_runs(streams, vec![1; streams.as_ref().len()])
    }

    /// One stream for each shard.
    pub fn streams(&self) -> &StreamSet {
        &self.streams
    }

    /// The items that each stream takes in a round.
    pub fn runs(&self) -> &[usize] {
        &self.runs
    }

    /// Divides elements from the host or any device in this way.
    pub fn scatter<S: Source + ?Sized>(&self, source: &S) -> Result<Sharded<S::Item>> {
        self.scatter_items(source, 1)
    }

    /// Divides items of `width` elements in this way.
    ///
    /// # Errors
    /// `LengthMismatch` if the source is no whole number of items.
    pub fn scatter_items<S: Source + ?Sized>(&self, source: &S, width: usize) -> Result<Sharded<S::Item>> {
        let mut sharded = Sharded::unfilled_as(self, items_of(source.element_count(), width)?, width)?;
        sharded.copy_from(source).map(|()| sharded)
    }

    /// How many of that many items a stream gets.
    pub(super) fn share(&self, items: usize, member: usize) -> usize {
        let (before, run) = (self.runs[..member].iter().sum(), self.runs[member]);
        items / self.period * run + (items % self.period).saturating_sub(before).min(run)
    }

    pub(super) fn distribution(&self, items: usize) -> Distribution {
        if self.period >= items || self.runs.contains(&self.period) {
            Distribution::Consecutive
        } else if self.runs.iter().all(|&run| run == 1) {
            Distribution::Cyclic
        } else {
            Distribution::Striped
        }
    }
}
