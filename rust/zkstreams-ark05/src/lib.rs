//! arkworks 0.5's own types in and out of zkstreams, with no converted copies.
//!
//! ```
//! use ark_bn254::{Fr, G1Affine, G1Projective};
//! use ark_ec::{AffineRepr, VariableBaseMSM};
//!
//! let streams = zkstreams::CudaStreams::auto()?;
//! let (points, scalars) = ([G1Affine::generator(); 2], [Fr::from(2), Fr::from(3)]);
//! assert_eq!(zkstreams_ark05::msm(&streams, &points, &scalars)?, G1Projective::msm_unchecked(&points, &scalars));
//! assert_eq!(zkstreams_ark05::msm_bigint(&streams, &points, &[2u64.into(), 3u64.into()])?, points[0] * Fr::from(5));
//! # Ok::<(), zkstreams::Error>(())
//! ```

// All but `version` are links to the files of `zkstreams-ark`.
pub mod groth16;
mod layout;
mod operations;
mod version;

pub use layout::*;
pub use operations::*;
pub use zkstreams;
