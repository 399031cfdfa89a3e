//! The owner of device memory.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr;

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{bytes_of, check, output};
use crate::handle::Owned;
use crate::{DeviceSlice, Result, Source, Stream};

/// Elements in one device's memory. It derefs to [`DeviceSlice`], and is the only thing that frees them.
///
/// Allocation and release are ordered with the work on the memory, so it may be dropped at any time and on any thread,
/// and dropping never blocks.
#[derive(Debug)]
pub struct DeviceVec<T: Pod> {
    pub(super) buffer: Owned<sys::zks_buffer>,
    pub(super) address: usize,
    pub(super) len: usize,
    pub(super) element: PhantomData<T>,
}

impl<T: Pod> DeviceVec<T> {
    /// `len` elements of all zero bits on the stream's device.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        // SAFETY: filled before it is returned.
        let mut vec = unsafe { Self::uninitialized(stream, len) }?;
        vec.fill_zero().map(|()| vec)
    }

    /// A copy, on the stream's device, of elements from the host or any device.
    pub fn from_slice(stream: &Stream, source: &(impl Source<Item = T> + ?Sized)) -> Result<Self> {
        // SAFETY: filled before it is returned.
        let mut vec = unsafe { Self::uninitialized(stream, source.element_count()) }?;
        vec.copy_from(source).map(|()| vec)
    }

    /// Skips the clearing, for memory that is about to be overwritten.
    ///
    /// # Safety
    /// Every element must be written before it is read.
    pub unsafe fn uninitialized(stream: &Stream, len: usize) -> Result<Self> {
        Self::allocate(stream, sys::ZKS_KIND_DEVICE, len)
    }

    /// The stream that it was allocated on.
    pub(crate) fn home(&self) -> Result<Stream> {
        // SAFETY: a live handle and a valid output.
        output(|home| unsafe { sys::zks_buffer_home(self.buffer.0, home) }).map(|home| Stream(Owned(home)))
    }

    /// A vector that frees nothing: its null handle is refused when it is destroyed.
    ///
    /// # Safety
    /// The elements must outlive it, and have no other user meanwhile.
    pub(crate) unsafe fn view_of(elements: &mut DeviceSlice<T>) -> Self {
        Self {
            buffer: Owned(sys::zks_buffer::default()),
            address: elements.address(),
            len: elements.len(),
            element: PhantomData,
        }
    }

    /// The caller initialises the memory.
    pub(super) fn allocate(stream: &Stream, kind: sys::zks_kind, len: usize) -> Result<Self> {
        let bytes = bytes_of::<T>(len)?;
        let mut buffer = sys::zks_buffer::default();
        let mut address: *mut c_void = ptr::null_mut();
        // SAFETY: a live handle and valid outputs.
        check(unsafe { sys::zks_buffer_create(stream.raw(), kind, bytes, &mut buffer, &mut address) })?;
        Ok(Self { buffer: Owned(buffer), address: address.expose_provenance(), len, element: PhantomData })
    }
}

impl<T: Pod> Deref for DeviceVec<T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        // SAFETY: the allocation lives as long as this borrow of its owner.
        unsafe { DeviceSlice::from_parts(self.address, self.len) }
    }
}

impl<T: Pod> DerefMut for DeviceVec<T> {
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        // SAFETY: the allocation lives as long as this exclusive borrow of its owner.
        unsafe { DeviceSlice::from_parts(self.address, self.len) }
    }
}

/// The result of [`DeviceSlice::make_available`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Available<'a, T: Pod> {
    /// The elements were local already.
    Borrowed(&'a DeviceSlice<T>),
    /// They were not.
    Copied(DeviceVec<T>),
}

impl<T: Pod> Deref for Available<'_, T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        match self {
            Self::Borrowed(slice) => slice,
            Self::Copied(vec) => vec,
        }
    }
}
