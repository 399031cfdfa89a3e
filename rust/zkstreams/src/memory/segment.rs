//! Blocks of device memory that the caller cuts up, and that may come from another library.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{bytes_of, check, output};
use crate::handle::Owned;
use crate::{CudaStreams, DeviceSlice, Error, ErrorKind, Result, StreamSet};

/// One member's memory in a [`Segment`].
#[derive(Debug)]
#[repr(transparent)]
pub struct SegmentPart(sys::zks_segment_part);

// SAFETY: the pointer is a device address that the host never follows.
unsafe impl Send for SegmentPart {}
// SAFETY: as above.
unsafe impl Sync for SegmentPart {}

impl SegmentPart {
    /// Memory that the segment allocates, zeroes and frees.
    pub fn allocated(bytes: usize) -> Self {
        Self(sys::zks_segment_part { bytes, adopted: ptr::null_mut() })
    }

    /// Another library's memory, which the segment never frees or wipes.
    ///
    /// # Safety
    /// The bytes must be initialised memory of the member's device, with any pending writes enqueued on the member's
    /// stream. They must stay valid, and unused by anything else, until the segment has been dropped.
    pub unsafe fn adopted(address: *mut c_void, bytes: usize) -> Self {
        Self(sys::zks_segment_part { bytes, adopted: address })
    }
}

/// A place in a [`Segment`] that means the same on every member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalPointer {
    /// The index of the stream in the set.
    pub member: usize,
    /// In bytes from the start of that member's memory.
    pub offset: usize,
}

/// One block of memory on each member of a stream set. Slices borrow it, and dropping it waits for their work.
///
/// ```
/// # use zkstreams::{CudaStreams, GlobalPointer, Segment, SegmentPart};
/// let streams = CudaStreams::cpu(2)?;
/// let segment = Segment::new(&streams, [SegmentPart::allocated(1024), SegmentPart::allocated(1024)])?;
/// let header = segment.allocate::<u8>(1, 3, 1)?;
/// let body = segment.allocate::<u64>(1, 16, 64)?;
/// header.copy_from(b"zks")?;
/// assert_eq!(segment.global_pointer(body)?, GlobalPointer { member: 1, offset: 64 });
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct Segment(Owned<sys::zks_segment>, CudaStreams);

impl Segment {
    /// Takes one part for each stream, and succeeds for all or for none.
    pub fn new(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        parts: impl IntoIterator<Item = SegmentPart>,
    ) -> Result<Self> {
        let streams = streams.as_ref();
        let parts: Vec<_> = parts.into_iter().collect();
        if parts.len() != streams.len() {
            let message = format!("parts has length {} but streams has length {}", parts.len(), streams.len());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let owned_streams = streams.try_clone()?;
        // SAFETY: there is one part for each stream, and whoever made an adopted one vouched for it.
        output(|raw| unsafe { sys::zks_segment_create(streams.raw(), parts.as_ptr().cast(), raw) })
            .map(|raw| Self(Owned(raw), owned_streams))
    }

    /// One stream for each member.
    pub fn streams(&self) -> &StreamSet {
        &self.1
    }

    /// As many whole elements as a member's memory holds, with the data that it was adopted with. It is an error after
    /// the first allocation from that member.
    pub fn contents<T: Pod>(&mut self, member: usize) -> Result<&mut DeviceSlice<T>> {
        // SAFETY: a live handle and a valid output.
        let span = output(|span| unsafe { sys::zks_segment_contents(self.0.0, member, span) })?;
        let address = aligned::<T>(span.address)?;
        // SAFETY: the whole segment is borrowed exclusively.
        Ok(unsafe { DeviceSlice::from_parts(address, span.bytes / bytes_of::<T>(1)?) })
    }

    /// `len` zeroed elements from a member's memory, aligned to at least `alignment` bytes.
    #[expect(clippy::mut_from_ref, reason = "each call returns memory that no other has")]
    pub fn allocate<T: Pod>(&self, member: usize, len: usize, alignment: usize) -> Result<&mut DeviceSlice<T>> {
        let bytes = bytes_of::<T>(len)?;
        // Kernels load elements in units of up to 16 bytes.
        let least = align_of::<T>().max(1 << size_of::<T>().trailing_zeros().min(4));
        let alignment = if alignment.is_power_of_two() { alignment.max(least) } else { alignment };
        // SAFETY: a live handle and a valid output.
        let address =
            output(|address| unsafe { sys::zks_segment_allocate(self.0.0, member, bytes, alignment, address) })?;
        // SAFETY: the library hands out each byte once, and it lives as long as the segment.
        Ok(unsafe { DeviceSlice::from_parts(address.expose_provenance(), len) })
    }

    /// Where a slice of this segment starts.
    pub fn global_pointer<T: Pod>(&self, slice: &DeviceSlice<T>) -> Result<GlobalPointer> {
        let (mut member, mut offset) = (0, 0);
        // SAFETY: a live handle and valid outputs; the address is only compared.
        check(unsafe { sys::zks_segment_locate(self.0.0, slice.as_ptr().cast(), &mut member, &mut offset) })?;
        Ok(GlobalPointer { member, offset })
    }

    /// The ordinal of the device that a global pointer is on.
    pub fn ordinal_of(&self, pointer: GlobalPointer) -> Result<i32> {
        self.resolve(pointer, 0).map(|(_, ordinal)| ordinal)
    }

    /// The `len` elements at a global pointer. Bounds and alignment are checked.
    ///
    /// # Safety
    /// While the result is in use, no other slice of those bytes may be, unless both are only read.
    #[expect(clippy::mut_from_ref, reason = "the caller rules out aliasing")]
    pub unsafe fn slice_at<T: Pod>(&self, pointer: GlobalPointer, len: usize) -> Result<&mut DeviceSlice<T>> {
        let address = aligned::<T>(self.resolve(pointer, bytes_of::<T>(len)?)?.0)?;
        // SAFETY: the range is inside the segment, and the caller vouches for the rest.
        Ok(unsafe { DeviceSlice::from_parts(address, len) })
    }

    fn resolve(&self, pointer: GlobalPointer, bytes: usize) -> Result<(*mut c_void, i32)> {
        let (mut address, mut ordinal) = (ptr::null_mut(), 0);
        // SAFETY: a live handle and valid outputs.
        check(unsafe {
            sys::zks_segment_resolve(self.0.0, pointer.member, pointer.offset, bytes, &mut address, &mut ordinal)
        })?;
        Ok((address, ordinal))
    }
}

fn aligned<T>(address: *mut c_void) -> Result<usize> {
    if address.cast::<T>().is_aligned() {
        return Ok(address.expose_provenance());
    }
    Err(Error::new(ErrorKind::InvalidArgument, format!("{address:?} is not aligned to {} bytes", align_of::<T>())))
}
