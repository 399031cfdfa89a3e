//! arkworks' own types in and out of zkstreams, with no converted copies.
//!
//! ```
//! use ark_bn254::{Fr, G1Affine, G1Projective};
//! use ark_ec::{AffineRepr, VariableBaseMSM};
//!
//! let streams = zkstreams::CudaStreams::auto()?;
//! let (points, scalars) = ([G1Affine::generator(); 2], [Fr::from(2), Fr::from(3)]);
//! assert_eq!(zkstreams_ark::msm(&streams, &points, &scalars)?, G1Projective::msm_unchecked(&points, &scalars));
//! # Ok::<(), zkstreams::Error>(())
//! ```

mod layout;

use ark_ec::short_weierstrass::{Affine, Projective};
pub use layout::*;
use zkstreams::{Result, StreamSet};

/// The sum of `scalars[i] * points[i]`. Unlike arkworks' unchecked form, it refuses unequal lengths.
pub fn msm<P: ArkGroup>(
    streams: &(impl AsRef<StreamSet> + ?Sized),
    points: &[Affine<P>],
    scalars: &[P::ScalarField],
) -> Result<Projective<P>> {
    let sum = zkstreams::msm(streams, native_points(points), native_elements(scalars))?;
    Ok(ark_point(sum).into())
}
