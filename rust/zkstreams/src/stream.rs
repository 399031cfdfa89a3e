//! One queue of work, and the device behind it.

use std::ffi::{CStr, c_void};
use std::{fmt, ptr};

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{Destination, Result, Source};

/// What runs the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Devices made of host memory, whose streams run on a pool of threads.
    Cpu,
    /// NVIDIA GPUs.
    Cuda,
}

/// Facts about a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceProperties {
    /// The product name.
    pub name: String,
    /// All of its memory.
    pub memory_bytes: usize,
    /// The most that one block of a kernel can have.
    pub shared_memory_per_block: usize,
    /// The size of its L2 cache.
    pub l2_bytes: usize,
    /// Streaming multiprocessors, or host cores.
    pub multiprocessors: u32,
    /// The peak clock.
    pub clock_khz: u32,
    /// 90 for sm_90; zero on the CPU backend.
    pub compute_capability: u32,
    /// Whether it can have a [`ManagedVec`](crate::ManagedVec).
    pub concurrent_managed_access: bool,
}

/// The bytes that the library holds on one device, for all its streams. Cached twiddles are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// Now.
    pub used: usize,
    /// At most, since the start or [`Stream::reset_memory_peak`].
    pub peak: usize,
    /// As set by [`Stream::set_memory_limit`].
    pub limit: Option<usize>,
}

/// A queue of work on one device: a member of a [`CudaStreams`](crate::CudaStreams). Threads may share it.
#[derive(Debug)]
#[repr(transparent)]
pub struct Stream(pub(crate) Owned<sys::zks_stream>);

impl Stream {
    /// Works on a caller's `cudaStream_t`, which the library never destroys.
    ///
    /// # Safety
    /// `cuda_stream` must be a stream of that GPU's primary context, and stay valid until this value and everything
    /// that was made on it have been dropped.
    pub unsafe fn adopt(ordinal: i32, cuda_stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the stream.
        output(|raw| unsafe { sys::zks_stream_adopt(ordinal, cuda_stream, raw) }).map(|raw| Self(Owned(raw)))
    }

    /// Another owner of the same queue.
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: a live handle and a valid output.
        output(|raw| unsafe { sys::zks_stream_share(self.raw(), raw) }).map(|raw| Self(Owned(raw)))
    }

    /// What runs this stream's work.
    pub fn backend(&self) -> Backend {
        if self.describe().0 == sys::ZKS_BACKEND_CUDA { Backend::Cuda } else { Backend::Cpu }
    }

    /// The number of its device.
    pub fn ordinal(&self) -> i32 {
        self.describe().1
    }

    /// Its `cudaStream_t`; null on the CPU backend. Work that touches this library's memory belongs in
    /// [`Stream::launch`].
    pub fn cuda_stream(&self) -> *mut c_void {
        self.describe().2
    }

    /// Facts about its device.
    pub fn properties(&self) -> Result<DeviceProperties> {
        let mut raw =
            sys::zks_device_properties { struct_size: size_of::<sys::zks_device_properties>(), ..Default::default() };
        // SAFETY: the struct has the size that it states.
        check(unsafe { sys::zks_device_describe(self.raw(), &mut raw) })?;
        let name = CStr::from_bytes_until_nul(bytemuck::cast_slice(&raw.name)).unwrap_or_default();
        Ok(DeviceProperties {
            name: name.to_string_lossy().into_owned(),
            memory_bytes: raw.memory_bytes,
            shared_memory_per_block: raw.shared_memory_per_block,
            l2_bytes: raw.l2_bytes,
            multiprocessors: raw.multiprocessors,
            clock_khz: raw.clock_khz,
            compute_capability: raw.compute_capability,
            concurrent_managed_access: raw.concurrent_managed_access != 0,
        })
    }

    /// Blocks until the work so far has finished. Only timing needs this: reading a result waits by itself.
    pub fn synchronize(&self) -> Result<()> {
        self.as_ref().synchronize()
    }

    /// Copies on this stream, which must be on the device of one side. The lengths must match.
    pub fn copy<D, S>(&self, destination: &mut D, source: &S) -> Result<()>
    where
        D: Destination + ?Sized,
        S: Source<Item = D::Item> + ?Sized,
    {
        // SAFETY: both spans are borrowed for the call, and the library orders what outlasts it.
        check(unsafe { sys::zks_copy(self.raw(), destination.span_mut().0, source.span().0) })
    }

    /// What the library holds on this stream's device.
    pub fn memory_usage(&self) -> Result<MemoryUsage> {
        let mut raw = sys::zks_memory_usage { struct_size: size_of::<sys::zks_memory_usage>(), ..Default::default() };
        // SAFETY: the struct has the size that it states.
        check(unsafe { sys::zks_memory_describe(self.raw(), &mut raw) })?;
        Ok(MemoryUsage { used: raw.used, peak: raw.peak, limit: (raw.limit != usize::MAX).then_some(raw.limit) })
    }

    /// Bounds what the library may hold on this stream's device. An MSM then runs in chunks that fit, and a call that
    /// does not fit beside the scratch of other threads' calls waits for it.
    pub fn set_memory_limit(&self, bytes: Option<usize>) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_memory_set_limit(self.raw(), bytes.unwrap_or(usize::MAX)) })
    }

    /// Lowers the device's peak to its present use.
    pub fn reset_memory_peak(&self) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_memory_reset_peak(self.raw()) })
    }

    /// Drops the device's cached twiddles, waits for its streams, and returns unused memory to the system.
    pub fn trim_memory(&self) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_memory_trim(self.raw()) })
    }

    pub(crate) fn raw(&self) -> sys::zks_stream {
        self.0.0
    }

    /// This fails only in a forked child, where no answer means anything.
    fn describe(&self) -> (sys::zks_backend, i32, *mut c_void) {
        let (mut backend, mut ordinal, mut native) = (0, 0, ptr::null_mut());
        // SAFETY: a live handle and valid outputs.
        unsafe { sys::zks_stream_describe(self.raw(), &mut backend, &mut ordinal, &mut native) };
        (backend, ordinal, native)
    }
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backend() {
            Backend::Cpu => write!(f, "CPU device {}", self.ordinal()),
            Backend::Cuda => {
                write!(f, "GPU {} ({})", self.ordinal(), self.properties().map(|p| p.name).unwrap_or_default())
            }
        }
    }
}
