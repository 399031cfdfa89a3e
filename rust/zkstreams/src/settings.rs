//! Settings of the whole process.

use zkstreams_sys as sys;

use crate::Result;
use crate::error::{check, output};

/// The size of the library's one pool of host threads: the process's cores, within its container's quota and the cap.
///
/// # Errors
/// `InvalidArgument` if the environment variable `ZKSTREAMS_THREADS` is no number.
pub fn host_threads() -> Result<usize> {
    // SAFETY: a valid output.
    output(|count| unsafe { sys::zks_host_threads(count) })
}

/// Caps the pool of host threads. Zero goes back to the cap in `ZKSTREAMS_THREADS`, or to none.
pub fn cap_host_threads(most: usize) -> Result<()> {
    // SAFETY: takes no pointer.
    check(unsafe { sys::zks_cap_host_threads(most) })
}

/// Whether GPUs exchange data directly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PeerUse {
    /// As the environment variable `ZKSTREAMS_PEERS` says: `on`, which is also the default, or `off`.
    #[default]
    Default,
    /// Each pair does once a test pattern has crossed intact. Otherwise its data goes through the host.
    On,
    /// Everything goes through the host.
    Off,
}

/// Sets whether GPUs exchange data directly, for the calls that start afterwards.
pub fn set_peer_use(peers: PeerUse) -> Result<()> {
    let raw = match peers {
        PeerUse::Default => sys::ZKS_PEERS_DEFAULT,
        PeerUse::On => sys::ZKS_PEERS_ON,
        PeerUse::Off => sys::ZKS_PEERS_OFF,
    };
    // SAFETY: takes no pointer.
    check(unsafe { sys::zks_set_peer_use(raw) })
}
