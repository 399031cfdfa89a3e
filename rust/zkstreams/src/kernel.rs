//! Running your own kernels in order with the library's work.
//!
//! The types here have the layouts of those in the header `zkstreams/views.cuh`, whose folder a build script finds in
//! `DEP_ZKSTREAMS_INCLUDE`. They are passed to kernels by value.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{bytes_of, check, output};
use crate::handle::Owned;
use crate::{DeviceSlice, Error, ErrorKind, Result, Stream};

/// `zks::SpanView<const T>`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ConstSpanView<T> {
    /// The device address.
    pub items: *const T,
    /// In elements.
    pub length: usize,
}

/// `zks::SpanView<T>`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SpanView<T> {
    /// The device address.
    pub items: *mut T,
    /// In elements.
    pub length: usize,
}

/// `zks::AppendView<T>`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct AppendView<T>(sys::zks_append_view, PhantomData<T>);

/// `zks::InlineArray<T, N>`: up to `N` elements that travel in a kernel's arguments.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct InlineArray<T, const N: usize> {
    length: usize,
    items: [T; N],
}

impl<T: Pod, const N: usize> InlineArray<T, N> {
    /// Fails if there are more than `N` elements.
    pub fn from_slice(elements: &[T]) -> Result<Self> {
        let mut items = [T::zeroed(); N];
        let too_long =
            || Error::new(ErrorKind::LengthMismatch, format!("{} elements do not fit an array of {N}", elements.len()));
        items.get_mut(..elements.len()).ok_or_else(too_long)?.copy_from_slice(elements);
        Ok(Self { length: elements.len(), items })
    }

    /// The elements in use.
    pub fn as_slice(&self) -> &[T] {
        &self.items[..self.length]
    }
}

/// What some work reads and writes. Each declaration returns the view to pass to the kernel.
#[derive(Debug, Default)]
pub struct Accesses<'a> {
    declared: Vec<sys::zks_access>,
    borrowed: PhantomData<&'a mut ()>,
}

impl<'a> Accesses<'a> {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The work only reads these.
    pub fn read<T: Pod>(&mut self, slice: &'a DeviceSlice<T>) -> ConstSpanView<T> {
        self.declared.push(sys::zks_access { span: slice.raw(), mode: sys::ZKS_MODE_READ });
        ConstSpanView { items: slice.as_ptr(), length: slice.len() }
    }

    /// The work may read and write these.
    pub fn write<T: Pod>(&mut self, slice: &'a mut DeviceSlice<T>) -> SpanView<T> {
        self.declared.push(sys::zks_access { span: slice.raw(), mode: sys::ZKS_MODE_WRITE });
        SpanView { items: slice.as_ptr().cast_mut(), length: slice.len() }
    }

    /// The work appends to this.
    pub fn append<T: Pod>(&mut self, vector: &'a mut AppendVec<T>) -> AppendView<T> {
        self.declared.push(sys::zks_access { span: vector.whole, mode: sys::ZKS_MODE_WRITE });
        AppendView(vector.view, PhantomData)
    }
}

impl Stream {
    /// Runs `enqueue` with this stream's `cudaStream_t`, and its GPU current. What it enqueues is ordered with all other
    /// work on the declared memory. On the CPU backend the argument is null, and `enqueue` does the work itself.
    ///
    /// # Safety
    /// The work must use this library's memory only as declared, and must be enqueued on that stream before `enqueue`
    /// returns.
    pub unsafe fn launch<R>(&self, accesses: Accesses<'_>, enqueue: impl FnOnce(*mut c_void) -> R) -> Result<R> {
        let (list, count) = (accesses.declared.as_ptr(), accesses.declared.len());
        // SAFETY: the list has that length, and its spans are borrowed until this function returns.
        let work = output(|work| unsafe { sys::zks_work_begin(self.raw(), list, count, work) })?;
        // What was enqueued before a panic must still be recorded.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| enqueue(self.cuda_stream())));
        // SAFETY: a live handle of this thread.
        let ended = check(unsafe { sys::zks_work_end(work) });
        let value = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        ended.map(|()| value)
    }
}

/// How many appends an [`AppendVec`] has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Appended {
    /// Those that fit.
    pub stored: usize,
    /// Those that did not, and were never written.
    pub dropped: usize,
}

/// A vector of fixed capacity that the threads of a kernel append to.
#[derive(Debug)]
pub struct AppendVec<T: Pod> {
    handle: Owned<sys::zks_append_vector>,
    view: sys::zks_append_view,
    whole: sys::zks_span,
    element: PhantomData<T>,
}

// SAFETY: the pointers are device addresses of memory that this value owns.
unsafe impl<T: Pod + Send> Send for AppendVec<T> {}
// SAFETY: as above, and the library locks what its shared methods change.
unsafe impl<T: Pod + Sync> Sync for AppendVec<T> {}

impl<T: Pod> AppendVec<T> {
    /// An empty vector on the stream's device.
    pub fn with_capacity(stream: &Stream, capacity: usize) -> Result<Self> {
        let (mut handle, mut view, mut whole) = Default::default();
        // SAFETY: a live handle and valid outputs.
        check(unsafe {
            sys::zks_append_vector_create(stream.raw(), capacity, bytes_of::<T>(1)?, &mut handle, &mut view, &mut whole)
        })?;
        Ok(Self { handle: Owned(handle), view, whole, element: PhantomData })
    }

    /// Waits for the appends so far, and counts them.
    pub fn appended(&self) -> Result<Appended> {
        self.query(sys::ZKS_LENGTH_WAIT)
    }

    /// Starts counting the appends so far, for `last_known` to give once that has arrived. It does not block.
    pub fn request_count(&self) -> Result<()> {
        self.query(sys::ZKS_LENGTH_REQUEST).map(drop)
    }

    /// The latest count that has reached the host. It does not block.
    pub fn last_known(&self) -> Result<Appended> {
        self.query(sys::ZKS_LENGTH_KNOWN)
    }

    /// Waits for the appends so far, and gives the stored elements. It is a `LengthMismatch` if any were dropped.
    pub fn items(&self) -> Result<&DeviceSlice<T>> {
        match self.appended()? {
            Appended { stored, dropped: 0 } => Ok(&self.storage()[..stored]),
            Appended { stored, dropped } => Err(Error::new(
                ErrorKind::LengthMismatch,
                format!("{dropped} appended items did not fit the capacity of {stored}"),
            )),
        }
    }

    /// The whole capacity, whatever has been appended. It does not block.
    pub fn storage(&self) -> &DeviceSlice<T> {
        // SAFETY: the memory was zeroed, lives as long as this borrow, and is written only through `&mut self`.
        unsafe { DeviceSlice::from_parts(self.view.items.expose_provenance(), self.view.capacity) }
    }

    /// Makes it empty.
    pub fn clear(&mut self) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_append_vector_clear(self.handle.0) })
    }

    fn query(&self, query: sys::zks_length_query) -> Result<Appended> {
        let (mut stored, mut dropped) = (0, 0);
        // SAFETY: a live handle and valid outputs.
        check(unsafe { sys::zks_append_vector_length(self.handle.0, query, &mut stored, &mut dropped) })?;
        Ok(Appended { stored, dropped })
    }
}
