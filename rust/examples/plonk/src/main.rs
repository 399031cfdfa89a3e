//! A small PLONK-style argument on BN254: a gate, a permutation of the wires by a grand product, and a batched KZG opening.
//! `prover.rs` shows how expressions, scans, transforms, openings and MSMs fit together.
//!
//! It is an example, not a proof system: it has no public inputs, hides nothing of the witness, and makes up its own setup.

mod circuit;
mod constraints;
mod protocol;
mod prover;
#[cfg(test)]
mod tests;
mod verifier;

use std::error::Error;
use std::time::Instant;

use ark_bn254::Fr;
use ark_ff::UniformRand;
use zkstreams::{CudaStreams, Sharded, StreamSet, bn254};
use zkstreams_ark::native_elements;

use crate::circuit::{WIRES, Witness};
use crate::prover::Prover;

fn upload(streams: &StreamSet, [a, b, c]: &Witness) -> zkstreams::Result<[Sharded<bn254::Fr>; WIRES]> {
    let scatter = |wire: &[Fr]| streams.scatter(native_elements(wire));
    Ok([scatter(a)?, scatter(b)?, scatter(c)?])
}

fn main() -> Result<(), Box<dyn Error>> {
    let gpus = zkstreams::gpu_count()?;
    // A sharded transform takes a power of two of shards.
    let streams = if gpus > 0 { CudaStreams::on(0..1 << gpus.ilog2())? } else { CudaStreams::cpu(2)? };
    let log_rows = match std::env::args().nth(1) {
        Some(given) => given
            .parse()
            .ok()
            .filter(|log| (6..=26).contains(log))
            .ok_or("usage: zkstreams-plonk [LOG_ROWS, 6 to 26]")?,
        None if gpus > 0 => 20,
        None => 12,
    };
    println!("Devices: {streams}");

    let mut rng = ark_std::test_rng();
    let (circuit, witness) = circuit::sequence(log_rows, [Fr::rand(&mut rng), Fr::rand(&mut rng)]);
    let prover = Prover::new(&streams, &circuit, Fr::rand(&mut rng))?;
    let witness = upload(&streams, &witness)?;
    streams.synchronize()?;

    let start = Instant::now();
    let proof = prover.prove(witness)?;
    println!("Proved 2^{log_rows} rows in {:.1} ms.", start.elapsed().as_secs_f64() * 1e3);
    verifier::verify(prover.key(), &proof).map_err(|rejection| format!("the proof was rejected: {rejection:?}"))?;
    println!("The verifier on arkworks accepts the proof.");
    Ok(())
}
