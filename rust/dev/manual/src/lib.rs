//! The pages of the manual, whose Rust examples run as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../../README.md")]
#[doc = include_str!("../../../../docs/streams-and-memory.md")]
#[doc = include_str!("../../../../docs/several-gpus.md")]
#[doc = include_str!("../../../../docs/types.md")]
#[doc = include_str!("../../../../docs/encodings.md")]
#[doc = include_str!("../../../../docs/msm.md")]
#[doc = include_str!("../../../../docs/ntt.md")]
#[doc = include_str!("../../../../docs/polynomials.md")]
#[doc = include_str!("../../../../docs/expressions.md")]
#[doc = include_str!("../../../../docs/groth16.md")]
#[doc = include_str!("../../../../docs/kzg.md")]
#[doc = include_str!("../../../../docs/starks.md")]
#[doc = include_str!("../../../../docs/adapters.md")]
#[doc = include_str!("../../../../docs/own-kernels.md")]
#[doc = include_str!("../../../../docs/limits.md")]
struct Pages;
