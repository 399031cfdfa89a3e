//! Raw bindings to `zkstreams.h`, which documents them. Use the `zkstreams` crate instead where you can.
#![allow(missing_docs, non_camel_case_types, non_upper_case_globals, clippy::undocumented_unsafe_blocks)]

include!("bindings.rs");
