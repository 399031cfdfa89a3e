//! How much device memory some calls will need.

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{CudaStreams, Result, Stream, StreamSet};

/// Gives `calls` a stand-in for each stream, on which nothing is allocated or computed, and returns for each stream the
/// most bytes that the calls would add on its device. Streams on one device get the same figure.
///
/// Only work on the stand-ins, and on what was made on them, is rehearsed, from whichever thread. It checks its arguments
/// as usual and may name real vectors and bases, but it writes nothing, so its results are meaningless. Every other call
/// is real, inside `calls` too; that includes those on a real [`Sharded`](crate::Sharded), which has its own streams.
/// Dropping, pinning and settings take real effect.
///
/// ```
/// use zkstreams::{CudaStreams, DeviceVec, Ntt, bn254, rehearse};
///
/// let needed = rehearse(&CudaStreams::auto()?, |streams| {
///     let mut poly = DeviceVec::<bn254::Fr>::zeroed(&streams[0], 1 << 28)?;
///     Ntt::new(28)?.forward(streams, &mut poly)
/// })?;
/// assert!(needed[0] > 32 << 28);
/// # Ok::<(), zkstreams::Error>(())
/// ```
///
/// # Errors
/// Those of `calls`. [`Stream::launch`] on a stand-in is `Unsupported`. It is an `InvalidArgument` to mix stand-ins and
/// real streams in one set, to give a real call a vector that was made on a stand-in, and to use either afterwards.
pub fn rehearse<T>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    calls: impl FnOnce(&StreamSet) -> Result<T>,
) -> Result<Vec<usize>> {
    let streams = streams.as_ref();
    let mut rehearsal = Owned(sys::zks_rehearsal::default());
    let stand_ins = CudaStreams::created(streams.len(), |handles| {
        // SAFETY: a list of live handles, room for as many more, and a valid output.
        check(unsafe { sys::zks_rehearsal_create(streams.raw(), handles, &mut rehearsal.0) })
    })?;
    calls(&stand_ins)?;
    // SAFETY: live handles and a valid output.
    let peak = |stream: &Stream| output(|bytes| unsafe { sys::zks_rehearsal_peak(rehearsal.0, stream.raw(), bytes) });
    streams.iter().map(peak).collect()
}

impl Stream {
    /// Whether work on it is only [rehearsed](rehearse), so that preparing its inputs would be a waste.
    pub fn is_rehearsed(&self) -> bool {
        // SAFETY: a live handle and a valid output.
        output(|rehearsed| unsafe { sys::zks_stream_is_rehearsed(self.raw(), rehearsed) }) == Ok(1)
    }
}
