//! Groth16 proofs from the files of circom and snarkjs, on BN254 and BLS12-381.
//!
//! ```no_run
//! use std::fs;
//!
//! use zkstreams_circom::{CudaStreams, Prover, Witness, Zkey};
//!
//! let prover = Prover::load(&CudaStreams::auto()?, &Zkey::parse(&fs::read("circuit.zkey")?)?)?; // once
//! let proof = prover.prove(&Witness::parse(&fs::read("witness.wtns")?)?)?;
//! fs::write("proof.json", proof.proof_json())?;
//! fs::write("public.json", proof.public_json())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Both readers borrow their bytes, so the points of a mapped file go straight to the devices.

mod curve;
mod error;
mod proof;
mod prover;
mod sections;
mod witness;
mod zkey;

pub use curve::Curve;
pub use error::{Error, Result};
pub use proof::Proof;
pub use prover::Prover;
pub use witness::Witness;
pub use zkey::Zkey;
pub use zkstreams::groth16::{KeyOptions, Trust};
pub use zkstreams::{self, CudaStreams};
