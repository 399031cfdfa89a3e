//! A borrowed view of memory that devices can use.

use std::marker::PhantomData;
use std::ops::{Bound, Index, IndexMut, RangeBounds};
use std::slice::SliceIndex;
use std::{fmt, ptr};

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{check, output, zeroed_vec};
use crate::{Available, Destination, DeviceVec, Result, Source, Stream};

/// Makes a copy run on the stream that the memory was allocated on.
const HOME: sys::zks_stream = sys::zks_stream { id: 0 };

/// How a device gets at some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reach {
    /// It is the device's own.
    Local,
    /// It is another GPU's, with peer access.
    Peer,
    /// It is pinned host memory.
    Bus,
    /// It is managed memory, whose pages move on demand.
    Migration,
    /// Only a copy through the host gets at it.
    None,
}

/// Elements that devices can use: to [`DeviceVec`] what `[T]` is to `Vec`. It never frees.
///
/// It splits and indexes by range as a slice does, and panics where a slice would. Disjoint parts can be worked on by
/// different streams at once.
///
/// ```
/// # use zkstreams::{CudaStreams, DeviceVec};
/// # let streams = CudaStreams::auto()?;
/// let mut data = DeviceVec::from_slice(&streams[0], &[1u32, 2, 3, 4])?;
/// let (low, high) = data.split_at_mut(2);
/// high.copy_from(low)?;
/// assert_eq!(data[1..].to_vec()?, [2, 1, 2]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[repr(transparent)]
pub struct DeviceSlice<T> {
    element: PhantomData<T>,
    // A reference to `[T]` in device memory would be undefined behaviour. One to units of no size is valid at any
    // non-null address, and still carries the address and the length.
    units: [()],
}

impl<T: Pod> DeviceSlice<T> {
    /// # Safety
    /// For `'a`, the elements must be inside one live allocation of the library, and nothing may write them except
    /// through the result. Unless the caller has them exclusively, it must only read through the result.
    pub(crate) unsafe fn from_parts<'a>(address: usize, len: usize) -> &'a mut Self {
        let address = if address == 0 { align_of::<T>() } else { address };
        let units = ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut::<()>(address), len);
        // SAFETY: the layouts are the same, and a value of no size needs only a non-null address.
        unsafe { &mut *(units as *mut Self) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.units.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// The device address of the first element.
    pub fn as_ptr(&self) -> *const T {
        ptr::with_exposed_provenance(self.address())
    }

    /// A part, or `None` if the range is out of bounds.
    pub fn get(&self, range: impl RangeBounds<usize>) -> Option<&Self> {
        let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
        self.units.get(bounds).map(|_| &self[bounds])
    }

    /// A part, or `None` if the range is out of bounds.
    pub fn get_mut(&mut self, range: impl RangeBounds<usize>) -> Option<&mut Self> {
        let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
        self.units.get(bounds).is_some().then(|| &mut self[bounds])
    }

    /// The elements before `mid`, and the rest.
    pub fn split_at(&self, mid: usize) -> (&Self, &Self) {
        (&self[..mid], &self[mid..])
    }

    /// The elements before `mid`, and the rest.
    pub fn split_at_mut(&mut self, mid: usize) -> (&mut Self, &mut Self) {
        let (low, high) = self.split_at(mid);
        // SAFETY: the halves are disjoint parts of this exclusive borrow.
        unsafe { (Self::from_parts(low.address(), low.len()), Self::from_parts(high.address(), high.len())) }
    }

    /// Parts of `size` elements, of which the last may be shorter.
    pub fn chunks(&self, size: usize) -> impl ExactSizeIterator<Item = &Self> + DoubleEndedIterator {
        self.units.chunks(size).enumerate().map(move |(i, units)| &self[i * size..][..units.len()])
    }

    /// Parts of `size` elements, of which the last may be shorter.
    pub fn chunks_mut(&mut self, size: usize) -> impl ExactSizeIterator<Item = &mut Self> + DoubleEndedIterator {
        // SAFETY: the chunks are disjoint parts of this exclusive borrow, and each is made once.
        self.chunks(size).map(|chunk| unsafe { Self::from_parts(chunk.address(), chunk.len()) })
    }

    /// The same bits as another type of the same size.
    pub fn cast<U: Pod>(&self) -> &DeviceSlice<U> {
        const { assert!(size_of::<U>() == size_of::<T>() && align_of::<U>() <= align_of::<T>()) };
        // SAFETY: the same bytes, borrowed as long, and valid for any `Pod` type.
        unsafe { DeviceSlice::from_parts(self.address(), self.len()) }
    }

    /// The same bits as another type of the same size.
    pub fn cast_mut<U: Pod>(&mut self) -> &mut DeviceSlice<U> {
        // SAFETY: as in `cast`, from an exclusive borrow.
        unsafe { DeviceSlice::from_parts(self.cast::<U>().address(), self.len()) }
    }

    /// Overwrites the elements with as many from the host or any device.
    pub fn copy_from(&mut self, source: &(impl Source<Item = T> + ?Sized)) -> Result<()> {
        // SAFETY: both spans are borrowed for the call, and the library orders what outlasts it.
        check(unsafe { sys::zks_copy(HOME, self.raw(), source.span().0) })
    }

    /// Copies the elements over as many on the host or any device. Into ordinary host memory, it waits for them.
    pub fn copy_to(&self, destination: &mut (impl Destination<Item = T> + ?Sized)) -> Result<()> {
        // SAFETY: both spans are borrowed for the call, and the library orders what outlasts it.
        check(unsafe { sys::zks_copy(HOME, destination.span_mut().0, self.raw()) })
    }

    /// Waits for the work that writes the elements, and downloads them.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.len())?;
        self.copy_to(&mut elements).map(|()| elements)
    }

    /// Sets every byte to zero.
    pub fn fill_zero(&mut self) -> Result<()> {
        // SAFETY: an exclusive span of `Pod` elements.
        check(unsafe { sys::zks_fill(HOME, self.raw(), 0) })
    }

    /// How that stream's device gets at these elements.
    pub fn reach_from(&self, stream: &Stream) -> Result<Reach> {
        // SAFETY: a live handle and span, and a valid output.
        Ok(match output(|reach| unsafe { sys::zks_span_reach(stream.raw(), self.raw(), reach) })? {
            sys::ZKS_REACH_LOCAL => Reach::Local,
            sys::ZKS_REACH_PEER => Reach::Peer,
            sys::ZKS_REACH_BUS => Reach::Bus,
            sys::ZKS_REACH_MIGRATION => Reach::Migration,
            _ => Reach::None,
        })
    }

    /// These elements in that stream's device memory: borrowed if they are there already, and copied otherwise.
    pub fn make_available(&self, stream: &Stream) -> Result<Available<'_, T>> {
        match self.reach_from(stream)? {
            Reach::Local => Ok(Available::Borrowed(self)),
            _ => DeviceVec::from_slice(stream, self).map(Available::Copied),
        }
    }

    pub(crate) fn address(&self) -> usize {
        self.units.as_ptr().expose_provenance()
    }

    pub(crate) fn raw(&self) -> sys::zks_span {
        sys::zks_span {
            address: self.as_ptr().cast_mut().cast(),
            bytes: self.len() * size_of::<T>(),
            memory: sys::ZKS_MEMORY_LIBRARY,
        }
    }

    /// The address and length of a range. The slice of units does the bounds check.
    fn locate<R: RangeBounds<usize> + SliceIndex<[()], Output = [()]>>(&self, range: R) -> (usize, usize) {
        let start = range.start_bound().cloned();
        let len = self.units[range].len();
        let first = match start {
            Bound::Included(index) => index,
            Bound::Excluded(index) => index + 1,
            Bound::Unbounded => 0,
        };
        (self.address() + first * size_of::<T>(), len)
    }
}

impl<T: Pod, R: RangeBounds<usize> + SliceIndex<[()], Output = [()]>> Index<R> for DeviceSlice<T> {
    type Output = Self;

    fn index(&self, range: R) -> &Self {
        let (address, len) = self.locate(range);
        // SAFETY: a part of this borrow.
        unsafe { Self::from_parts(address, len) }
    }
}

impl<T: Pod, R: RangeBounds<usize> + SliceIndex<[()], Output = [()]>> IndexMut<R> for DeviceSlice<T> {
    fn index_mut(&mut self, range: R) -> &mut Self {
        let (address, len) = self.locate(range);
        // SAFETY: a part of this exclusive borrow.
        unsafe { Self::from_parts(address, len) }
    }
}

impl<T: Pod> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceSlice").field("address", &self.as_ptr()).field("len", &self.len()).finish()
    }
}
