//! Commitments, and proofs at a point: EIP-4844.

use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use zkstreams::bls12_381::{Fr, G1, G1Affine};
use zkstreams::encoding::{self, Compression, Format};
use zkstreams::{Arithmetic, ByteOrder, ErrorKind, Field, PointCheck};

use crate::bytes::compressed;
use crate::error::{check_same_length, zeroed_vec};
use crate::{Blob, Bytes32, Bytes48, Error, FIELD_ELEMENTS_PER_BLOB, KzgCommitment, KzgProof, KzgSettings, Result};

impl KzgSettings {
    /// The commitment to a blob.
    ///
    /// # Errors
    /// `InvalidBlob` if an element is not below the modulus.
    pub fn blob_to_kzg_commitment(&self, blob: &Blob) -> Result<KzgCommitment> {
        Ok(self.blob_to_kzg_commitment_batch(slice::from_ref(blob))?[0])
    }

    /// The commitment to each blob.
    ///
    /// # Errors
    /// `InvalidBlob` with the first bad blob and element.
    pub fn blob_to_kzg_commitment_batch(&self, blobs: &[Blob]) -> Result<Vec<KzgCommitment>> {
        let mut commitments: Vec<G1Affine> = zeroed_vec(blobs.len())?;
        self.opening_key.commit(&self.streams, &mut commitments, cast_slice(blobs)).map_err(Error::of_blobs)?;
        compressed(&commitments)
    }

    /// The proof of a blob's value at `z`, and that value.
    ///
    /// # Errors
    /// `InvalidBlob` or `InvalidZ` if a number is not below the modulus.
    pub fn compute_kzg_proof(&self, blob: &Blob, z_bytes: &Bytes32) -> Result<(KzgProof, Bytes32)> {
        Ok(self.compute_kzg_proof_batch(slice::from_ref(blob), slice::from_ref(z_bytes))?[0])
    }

    /// The proof of each blob's value at its own `z`, and that value.
    ///
    /// # Errors
    /// `MismatchLength`, and `InvalidBlob` or `InvalidZ` with the first bad blob.
    pub fn compute_kzg_proof_batch(&self, blobs: &[Blob], zs: &[Bytes32]) -> Result<Vec<(KzgProof, Bytes32)>> {
        check_same_length(blobs.len(), "blobs", zs.len(), "points")?;
        Fr::vec_from_bytes(cast_slice(zs), ByteOrder::Big).map_err(|error| match error.kind() {
            ErrorKind::InvalidElement { index } => Error::InvalidZ { blob: index },
            _ => error.into(),
        })?;
        let mut proofs: Vec<G1Affine> = zeroed_vec(blobs.len())?;
        let mut values: Vec<Bytes32> = zeroed_vec(blobs.len())?;
        self.opening_key
            .open(&self.streams, &mut proofs, cast_slice_mut(&mut values), cast_slice(blobs), cast_slice(zs))
            .map_err(Error::of_blobs)?;
        Ok(compressed(&proofs)?.into_iter().zip(values).collect())
    }

    /// The proof that a commitment is that to this blob. It does not check that it is.
    ///
    /// # Errors
    /// `InvalidKzgCommitment` if that is no point of the subgroup, and `InvalidBlob`.
    pub fn compute_blob_kzg_proof(&self, blob: &Blob, commitment_bytes: &Bytes48) -> Result<KzgProof> {
        Ok(self.compute_blob_kzg_proof_batch(slice::from_ref(blob), slice::from_ref(commitment_bytes))?[0])
    }

    /// The proof for each blob and its commitment.
    ///
    /// # Errors
    /// `MismatchLength`, and `InvalidKzgCommitment` or `InvalidBlob` with the first bad blob.
    pub fn compute_blob_kzg_proof_batch(&self, blobs: &[Blob], commitments: &[Bytes48]) -> Result<Vec<KzgProof>> {
        check_same_length(blobs.len(), "blobs", commitments.len(), "commitments")?;
        encoding::decode::<G1>(cast_slice(commitments), Format::Zcash, Compression::Compressed, PointCheck::Full)
            .map_err(|error| match error.kind() {
                ErrorKind::InvalidPoint { index } => Error::InvalidKzgCommitment { blob: index },
                _ => error.into(),
            })?;
        let challenges: Vec<_> = blobs.par_iter().zip(commitments).map(|(blob, own)| challenge(blob, own)).collect();
        let zs = Fr::slice_to_bytes(&challenges, ByteOrder::Big)?;
        Ok(self.compute_kzg_proof_batch(blobs, cast_slice(&zs))?.into_iter().map(|(proof, _)| proof).collect())
    }
}

/// The specification's `compute_challenge`: a hash, as a big-endian integer modulo the order.
fn challenge(blob: &Blob, commitment: &Bytes48) -> Fr {
    let hash = Sha256::new()
        .chain_update(b"FSBLOBVERIFY_V1_")
        .chain_update((FIELD_ELEMENTS_PER_BLOB as u128).to_be_bytes())
        .chain_update(blob)
        .chain_update(commitment)
        .finalize();
    let radix = Fr::from_u64(u64::MAX) + Fr::one();
    hash.as_chunks().0.iter().fold(Fr::zero(), |high, limb| high * radix + Fr::from_u64(u64::from_be_bytes(*limb)))
}
