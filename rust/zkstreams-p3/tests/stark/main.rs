//! Hashes, trees, openings and whole proofs against Plonky3's own.

mod airs;
mod configs;
mod openings;
mod proofs;
mod refusals;
mod trees;
