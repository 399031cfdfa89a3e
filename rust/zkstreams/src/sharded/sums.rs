//! Sums of whole vectors that lie on different devices.

use zkstreams_sys as sys;

use crate::error::check;
use crate::memory::raw_spans;
use crate::{Distribution, Field, Result, Sharded};

use super::{Parts, Replicated};

impl<F: Field> Sharded<F> {
    /// Adds up the shards, element by element, and divides the sum into consecutive shards. Each device takes scratch
    /// of a shard's size.
    ///
    /// # Errors
    /// `LengthMismatch` unless the shards have one length.
    pub fn reduce_scatter(&self) -> Result<Self> {
        let items = self.shard(0).len() / self.width;
        let sum = Self::unfilled(self.streams(), items, self.width, Distribution::Consecutive)?;
        // SAFETY: the addends are borrowed for the call, and the shards of the sum are new.
        check(unsafe { sys::zks_reduce_scatter(F::ID, raw_spans(&sum.spans()), raw_spans(&self.spans())) })?;
        Ok(sum)
    }

    /// Adds up the shards, element by element, and puts the sum on every member. Each device takes scratch of a shard's
    /// size.
    ///
    /// ```
    /// use zkstreams::{CudaStreams, Field, bn254::Fr};
    ///
    /// let shards = CudaStreams::cpu(2)?.scatter(&[1, 2, 10, 20].map(Fr::from_u64))?;
    /// assert_eq!(shards.all_reduce()?.replica(1).to_vec()?, [11, 22].map(Fr::from_u64));
    /// # Ok::<(), zkstreams::Error>(())
    /// ```
    ///
    /// # Errors
    /// `LengthMismatch` unless the shards have one length.
    pub fn all_reduce(&self) -> Result<Replicated<F>> {
        let replicas = Parts::unfilled(self.streams(), |_| Ok(self.shard(0).len()))?;
        // SAFETY: the addends are borrowed for the call, and the replicas are new.
        check(unsafe { sys::zks_all_reduce(F::ID, raw_spans(&replicas.spans()), raw_spans(&self.spans())) })?;
        Ok(Replicated(replicas))
    }
}
