//! Whole proofs of `p3-uni-stark`, and the commitments and openings that they are made of.

mod challenger;
mod config;
mod constants;
mod constraints;
mod fri;
mod pcs;
mod prover;
mod trace;
mod trial;

pub use config::{Cap, Config, FriMmcs, OpeningProof};
pub use constants::{Poseidon2Constants, Poseidon2Field};
pub use pcs::{ResidentPcs, Round};
pub use prover::{Phase, Prover};
pub use trace::Trace;
