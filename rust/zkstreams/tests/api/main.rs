//! The public API as a user calls it, on every backend. The algorithms' corner cases are in the C++ tests.

mod bytes;
mod conformance;
mod expressions;
mod futures;
mod large;
mod memory;
mod msm;
mod ntt;
mod pasta;
mod points;
mod polynomial;
mod rehearsals;
mod sharded;
mod soak;
mod streams;

use zkstreams::{ErrorKind, Result};

/// Panics unless the call failed with this kind and a message that has all the parts.
#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = result.expect_err("the call should fail");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "\"{error}\" lacks one of {parts:?}");
}
