//! Arguments that may be on the host or on a device.

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::sealed::Sealed;
use crate::{Available, DeviceSlice, DeviceVec, ManagedVec, PinnedVec};

/// A span of the C ABI, in a type that other crates cannot name.
pub struct RawSpan(pub(crate) sys::zks_span);

pub(crate) fn raw_spans(parts: &[sys::zks_span]) -> sys::zks_spans {
    sys::zks_spans { parts: parts.as_ptr(), count: parts.len() }
}

/// Elements that a call can read: a slice, array or `Vec`, or any of this crate's vectors and slices.
pub trait Source: Sealed {
    /// The element type.
    type Item: Pod;

    #[doc(hidden)]
    fn span(&self) -> RawSpan;

    /// The number of elements.
    fn element_count(&self) -> usize {
        self.span().0.bytes.checked_div(size_of::<Self::Item>()).unwrap_or(0)
    }
}

/// Elements that a call can write.
pub trait Destination: Source {
    #[doc(hidden)]
    fn span_mut(&mut self) -> RawSpan;
}

impl<T> Sealed for [T] {}

impl<T: Pod> Source for [T] {
    type Item = T;

    fn span(&self) -> RawSpan {
        RawSpan(sys::zks_span {
            address: self.as_ptr().cast_mut().cast(),
            bytes: size_of_val(self),
            memory: sys::ZKS_MEMORY_HOST,
        })
    }
}

impl<T: Pod> Destination for [T] {
    fn span_mut(&mut self) -> RawSpan {
        RawSpan(sys::zks_span {
            bytes: size_of_val(self),
            address: self.as_mut_ptr().cast(),
            memory: sys::ZKS_MEMORY_HOST,
        })
    }
}

impl<T> Sealed for DeviceSlice<T> {}

impl<T: Pod> Source for DeviceSlice<T> {
    type Item = T;

    fn span(&self) -> RawSpan {
        RawSpan(self.raw())
    }
}

impl<T: Pod> Destination for DeviceSlice<T> {
    fn span_mut(&mut self) -> RawSpan {
        RawSpan(self.raw())
    }
}

impl<S: Sealed + ?Sized> Sealed for &S {}

impl<S: Source + ?Sized> Source for &S {
    type Item = S::Item;

    fn span(&self) -> RawSpan {
        (**self).span()
    }
}

impl<S: Sealed + ?Sized> Sealed for &mut S {}

impl<S: Source + ?Sized> Source for &mut S {
    type Item = S::Item;

    fn span(&self) -> RawSpan {
        (**self).span()
    }
}

impl<S: Destination + ?Sized> Destination for &mut S {
    fn span_mut(&mut self) -> RawSpan {
        (**self).span_mut()
    }
}

/// A generic bound does not coerce, so each owner is an operand through its whole slice.
macro_rules! through_slice {
    (read [$($generics:tt)*] $owner:ty) => {
        impl<$($generics)*> Sealed for $owner {}

        impl<$($generics)*> Source for $owner {
            type Item = T;

            fn span(&self) -> RawSpan {
                self[..].span()
            }
        }
    };
    ([$($generics:tt)*] $owner:ty) => {
        through_slice!(read [$($generics)*] $owner);

        impl<$($generics)*> Destination for $owner {
            fn span_mut(&mut self) -> RawSpan {
                self[..].span_mut()
            }
        }
    };
}

through_slice!([T: Pod, const N: usize] [T; N]);
through_slice!([T: Pod] Vec<T>);
through_slice!([T: Pod] Box<[T]>);
through_slice!([T: Pod] DeviceVec<T>);
through_slice!([T: Pod] PinnedVec<T>);
through_slice!([T: Pod] ManagedVec<T>);
through_slice!(read [T: Pod] Available<'_, T>);
