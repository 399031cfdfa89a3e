//! The copies between one array and shards, and among shards.

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{check, zeroed_vec};
use crate::memory::raw_spans;
use crate::{Destination, Distribution, Error, ErrorKind, IndexList, Result, Sharded, Sharding, Source, StreamSet};

use super::{Parts, Replicated, items_of};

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
        let items = items_of(source.element_count(), width)?;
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
    /// Scatters as many elements over these shards again.
    pub fn copy_from(&mut self, source: &(impl Source<Item = T> + ?Sized)) -> Result<()> {
        let (shards, whole) = (self.raw(), source.span().0);
        // SAFETY: the source is borrowed for the call, and the shards exclusively.
        check(unsafe {
            match self.distribution().raw() {
                Ok(distribution) => sys::zks_scatter(shards.borrowed().shards, whole, self.item_bytes(), distribution),
                Err(_) => sys::zks_redistribute(shards.borrowed(), as_one_shard(&whole)),
            }
        })
    }

    /// A copy in another sharding, such as that of a set of bases. Each element moves once, unless both shardings take
    /// several rounds and differ: they then meet in consecutive scratch of the vector's size.
    pub fn redistribute(&self, sharding: &Sharding) -> Result<Self> {
        let copy = Self::unfilled_as(sharding, self.len() / self.width, self.width)?;
        // SAFETY: the source is borrowed for the call, and the destination is new.
        check(unsafe { sys::zks_redistribute(copy.raw().borrowed(), self.raw().borrowed()) }).map(|()| copy)
    }

    /// Puts the vector together on the host or any device.
    pub fn gather(&self, destination: &mut (impl Destination<Item = T> + ?Sized)) -> Result<()> {
        let (shards, whole) = (self.raw(), destination.span_mut().0);
        // SAFETY: the shards are borrowed for the call, and the destination exclusively.
        check(unsafe {
            match self.distribution().raw() {
                Ok(distribution) => sys::zks_gather(whole, shards.borrowed().shards, self.item_bytes(), distribution),
                Err(_) => sys::zks_redistribute(as_one_shard(&whole), shards.borrowed()),
            }
        })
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
        let whole = destination.span_mut().0;
        self.with_consecutive_spans(|shards| {
            // SAFETY: the shards are borrowed for the call, and the destination exclusively.
            check(unsafe { sys::zks_gather_indexed(whole, raw_spans(shards), self.item_bytes(), list.handle.0) })
        })
    }

    /// Puts the whole vector on every member.
    pub fn all_gather(&self) -> Result<Replicated<T>> {
        let replicas = Parts::unfilled(self.streams(), |_| Ok(self.len()))?;
        self.with_consecutive_spans(|shards| {
            // SAFETY: the shards are borrowed for the call, and the replicas are new.
            check(unsafe { sys::zks_all_gather(raw_spans(&replicas.spans()), raw_spans(shards)) })
        })?;
        Ok(Replicated(replicas))
    }

    /// Cuts each of the `g` shards into `g` equal blocks of items; block `j` of shard `i` becomes block `i` of shard `j`.
    pub fn all_to_all(&self) -> Result<Self> {
        let (items, members) = (self.len() / self.width, self.streams().len());
        if items % (members * members) != 0 {
            let message = format!(
                "all-to-all over {members} shards needs a multiple of {} items, not {items}: see all_to_all_uneven",
                members * members
            );
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let exchanged = self.unfilled_alike()?;
        // SAFETY: the sources are borrowed for the call, and the destinations are new.
        check(unsafe { sys::zks_all_to_all(raw_spans(&exchanged.spans()), raw_spans(&self.spans())) })?;
        Ok(exchanged)
    }

    /// An all-to-all in which shard `i` sends its next `counts[i][j]` items to shard `j`, for each `j` in turn. The new
    /// shards are consecutive, and each has its blocks in the order of the senders.
    ///
    /// # Errors
    /// `LengthMismatch` unless there is a count for each pair, and those of each shard add up to its items.
    pub fn all_to_all_uneven(&self, counts: &[impl AsRef<[usize]>]) -> Result<Self> {
        let members = self.streams().len();
        let mismatch = |message| Err(Error::new(ErrorKind::LengthMismatch, message));
        if counts.len() != members {
            return mismatch(format!("counts has {} lists for {members} shards", counts.len()));
        }
        for (sender, counts) in counts.iter().map(AsRef::as_ref).enumerate() {
            let items = self.shard(sender).len() / self.width;
            if counts.len() != members
                || counts.iter().try_fold(items, |left, &count| left.checked_sub(count)) != Some(0)
            {
                return mismatch(format!(
                    "counts[{sender}] is {counts:?}, not {members} counts that add up to {items}"
                ));
            }
        }
        let received = |member| Ok(counts.iter().map(|sent| sent.as_ref()[member]).sum::<usize>() * self.width);
        let exchanged = Self::of(Parts::unfilled(self.streams(), received)?, self.width, Distribution::Consecutive);
        let bytes: Vec<_> = counts.iter().flat_map(AsRef::as_ref).map(|count| count * self.item_bytes()).collect();
        // SAFETY: the sources are borrowed for the call, the destinations are new, and there is a size for each pair.
        check(unsafe {
            sys::zks_all_to_all_uneven(raw_spans(&exchanged.spans()), raw_spans(&self.spans()), bytes.as_ptr())
        })?;
        Ok(exchanged)
    }
}

/// Borrows from `whole`.
fn as_one_shard(whole: &sys::zks_span) -> sys::zks_sharded {
    sys::zks_sharded { shards: raw_spans(std::slice::from_ref(whole)), run_bytes: std::ptr::null() }
}
