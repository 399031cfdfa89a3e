//! Blobs, cells, scalars and points as the bytes that the network exchanges. Making one checks only its length.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use zkstreams::bls12_381::G1Affine;
use zkstreams::encoding::{self, Compression, Format};

use crate::{BYTES_PER_BLOB, BYTES_PER_CELL, BYTES_PER_COMMITMENT, BYTES_PER_PROOF, Error, Result};

macro_rules! byte_strings {
    ($($(#[$doc:meta])* $name:ident[$len:expr];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name([u8; $len]);

        // SAFETY: a transparent array of bytes.
        unsafe impl Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl Pod for $name {}

        impl $name {
            /// Wraps these bytes.
            pub const fn new(bytes: [u8; $len]) -> Self {
                Self(bytes)
            }

            /// Copies these bytes.
            ///
            /// # Errors
            /// `InvalidBytesLength` if they are too many or too few.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
                bytes.try_into().map(Self).map_err(|_| {
                    Error::InvalidBytesLength(format!("a {} has {} bytes, not {}", stringify!($name), $len, bytes.len()))
                })
            }

            /// Reads hexadecimal digits, with or without `0x`.
            ///
            /// # Errors
            /// `InvalidHexFormat` if they are none, and `InvalidBytesLength` if they are too many or too few.
            pub fn from_hex(text: &str) -> Result<Self> {
                let bytes = hex::decode(text.strip_prefix("0x").unwrap_or(text));
                Self::from_bytes(&bytes.map_err(|error| Error::InvalidHexFormat(error.to_string()))?)
            }

            /// Unwraps the bytes.
            pub fn into_inner(self) -> [u8; $len] {
                self.0
            }

            /// Hexadecimal digits, without `0x`.
            pub fn as_hex_string(&self) -> String {
                hex::encode(self)
            }
        }

        impl From<[u8; $len]> for $name {
            fn from(bytes: [u8; $len]) -> Self {
                Self(bytes)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::zeroed()
            }
        }

        impl Deref for $name {
            type Target = [u8; $len];

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl AsRef<[u8]> for $name {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        /// Shows at most the bytes of a point.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (shown, rest) = self.0.split_at(self.0.len().min(BYTES_PER_COMMITMENT));
                write!(f, "{}(0x{}{})", stringify!($name), hex::encode(shown), if rest.is_empty() { "" } else { ".." })
            }
        }
    )*};
}

byte_strings! {
    /// A polynomial's 4,096 values, as big-endian integers.
    Blob[BYTES_PER_BLOB];
    /// 64 values of a blob's extension.
    Cell[BYTES_PER_CELL];
    /// What should be a scalar, as a big-endian integer.
    Bytes32[32];
    /// What should be a compressed point of G1.
    Bytes48[48];
    /// The commitment to a blob.
    KzgCommitment[BYTES_PER_COMMITMENT];
    /// The proof of a blob's value at a point, or of a cell.
    KzgProof[BYTES_PER_PROOF];
}

impl Cell {
    /// A copy of the bytes.
    pub fn to_bytes(&self) -> [u8; BYTES_PER_CELL] {
        self.0
    }
}

impl KzgCommitment {
    /// As calls take it.
    pub fn to_bytes(&self) -> Bytes48 {
        Bytes48(self.0)
    }
}

impl KzgProof {
    /// As a verifier takes it.
    pub fn to_bytes(&self) -> Bytes48 {
        Bytes48(self.0)
    }
}

/// The points in Zcash's compressed format, as items of one or more of them.
pub(crate) fn compressed<T: Pod>(points: &[G1Affine]) -> Result<Vec<T>> {
    Ok(bytemuck::cast_slice(&encoding::encode(points, Format::Zcash, Compression::Compressed)?).to_vec())
}
