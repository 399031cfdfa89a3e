//! The statuses and messages of the C ABI as typed errors.

use std::borrow::Cow;
use std::ffi::CStr;
use std::fmt::{self, Write};

use zkstreams_sys as sys;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. After any kind but the last three, the library is usable and inputs are as they were, even those
/// of a call that works in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value that the call does not accept.
    InvalidArgument,
    /// Lengths that should agree do not. Nothing is ever truncated.
    LengthMismatch,
    /// Memory is on a device where the call has no stream.
    WrongDevice,
    /// There is no device with that ordinal.
    UnknownDevice,
    /// The device, the host or a limit has no room.
    OutOfMemory,
    /// A point is unreduced, off its curve or outside the subgroup.
    InvalidPoint {
        /// Of the first such point.
        index: usize,
    },
    /// Bytes hold a number that is not below the field's prime.
    InvalidElement {
        /// Of the first such element.
        index: usize,
    },
    /// This build, driver or device cannot do it.
    Unsupported,
    /// The driver refused a call. What the call was to write is unspecified; later calls may work.
    DeviceFailure,
    /// A device is lost, or this is a forked child. Only a new process helps.
    MustRestart,
    /// A bug in the library.
    Internal,
}

/// A kind, and a message that names the argument and the values involved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

impl Error {
    /// For crates that build on this one and report errors the same way.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: Cow::Owned(message.into()) }
    }

    /// With a fixed message if the host has no room for this one, where `format!` would abort.
    fn formatted(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        struct Fallible(String);

        impl Write for Fallible {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.try_reserve(text.len()).map_err(|_| fmt::Error)?;
                self.0.write_str(text)
            }
        }

        let mut text = Fallible(String::new());
        let message = match text.write_fmt(message) {
            Ok(()) => Cow::Owned(text.0),
            Err(fmt::Error) => Cow::Borrowed("the host is out of memory, and has none for this error's message"),
        };
        Self { kind, message }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// The error of a call that took a value, with that value. `?` keeps only the error.
#[derive(thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Refused<V> {
    /// Why.
    pub error: Error,
    /// As it was.
    pub value: V,
}

/// Leaves out the value, which may be large or secret.
impl<V> fmt::Debug for Refused<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refused").field("error", &self.error).finish_non_exhaustive()
    }
}

impl<V> From<Refused<V>> for Error {
    fn from(refused: Refused<V>) -> Self {
        refused.error
    }
}

/// Must directly follow the call, on the same thread.
pub(crate) fn check(status: sys::zks_status) -> Result<()> {
    let kind = match status {
        sys::ZKS_OK => return Ok(()),
        sys::ZKS_INVALID_ARGUMENT => ErrorKind::InvalidArgument,
        sys::ZKS_LENGTH_MISMATCH => ErrorKind::LengthMismatch,
        sys::ZKS_WRONG_DEVICE => ErrorKind::WrongDevice,
        sys::ZKS_UNKNOWN_DEVICE => ErrorKind::UnknownDevice,
        sys::ZKS_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        // SAFETY: reads a thread-local value.
        sys::ZKS_INVALID_POINT => ErrorKind::InvalidPoint { index: unsafe { sys::zks_last_error_index() } },
        // SAFETY: reads a thread-local value.
        sys::ZKS_INVALID_ELEMENT => ErrorKind::InvalidElement { index: unsafe { sys::zks_last_error_index() } },
        sys::ZKS_UNSUPPORTED => ErrorKind::Unsupported,
        sys::ZKS_DEVICE_FAILURE => ErrorKind::DeviceFailure,
        sys::ZKS_MUST_RESTART => ErrorKind::MustRestart,
        _ => ErrorKind::Internal,
    };
    // SAFETY: the message is a terminated, thread-local string that lasts until this thread's next failure.
    let message = unsafe { CStr::from_ptr(sys::zks_last_error()) };
    // A message that was cut to fit may end inside a character.
    let whole_characters = message.to_bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid());
    Err(Error::formatted(kind, format_args!("{whole_characters}")))
}

/// Makes a call that has one output parameter.
pub(crate) fn output<T: Default>(call: impl FnOnce(&mut T) -> sys::zks_status) -> Result<T> {
    let mut value = T::default();
    check(call(&mut value)).map(|()| value)
}

/// The bytes of `len` values of `T`.
pub(crate) fn bytes_of<T>(len: usize) -> Result<usize> {
    const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 256, "elements need a size, and an alignment up to 256") };
    let overflow = || {
        Error::formatted(ErrorKind::OutOfMemory, format_args!("{len} elements of {} bytes overflow", size_of::<T>()))
    };
    len.checked_mul(size_of::<T>()).ok_or_else(overflow)
}

/// A zeroed vector, or an error where `vec!` would abort.
pub(crate) fn zeroed_vec<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::formatted(ErrorKind::OutOfMemory, format_args!("the host has no room for {len} elements")))
}
