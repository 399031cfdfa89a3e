//! Makes room for an extension in the vector that holds its input.

use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::P3Field;

/// Pads with zeros. Faulting in a large result page by page takes longer than computing it, so this keeps the pages that
/// the vector has, and touches the new ones as huge pages on every core.
pub fn grow<F: P3Field>(values: &mut Vec<F>, len: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    const BYTES_PER_THREAD: usize = 16 << 20;
    let added = len - values.len();
    values.reserve_exact(added);
    let fresh = &mut values.spare_capacity_mut()[..added];
    let cores = zkstreams::host_threads().unwrap_or(1);
    let threads = cores.min(size_of_val(fresh) / BYTES_PER_THREAD);
    if threads < 2 {
        return values.resize(len, F::ZERO);
    }
    let page_offset = fresh.as_ptr().cast::<u8>().align_offset(HUGE_PAGE);
    let advised = (size_of_val(fresh) - page_offset) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: advice about whole pages inside the vector, which changes none of their contents.
    unsafe { libc::madvise(fresh.as_mut_ptr().byte_add(page_offset).cast(), advised, libc::MADV_HUGEPAGE) };
    fill_with_zeros(fresh, threads);
    // SAFETY: the capacity is there, and every added element has been written.
    unsafe { values.set_len(len) };
}

/// Uses up to that many threads. This one takes the parts of those that cannot start.
fn fill_with_zeros<F: P3Field>(values: &mut [MaybeUninit<F>], threads: usize) {
    let parts = Mutex::new(values.chunks_mut(values.len().div_ceil(threads)));
    let next_part = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    let fill_parts = || {
        while let Some(part) = next_part() {
            part.fill(MaybeUninit::new(F::ZERO));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            if thread::Builder::new().spawn_scoped(scope, fill_parts).is_err() {
                break;
            }
        }
        fill_parts();
    });
}
