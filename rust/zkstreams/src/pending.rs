//! Results that devices are still working on, and how a future learns that they are there.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{check, output, zeroed_vec};
use crate::handle::Owned;
use crate::{DeviceSlice, DeviceVec, Result};

/// Wakes the task that last polled a future, from the library's callback.
#[derive(Debug, Default)]
pub(crate) struct Wakeup(OnceLock<Arc<Mutex<Waker>>>);

impl Wakeup {
    /// `notify` asks the library for one call of a callback with a context. That happens at the first poll that finds
    /// the work unfinished.
    pub(crate) fn poll(
        &self,
        task: &Context<'_>,
        is_done: impl FnOnce() -> Result<bool>,
        notify: impl FnOnce(sys::zks_callback, *mut c_void) -> sys::zks_status,
    ) -> Poll<Result<()>> {
        // Before the question, so that a callback in between wakes this task and not an earlier one.
        let known =
            self.0.get().map(|waker| waker.lock().unwrap_or_else(PoisonError::into_inner).clone_from(task.waker()));
        if is_done()? {
            return Poll::Ready(Ok(()));
        }
        if known.is_none() {
            let waker = Arc::new(Mutex::new(task.waker().clone()));
            let context = Arc::into_raw(Arc::clone(&waker));
            if let Err(error) = check(notify(Some(wake), context.cast_mut().cast())) {
                // SAFETY: the library has refused, so the callback will not take this count.
                drop(unsafe { Arc::from_raw(context) });
                return Poll::Ready(Err(error));
            }
            self.0.get_or_init(|| waker);
        }
        Poll::Pending
    }
}

/// # Safety
/// `context` must be a count of an `Arc<Mutex<Waker>>`, which this takes.
unsafe extern "C" fn wake(context: *mut c_void) {
    // SAFETY: see above; the library calls this once for each context.
    let shared = unsafe { Arc::from_raw(context.cast::<Mutex<Waker>>()) };
    // Outside the lock, since an executor may poll from within `wake`.
    let waker = shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
    waker.wake();
}

/// Values on their way from the devices: [`wait`](Self::wait) for them, or `.await` them on any executor. It borrows
/// nothing, so it may be dropped at any time.
#[derive(Debug)]
#[must_use]
pub struct PendingVec<T> {
    handle: Owned<sys::zks_pending>,
    len: usize,
    wakeup: Wakeup,
    value: PhantomData<fn() -> T>,
}

impl<T: Pod> PendingVec<T> {
    pub(crate) fn new(handle: sys::zks_pending, len: usize) -> Self {
        Self { handle: Owned(handle), len, wakeup: Wakeup::default(), value: PhantomData }
    }

    /// Whether the devices have finished. It does not block.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: a live handle and a valid output.
        output(|done| unsafe { sys::zks_pending_is_done(self.handle.0, done) }).map(|done| done != 0)
    }

    /// Blocks until the values are there.
    pub fn wait(self) -> Result<Vec<T>> {
        self.fetch()
    }

    pub(crate) fn poll_values(&self, task: &Context<'_>) -> Poll<Result<Vec<T>>> {
        // SAFETY: a live handle, and a callback that fits its context.
        let notify = |callback, context| unsafe { sys::zks_pending_notify(self.handle.0, callback, context) };
        self.wakeup.poll(task, || self.is_done(), notify).map(|done| done.and_then(|()| self.fetch()))
    }

    fn fetch(&self) -> Result<Vec<T>> {
        let mut values: Vec<T> = zeroed_vec(self.len)?;
        let size = size_of_val(&values[..]);
        // SAFETY: a live handle and an output of the size given.
        check(unsafe { sys::zks_pending_wait(self.handle.0, values.as_mut_ptr().cast(), size) }).map(|()| values)
    }
}

impl<T: Pod> Future for PendingVec<T> {
    type Output = Result<Vec<T>>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        self.poll_values(task)
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// As [`to_vec`](Self::to_vec) without waiting, for small results. It takes a copy on the device, so the elements may
    /// then change. The thread that takes the result does the download.
    pub fn start_to_vec(&self) -> Result<PendingVec<T>> {
        // SAFETY: the span is borrowed for the call, and the library orders what outlasts it.
        output(|handle| unsafe { sys::zks_download_start(self.raw(), handle) })
            .map(|handle| PendingVec::new(handle, self.len()))
    }
}

/// One element that a device is computing: use it [there](Self::on_device), [`wait`](Self::wait) for it, or `.await` it
/// on any executor.
#[derive(Debug)]
pub struct PendingElement<T: Pod> {
    on_device: DeviceVec<T>,
    for_host: PendingVec<T>,
}

impl<T: Pod> PendingElement<T> {
    pub(crate) fn new(on_device: DeviceVec<T>) -> Result<Self> {
        Ok(Self { for_host: on_device.start_to_vec()?, on_device })
    }

    /// The element as a slice of length one. Calls that read it wait for it on the devices.
    pub fn on_device(&self) -> &DeviceSlice<T> {
        &self.on_device
    }

    /// Whether the devices have finished. It does not block.
    pub fn is_done(&self) -> Result<bool> {
        self.for_host.is_done()
    }

    /// Blocks until the element is there.
    pub fn wait(self) -> Result<T> {
        self.for_host.wait().map(|values| values[0])
    }
}

impl<T: Pod> Future for PendingElement<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        self.for_host.poll_values(task).map_ok(|values| values[0])
    }
}
