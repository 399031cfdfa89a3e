//! Points in a stream's work.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::pending::Wakeup;
use crate::{Result, Stream};

/// Completes when the work before it on its stream has. It is a future, for any executor.
///
/// ```
/// # use zkstreams::{CudaStreams, DeviceVec};
/// # let streams = CudaStreams::auto()?;
/// let start = streams[0].record()?;
/// let data = DeviceVec::<u64>::zeroed(&streams[0], 1 << 20)?;
/// let end = streams[0].record()?;
/// println!("clearing took {:?}", end.duration_since(&start)?);
/// assert!(end.is_done()?);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct Event {
    handle: Owned<sys::zks_event>,
    wakeup: Wakeup,
}

impl Event {
    /// Answers without blocking.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: a live handle and a valid output.
        output(|done| unsafe { sys::zks_event_is_done(self.handle.0, done) }).map(|done| done != 0)
    }

    /// Blocks until it is done.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: a live handle.
        check(unsafe { sys::zks_event_synchronize(self.handle.0) })
    }

    /// Waits for both events, which must be of one device, and gives the time between them: zero if `start` is later.
    pub fn duration_since(&self, start: &Event) -> Result<Duration> {
        // SAFETY: live handles and a valid output.
        let ms: f32 = output(|ms| unsafe { sys::zks_event_elapsed_ms(start.handle.0, self.handle.0, ms) })?;
        Ok(Duration::try_from_secs_f64(f64::from(ms) / 1e3).unwrap_or_default())
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        // SAFETY: a live handle, and a callback that fits its context.
        let notify = |callback, context| unsafe { sys::zks_event_notify(self.handle.0, callback, context) };
        self.wakeup.poll(task, || self.is_done(), notify)
    }
}

impl Stream {
    /// An event behind the work so far.
    pub fn record(&self) -> Result<Event> {
        // SAFETY: a live handle and a valid output.
        output(|raw| unsafe { sys::zks_event_record(self.raw(), raw) })
            .map(|raw| Event { handle: Owned(raw), wakeup: Wakeup::default() })
    }

    /// Makes later work run after the event, without blocking the host.
    pub fn wait_for_event(&self, event: &Event) -> Result<()> {
        // SAFETY: live handles.
        check(unsafe { sys::zks_stream_wait_event(self.raw(), event.handle.0) })
    }
}
