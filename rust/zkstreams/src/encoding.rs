//! Points in the formats of Zcash, arkworks and gnark. The work is done on all cores of the host.
//!
//! ```
//! use zkstreams::encoding::{self, Compression, Format};
//! use zkstreams::{PointCheck, bls12_381::G1Affine};
//!
//! let points = [G1Affine::generator(), G1Affine::infinity()];
//! let bytes = encoding::encode(&points, Format::Zcash, Compression::Compressed)?;
//! assert_eq!(encoding::decode(&bytes, Format::Zcash, Compression::Compressed, PointCheck::Full)?, points);
//! # Ok::<(), zkstreams::Error>(())
//! ```

use zkstreams_sys as sys;

use crate::error::{self, output, zeroed_vec};
use crate::{Affine, Group, PointCheck, Result};

/// Whose conventions the bytes follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// That of `ark-serialize`. Every group has it.
    Arkworks,
    /// That of gnark-crypto's `Bytes` and `RawBytes`. Pallas and Vesta lack it.
    Gnark,
    /// The standard of BLS12-381, which blst and Ethereum's blobs use. No other curve has it.
    Zcash,
}

/// How much of a point is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compression {
    /// `x` and the sign of `y`. Decoding takes a square root.
    Compressed,
    /// `x` and `y`.
    Uncompressed,
}

fn request<G: Group>(format: Format, compression: Compression) -> sys::zks_point_encoding {
    sys::zks_point_encoding {
        struct_size: size_of::<sys::zks_point_encoding>(),
        group: G::ID,
        format: match format {
            Format::Arkworks => sys::ZKS_FORMAT_ARKWORKS,
            Format::Gnark => sys::ZKS_FORMAT_GNARK,
            Format::Zcash => sys::ZKS_FORMAT_ZCASH,
        },
        compression: match compression {
            Compression::Compressed => sys::ZKS_COMPRESSED,
            Compression::Uncompressed => sys::ZKS_UNCOMPRESSED,
        },
        ..Default::default()
    }
}

/// The number of bytes in one encoded point of `G`.
///
/// # Errors
/// `Unsupported` if the group has no such format.
pub fn encoded_size<G: Group>(format: Format, compression: Compression) -> Result<usize> {
    // SAFETY: a whole request, and room for one size.
    output(|size| unsafe { sys::zks_point_encoded_size(&request::<G>(format, compression), size) })
}

/// Writes points end to end, with no count before them. It does not check them.
///
/// # Errors
/// `Unsupported` if the group has no such format.
pub fn encode<G: Group>(points: &[Affine<G>], format: Format, compression: Compression) -> Result<Vec<u8>> {
    let request = request::<G>(format, compression);
    let mut bytes: Vec<u8> = zeroed_vec(points.len() * encoded_size::<G>(format, compression)?)?;
    // SAFETY: each pointer comes with the size of its own slice.
    error::check(unsafe {
        let out = bytes.as_mut_ptr().cast();
        sys::zks_points_encode(&request, out, bytes.len(), points.as_ptr().cast(), size_of_val(points))
    })?;
    Ok(bytes)
}

/// Reads points that lie end to end. Whatever `check` is, the flags must be valid and a compressed point on the curve.
///
/// # Errors
/// `InvalidPoint` with the index of the first bad one, `LengthMismatch` if the bytes are no whole number of points, and
/// `Unsupported` if the group has no such format.
pub fn decode<G: Group>(
    bytes: &[u8],
    format: Format,
    compression: Compression,
    check: PointCheck,
) -> Result<Vec<Affine<G>>> {
    let check = match check {
        PointCheck::Full => sys::ZKS_CHECK_FULL,
        PointCheck::Reduced => sys::ZKS_CHECK_REDUCED,
    };
    let request = sys::zks_point_encoding { check, ..request::<G>(format, compression) };
    let mut points: Vec<Affine<G>> = zeroed_vec(bytes.len() / encoded_size::<G>(format, compression)?)?;
    // SAFETY: each pointer comes with the size of its own slice, and any bits are an `Affine`.
    error::check(unsafe {
        let out = points.as_mut_ptr().cast();
        sys::zks_points_decode(&request, out, size_of_val(&points[..]), bytes.as_ptr().cast(), bytes.len())
    })?;
    Ok(points)
}
