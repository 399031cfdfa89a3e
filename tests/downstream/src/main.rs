//! A user's program, which prints how it is linked.

use zkstreams::{CudaStreams, U256, bn254::G1Affine, msm};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let streams = CudaStreams::auto()?;
    let generator = G1Affine::generator();
    assert_eq!(msm(&streams, &[generator; 2], &[0, 1].map(U256::from))?, generator);
    let is_shared = std::fs::read_to_string("/proc/self/maps")?.contains("libzkstreams.so");
    println!("{}", if is_shared { "shared" } else { "static" });
    Ok(())
}
