//! Indexes for scatter and gather.

use zkstreams_sys as sys;

use crate::Result;
use crate::error::output;
use crate::handle::Owned;

/// Indexes of items in an array, checked once and reusable on any stream set.
///
/// ```
/// # use zkstreams::{CudaStreams, IndexList};
/// # let streams = CudaStreams::cpu(2)?;
/// let list = IndexList::destinations(&[2, 0], 3)?;
/// let pairs = streams.scatter_indexed(&[10u32, 11, 20, 21, 30, 31], 2, &list)?;
/// assert_eq!(pairs.to_vec()?, [30, 31, 10, 11]);
/// let mut array = [0; 6];
/// pairs.gather_indexed(&list, &mut array)?;
/// assert_eq!(array, [10, 11, 0, 0, 30, 31]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct IndexList {
    pub(crate) handle: Owned<sys::zks_index_list>,
    len: usize,
}

impl IndexList {
    /// For scatter only. The indexes must be below `bound`, the array's number of items, and may repeat.
    pub fn sources(indexes: &[usize], bound: usize) -> Result<Self> {
        Self::new(indexes, bound, sys::ZKS_INDEX_SOURCES)
    }

    /// For scatter and gather. The indexes must be below `bound`, and distinct.
    pub fn destinations(indexes: &[usize], bound: usize) -> Result<Self> {
        Self::new(indexes, bound, sys::ZKS_INDEX_DESTINATIONS)
    }

    /// The number of indexes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn new(indexes: &[usize], bound: usize, role: sys::zks_index_role) -> Result<Self> {
        let len = indexes.len();
        // SAFETY: the array has that length, and is copied.
        let raw = output(|raw| unsafe { sys::zks_index_list_create(indexes.as_ptr(), len, bound, role, raw) })?;
        Ok(Self { handle: Owned(raw), len })
    }
}
