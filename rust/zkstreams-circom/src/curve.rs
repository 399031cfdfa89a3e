//! The curves of snarkjs. A file names its curve by its primes.

use std::fmt;

use ark_ff::{BigInteger, PrimeField};

use crate::{Error, Result};

/// The bytes of a scalar, on either curve.
pub(crate) const SCALAR_BYTES: usize = 32;

/// The curve of a key or a witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Curve {
    /// circom's default, which it calls `bn128`.
    Bn254,
    /// circom's `--prime bls12381`.
    Bls12_381,
}

impl Curve {
    /// From the little-endian prime of its scalars.
    pub(crate) fn with_scalar_prime(prime: &[u8]) -> Result<Self> {
        if prime == prime_of::<ark_bn254::Fr>() {
            Ok(Self::Bn254)
        } else if prime == prime_of::<ark_bls12_381::Fr>() {
            Ok(Self::Bls12_381)
        } else {
            let cause = "its field is that of neither bn128 nor bls12381: give one of those to circom's --prime";
            Err(Error::Unsupported(cause.into()))
        }
    }

    /// Little-endian, and as long as a coordinate.
    pub(crate) fn coordinate_prime(self) -> Vec<u8> {
        match self {
            Self::Bn254 => prime_of::<ark_bn254::Fq>(),
            Self::Bls12_381 => prime_of::<ark_bls12_381::Fq>(),
        }
    }
}

/// The name that snarkjs uses.
impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bn254 => "bn128",
            Self::Bls12_381 => "bls12381",
        })
    }
}

fn prime_of<F: PrimeField>() -> Vec<u8> {
    F::MODULUS.to_bytes_le()
}
