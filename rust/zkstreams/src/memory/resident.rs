//! Arguments that stay where they lie: on one device, or in consecutive shards on several.

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::memory::raw_spans;
use crate::sealed::Sealed;
use crate::{DeviceSlice, DeviceVec, Result, Sharded};

/// The spans of a vector's shards, in a type that other crates cannot name.
pub struct RawShards(pub(crate) Vec<sys::zks_span>);

impl RawShards {
    /// Borrows from `self`.
    #[allow(dead_code, reason = "only the optional families call it")]
    pub(crate) fn raw(&self) -> sys::zks_spans {
        raw_spans(&self.0)
    }
}

/// A vector that a call can read on its devices: a [`DeviceSlice`], a [`DeviceVec`] or a consecutive [`Sharded`]. Each
/// part is worked on by the stream that it was allocated on.
pub trait Resident: Sealed {
    /// The element type.
    type Item: Pod;

    #[doc(hidden)]
    fn raw_shards(&self) -> Result<RawShards>;
}

/// A vector that a call can write on its devices. The call must borrow it exclusively.
pub trait ResidentMut: Resident {}

impl<T: Pod> Resident for DeviceSlice<T> {
    type Item = T;

    fn raw_shards(&self) -> Result<RawShards> {
        Ok(RawShards(vec![self.raw()]))
    }
}

impl<T: Pod> Resident for DeviceVec<T> {
    type Item = T;

    fn raw_shards(&self) -> Result<RawShards> {
        self[..].raw_shards()
    }
}

impl<T: Pod> Resident for Sharded<T> {
    type Item = T;

    fn raw_shards(&self) -> Result<RawShards> {
        self.consecutive_spans().map(RawShards)
    }
}

impl<R: Resident + ?Sized> Resident for &R {
    type Item = R::Item;

    fn raw_shards(&self) -> Result<RawShards> {
        (**self).raw_shards()
    }
}

impl<R: Resident + ?Sized> Resident for &mut R {
    type Item = R::Item;

    fn raw_shards(&self) -> Result<RawShards> {
        (**self).raw_shards()
    }
}

impl<T: Pod> ResidentMut for DeviceSlice<T> {}
impl<T: Pod> ResidentMut for DeviceVec<T> {}
impl<T: Pod> ResidentMut for Sharded<T> {}
impl<R: ResidentMut + ?Sized> ResidentMut for &mut R {}
