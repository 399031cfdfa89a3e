//! The deprecated form of a rehearsal, which is a mode of the thread.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::{Result, StreamSet};

/// Tells one call of [`dry_run`] from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DryRunId(u64);

thread_local! {
    static CURRENT: Cell<Option<DryRunId>> = const { Cell::new(None) };
}

impl DryRunId {
    pub(crate) fn current() -> Option<Self> {
        CURRENT.get()
    }

    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Whether this thread is inside [`dry_run`].
#[deprecated(note = "use `rehearse` and `Stream::is_rehearsed`")]
pub fn in_dry_run() -> bool {
    is_active()
}

/// It may also have been begun through the C ABI.
pub(crate) fn is_active() -> bool {
    // SAFETY: a valid output.
    output(|active| unsafe { sys::zks_dry_run_is_active(active) }) == Ok(1)
}

/// Runs `calls` without allocating or computing, and gives for each stream the most bytes that they would add on its
/// device. Streams on one device get the same figure.
///
/// Inside, this thread's calls check their arguments as usual but write nothing, so their results are meaningless.
/// Vectors and bases made inside take no memory, and using them afterwards is an error. Dropping, pinning and
/// settings take real effect. [`Stream::launch`](crate::Stream::launch), allocating from a real segment and waiting for a
/// real pending MSM are `Unsupported`.
///
/// A dry run is a mode of the thread, so `calls` must keep away from thread pools. Calls that it hands to other threads
/// are real, and other jobs that this thread runs while it waits for them are not.
#[deprecated(note = "it also catches the jobs that a thread pool runs on this thread, which then give wrong results; \
                     use `rehearse`")]
pub fn dry_run<T>(streams: &(impl AsRef<StreamSet> + ?Sized), calls: impl FnOnce() -> Result<T>) -> Result<Vec<usize>> {
    let streams = streams.as_ref();
    let mut peaks = vec![0; streams.len()];
    // SAFETY: takes no argument.
    check(unsafe { sys::zks_dry_run_begin() })?;
    CURRENT.set(Some(DryRunId::fresh()));
    // The panic goes on below, once the dry run has ended.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| calls().map(drop)));
    CURRENT.set(None);
    // SAFETY: there is one output for each stream.
    let ended = check(unsafe { sys::zks_dry_run_end(streams.raw(), peaks.as_mut_ptr()) });
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)).and(ended).map(|()| peaks)
}
