//! Several streams that share a job. [`CudaStreams`] owns them and [`StreamSet`] borrows them, like `Vec` and slice.

use std::ops::{Deref, Index, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::{fmt, ptr, slice};

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{Backend, Error, ErrorKind, Result, Stream};

/// The number of visible GPUs. It is zero, not an error, without the `cuda` feature or without a driver.
pub fn gpu_count() -> Result<usize> {
    // SAFETY: a valid output.
    output(|count| unsafe { sys::zks_gpu_count(count) })
}

/// Whose work a device takes first whenever it has room for more. What already runs is not interrupted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// That of every stream that is not made otherwise.
    #[default]
    Normal,
    /// For small, urgent work beside long work.
    High,
}

/// An owning set of streams over any list of devices.
///
/// ```
/// use zkstreams::CudaStreams;
///
/// let streams = CudaStreams::cpu(4)?;
/// let active = streams.active_gpu_subset(3000, 1024);
/// assert_eq!(active.len(), 3);
/// let shards = active.scatter(&[1u32, 2, 3, 4])?;
/// assert_eq!(shards.shard(0).to_vec()?, [1, 2]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct CudaStreams(Vec<Stream>);

impl CudaStreams {
    /// One stream for each ordinal of a backend. An ordinal may repeat.
    pub fn new(backend: Backend, ordinals: impl IntoIterator<Item = i32>) -> Result<Self> {
        // SAFETY: takes no argument.
        let version = unsafe { sys::zks_abi_version() };
        if version < sys::ZKS_ABI_VERSION {
            let message =
                format!("libzkstreams has ABI version {version}, but this crate needs {}", sys::ZKS_ABI_VERSION);
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let backend = if backend == Backend::Cuda { sys::ZKS_BACKEND_CUDA } else { sys::ZKS_BACKEND_CPU };
        let ordinals: Vec<i32> = ordinals.into_iter().collect();
        Self::created(ordinals.len(), |handles| {
            // SAFETY: both arrays have the length given.
            check(unsafe { sys::zks_streams_create(backend, ordinals.as_ptr(), ordinals.len(), handles) })
        })
    }

    /// `create` gets room for that many handles.
    pub(crate) fn created(count: usize, create: impl FnOnce(*mut sys::zks_stream) -> Result<()>) -> Result<Self> {
        let mut handles = vec![sys::zks_stream::default(); count];
        create(handles.as_mut_ptr())?;
        Ok(Self(handles.into_iter().map(|handle| Stream(Owned(handle))).collect()))
    }

    /// One stream on each of these GPUs. An ordinal may repeat.
    pub fn on(ordinals: impl IntoIterator<Item = i32>) -> Result<Self> {
        Self::new(Backend::Cuda, ordinals)
    }

    /// One stream on every GPU. It is an error if there is none.
    pub fn all() -> Result<Self> {
        Self::on((0..).take(gpu_count()?.max(1)))
    }

    /// One stream on each of the CPU backend's first devices, of which there are 1,024.
    pub fn cpu(devices: usize) -> Result<Self> {
        Self::new(Backend::Cpu, (0..=1024).take(devices))
    }

    /// Every GPU, or one CPU device if there is no driver or no visible GPU. A GPU that is there but fails is an error.
    /// [`Stream::backend`] and `Display` tell what was chosen.
    pub fn auto() -> Result<Self> {
        if gpu_count()? == 0 { Self::cpu(1) } else { Self::all() }
    }
}

/// Makes a set of streams such as adopted ones.
impl FromIterator<Stream> for CudaStreams {
    fn from_iter<I: IntoIterator<Item = Stream>>(streams: I) -> Self {
        Self(streams.into_iter().collect())
    }
}

impl Deref for CudaStreams {
    type Target = StreamSet;

    fn deref(&self) -> &StreamSet {
        self.0[..].as_ref()
    }
}

impl fmt::Display for CudaStreams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// A borrowed set of streams, such as `streams[..2]`. Calls that take one also take a [`CudaStreams`], a slice of streams or one [`Stream`].
#[derive(Debug)]
#[repr(transparent)]
pub struct StreamSet([Stream]);

impl StreamSet {
    /// The first `min(len, max(1, ceil(items / per_gpu)))` streams.
    pub fn active_gpu_subset(&self, items: usize, per_gpu: usize) -> &StreamSet {
        // SAFETY: a valid output.
        let count = output(|count| unsafe { sys::zks_active_count(self.len(), items, per_gpu, count) });
        self.0[..count.unwrap_or(self.len())].as_ref()
    }

    /// New streams on the same devices, whose work overlaps with this set's. They have the same priorities, and a
    /// rehearsal's give more of its own.
    pub fn create_on_same_gpus(&self) -> Result<CudaStreams> {
        // SAFETY: a list of live handles, and room for as many more.
        CudaStreams::created(self.len(), |handles| check(unsafe { sys::zks_streams_create_like(self.raw(), handles) }))
    }

    /// New streams of that priority on the same devices.
    pub fn create_with_priority(&self, priority: Priority) -> Result<CudaStreams> {
        let raw = if priority == Priority::High { sys::ZKS_PRIORITY_HIGH } else { sys::ZKS_PRIORITY_NORMAL };
        CudaStreams::created(self.len(), |handles| {
            // SAFETY: a list of live handles, and room for as many more.
            check(unsafe { sys::zks_streams_create_with_priority(self.raw(), raw, handles) })
        })
    }

    /// Another owner of the same streams.
    pub fn try_clone(&self) -> Result<CudaStreams> {
        self.iter().map(Stream::try_clone).collect()
    }

    /// Blocks until the work so far on every member has finished.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: a list of live handles.
        check(unsafe { sys::zks_streams_synchronize(self.raw()) })
    }

    /// Makes later work on every member run after the work so far on all of `other`, without blocking the host.
    /// `workers.wait_for(&main)` is a fork, and `main.wait_for(&workers)` a join.
    pub fn wait_for(&self, other: &(impl AsRef<StreamSet> + ?Sized)) -> Result<()> {
        // SAFETY: two lists of live handles.
        check(unsafe { sys::zks_streams_wait(self.raw(), other.as_ref().raw()) })
    }

    /// `Stream` is a transparent wrapper of the handle.
    pub(crate) fn raw(&self) -> sys::zks_streams {
        sys::zks_streams { members: self.as_ptr().cast(), count: self.len() }
    }
}

impl Deref for StreamSet {
    type Target = [Stream];

    fn deref(&self) -> &[Stream] {
        &self.0
    }
}

impl Index<usize> for StreamSet {
    type Output = Stream;

    fn index(&self, member: usize) -> &Stream {
        &self.0[member]
    }
}

macro_rules! index_by_range {
    ($($range:ty),*) => {$(
        impl Index<$range> for StreamSet {
            type Output = StreamSet;

            fn index(&self, members: $range) -> &StreamSet {
                self.0[members].as_ref()
            }
        }
    )*};
}

index_by_range!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>
);

impl fmt::Display for StreamSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Stream::to_string).collect::<Vec<_>>().join(", "))
    }
}

impl AsRef<StreamSet> for [Stream] {
    fn as_ref(&self) -> &StreamSet {
        // SAFETY: `StreamSet` is a transparent wrapper of this slice.
        unsafe { &*(ptr::from_ref(self) as *const StreamSet) }
    }
}

impl AsRef<StreamSet> for Stream {
    fn as_ref(&self) -> &StreamSet {
        slice::from_ref(self).as_ref()
    }
}

impl AsRef<StreamSet> for StreamSet {
    fn as_ref(&self) -> &StreamSet {
        self
    }
}

impl AsRef<StreamSet> for CudaStreams {
    fn as_ref(&self) -> &StreamSet {
        self
    }
}
