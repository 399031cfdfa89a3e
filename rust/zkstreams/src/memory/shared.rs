//! Memory that both the host and the devices can use.

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::slice;

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{bytes_of, check, output};
use crate::handle::Owned;
use crate::{DeviceSlice, DeviceVec, Refused, Result, Source, Stream};

/// Page-locked host memory, mapped into every GPU. Copies to and from it return at once, and kernels can use it over
/// the bus. Dropping it waits for the work that uses it.
///
/// ```
/// # use zkstreams::{CudaStreams, DeviceVec, PinnedVec};
/// # let streams = CudaStreams::auto()?;
/// let mut pinned = PinnedVec::from_vec(&streams[0], vec![0u32; 3])?;
/// DeviceVec::from_slice(&streams[0], &[1, 2, 3])?.copy_to(&mut pinned)?; // returns at once
/// assert_eq!(pinned.as_slice()?, [1, 2, 3]); // waits for the copy
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct PinnedVec<T: Pod> {
    memory: DeviceVec<T>,
    /// A caller's vector, freed only once it is known to be unpinned and idle.
    taken: Option<ManuallyDrop<Vec<T>>>,
}

impl<T: Pod> PinnedVec<T> {
    /// `len` elements of all zero bits.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let mut memory = DeviceVec::allocate(stream, sys::ZKS_KIND_PINNED, len)?;
        memory.fill_zero().map(|()| Self { memory, taken: None })
    }

    /// Pins a vector where it lies. Taking ownership is what keeps it from being pinned twice or freed while pinned. A
    /// failure hands it back.
    pub fn from_vec(stream: &Stream, mut vec: Vec<T>) -> Result<Self, Refused<Vec<T>>> {
        let (address, len) = (vec.as_mut_ptr(), vec.len());
        let pin = |bytes| {
            // SAFETY: the vector is neither freed nor touched until the buffer has been destroyed.
            output(|buffer| unsafe { sys::zks_buffer_pin(stream.raw(), address.cast(), bytes, buffer) })
        };
        match bytes_of::<T>(len).and_then(pin) {
            Ok(buffer) => Ok(Self {
                memory: DeviceVec {
                    buffer: Owned(buffer),
                    address: address.expose_provenance(),
                    len,
                    element: PhantomData,
                },
                taken: Some(ManuallyDrop::new(vec)),
            }),
            Err(error) => Err(Refused { error, value: vec }),
        }
    }

    /// Waits for the work that uses the elements, and unpins them. A vector from `from_vec` is not copied.
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        self.unpin_taken().unwrap_or_else(|| self.to_vec())
    }

    fn unpin_taken(&mut self) -> Option<Result<Vec<T>>> {
        let vec = self.taken.take()?;
        // SAFETY: the handle is live, and the null one left behind is refused when it is destroyed.
        let status = unsafe { sys::zks_buffer_destroy(mem::take(&mut self.memory.buffer.0)) };
        Some(check(status).map(|()| ManuallyDrop::into_inner(vec)))
    }
}

impl<T: Pod> Drop for PinnedVec<T> {
    fn drop(&mut self) {
        self.unpin_taken();
    }
}

/// Memory that migrates to whoever touches it. Dropping it waits for the work that uses it.
///
/// ```
/// # use zkstreams::{CudaStreams, Field, ManagedVec, bn254::Fr, vector};
/// # let streams = CudaStreams::auto()?;
/// let mut data = ManagedVec::zeroed(&streams[0], 4)?;
/// data.as_mut_slice()?.fill(Fr::from_u64(3));
/// data.prefetch_to_device(&streams[0])?;
/// vector::scale(&streams[0], &mut data, Fr::from_u64(2))?;
/// assert_eq!(data.as_slice()?[0], Fr::from_u64(6));
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct ManagedVec<T: Pod> {
    memory: DeviceVec<T>,
}

impl<T: Pod> ManagedVec<T> {
    /// `len` elements of all zero bits. It is refused if that is more than the device has free, or if the device lacks
    /// concurrent managed access.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let mut memory = DeviceVec::allocate(stream, sys::ZKS_KIND_MANAGED, len)?;
        memory.fill_zero().map(|()| Self { memory })
    }

    /// Starts moving the pages to the stream's device.
    pub fn prefetch_to_device(&self, stream: &Stream) -> Result<()> {
        // SAFETY: a live handle and span.
        check(unsafe { sys::zks_prefetch(stream.raw(), self.raw(), sys::ZKS_SIDE_DEVICE) })
    }

    /// Starts moving the pages to the host, after the stream's work so far.
    pub fn prefetch_to_host(&self, stream: &Stream) -> Result<()> {
        // SAFETY: a live handle and span.
        check(unsafe { sys::zks_prefetch(stream.raw(), self.raw(), sys::ZKS_SIDE_HOST) })
    }
}

macro_rules! host_access {
    ($vec:ident) => {
        impl<T: Pod> $vec<T> {
            /// A copy of elements from the host or any device.
            pub fn from_slice(stream: &Stream, source: &(impl Source<Item = T> + ?Sized)) -> Result<Self> {
                let mut vec = Self::zeroed(stream, source.element_count())?;
                vec.copy_from(source).map(|()| vec)
            }

            /// Waits for the work that writes the elements.
            pub fn as_slice(&self) -> Result<&[T]> {
                // SAFETY: a live span.
                check(unsafe { sys::zks_host_access(self.raw(), sys::ZKS_MODE_READ) })?;
                // SAFETY: the memory is initialised and mapped, no write is in flight, and a new one needs `&mut self`.
                Ok(unsafe { slice::from_raw_parts(self.as_ptr(), self.len()) })
            }

            /// Waits for all work that uses the elements.
            pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
                // SAFETY: a live span.
                check(unsafe { sys::zks_host_access(self.raw(), sys::ZKS_MODE_WRITE) })?;
                // SAFETY: the memory is initialised and mapped, no work is in flight, and new work needs a borrow.
                Ok(unsafe { slice::from_raw_parts_mut(self.as_ptr().cast_mut(), self.len()) })
            }
        }

        impl<T: Pod> Deref for $vec<T> {
            type Target = DeviceSlice<T>;

            fn deref(&self) -> &DeviceSlice<T> {
                &self.memory
            }
        }

        impl<T: Pod> DerefMut for $vec<T> {
            fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
                &mut self.memory
            }
        }
    };
}

host_access!(PinnedVec);
host_access!(ManagedVec);
