//! arkworks 0.6's own types in and out of zkstreams, with no converted copies.
//!
//! ```
//! use ark_bn254::{Fr, G1Affine, G1Projective};
//! use ark_ec::{AffineRepr, VariableBaseMSM};
//!
//! let streams = zkstreams::CudaStreams::auto()?;
//! let (points, scalars) = ([G1Affine::generator(); 2], [Fr::from(2), Fr::from(3)]);
//! assert_eq!(zkstreams_ark::msm(&streams, &points, &scalars)?, G1Projective::msm_unchecked(&points, &scalars));
//! assert_eq!(zkstreams_ark::msm_bigint(&streams, &points, &[2u64.into(), 3u64.into()])?, points[0] * Fr::from(5));
//! # Ok::<(), zkstreams::Error>(())
//! ```

// `zkstreams-ark05` has links to these files, but a `version` of its own.
pub mod groth16;
mod layout;
mod operations;
mod version;

pub use layout::*;
pub use operations::*;
pub use version::*;
pub use zkstreams;
