//! Errors while the host has no memory left, which takes an allocator, and so a program, of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

use zkstreams::{CudaStreams, DeviceVec, ErrorKind};

thread_local! {
    static IS_FULL: Cell<bool> = const { Cell::new(false) };
}

struct Exhaustible;

// SAFETY: it is the system's allocator, but for refusing now and then.
unsafe impl GlobalAlloc for Exhaustible {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the system's.
        if IS_FULL.get() { ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: every block is the system's.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Exhaustible = Exhaustible;

#[test]
fn an_error_needs_no_memory() {
    let streams = CudaStreams::cpu(1).unwrap();
    let vec = DeviceVec::<u64>::zeroed(&streams[0], 8).unwrap();
    IS_FULL.set(true);
    let errors = [
        vec.to_vec().err(),
        DeviceVec::<u64>::zeroed(&streams[0], 1 << 50).err(),
        DeviceVec::<u64>::zeroed(&streams[0], usize::MAX).err(),
    ];
    IS_FULL.set(false);
    for error in errors.map(Option::unwrap) {
        assert!(error.kind() == ErrorKind::OutOfMemory && error.to_string().contains("out of memory"), "{error}");
    }
}
