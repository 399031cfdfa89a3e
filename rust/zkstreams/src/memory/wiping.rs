//! Clearing secrets from memory.

use zkstreams_sys as sys;

use crate::Result;
use crate::error::check;

/// What happens to memory when the library is done with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wiping {
    /// It keeps its contents until it is used again.
    #[default]
    Off,
    /// Vectors of every kind, scratch and staging are zeroed. Memory that came from the caller never is.
    OnRelease,
}

/// Sets wiping for the whole process. Do it before secrets are uploaded.
pub fn set_wiping(wiping: Wiping) -> Result<()> {
    let raw = if wiping == Wiping::OnRelease { sys::ZKS_WIPING_ON_RELEASE } else { sys::ZKS_WIPING_OFF };
    // SAFETY: takes only a number.
    check(unsafe { sys::zks_set_wiping(raw) })
}
