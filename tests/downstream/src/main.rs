//! A user's program, which prints how it is linked.

use zkstreams::{CudaStreams, DeviceVec};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let streams = CudaStreams::auto()?;
    assert_eq!(DeviceVec::from_slice(&streams[0], &[1u32, 2])?.to_vec()?, [1, 2]);
    #[cfg(feature = "msm")]
    {
        use zkstreams::{U256, bn254::G1Affine, msm};
        let generator = G1Affine::generator();
        assert_eq!(msm(&streams, &[generator; 2], &[0, 1].map(U256::from))?, generator);
    }
    let is_shared = std::fs::read_to_string("/proc/self/maps")?.contains("libzkstreams.so");
    println!("{}", if is_shared { "shared" } else { "static" });
    Ok(())
}
