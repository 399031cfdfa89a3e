//! Cells, their proofs, and recovery: EIP-7594.

use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use zkstreams::ErrorKind;
use zkstreams::bls12_381::G1Affine;
use zkstreams::kzg::KnownCells;

use crate::bytes::compressed;
use crate::error::{check_same_length, zeroed_vec};
use crate::{
    Blob, CELLS_PER_EXT_BLOB, Cell, CellsPerExtBlob, Error, FIELD_ELEMENTS_PER_CELL, KzgSettings, ProofsPerExtBlob,
    Result,
};

impl KzgSettings {
    /// A blob's cells. The first half of them is the blob itself.
    ///
    /// # Errors
    /// `InvalidBlob` if an element is not below the modulus.
    pub fn compute_cells(&self, blob: &Blob) -> Result<Box<CellsPerExtBlob>> {
        self.compute_cells_batch(slice::from_ref(blob)).map(only)
    }

    /// Each blob's cells.
    ///
    /// # Errors
    /// `InvalidBlob` with the first bad blob and element.
    pub fn compute_cells_batch(&self, blobs: &[Blob]) -> Result<Vec<CellsPerExtBlob>> {
        let mut cells = zeroed_vec(blobs.len())?;
        self.opening_key
            .cells(&self.streams, cast_slice_mut(&mut cells), cast_slice(blobs))
            .map_err(Error::of_blobs)?;
        Ok(cells)
    }

    /// A blob's cells, and the proof of each.
    ///
    /// # Errors
    /// `InvalidBlob`, and those of [`prepare_cell_proofs`](Self::prepare_cell_proofs).
    pub fn compute_cells_and_kzg_proofs(&self, blob: &Blob) -> Result<(Box<CellsPerExtBlob>, Box<ProofsPerExtBlob>)> {
        self.compute_cells_and_kzg_proofs_batch(slice::from_ref(blob))
            .map(|(cells, proofs)| (only(cells), only(proofs)))
    }

    /// Each blob's cells, and each blob's proofs.
    ///
    /// # Errors
    /// `InvalidBlob` with the first bad blob and element, and those of [`prepare_cell_proofs`](Self::prepare_cell_proofs).
    pub fn compute_cells_and_kzg_proofs_batch(
        &self,
        blobs: &[Blob],
    ) -> Result<(Vec<CellsPerExtBlob>, Vec<ProofsPerExtBlob>)> {
        let key = self.cell_key()?;
        with_proofs(blobs.len(), |cells, proofs| {
            key.cells(&self.streams, cells, proofs, cast_slice(blobs)).map_err(Error::of_blobs)
        })
    }

    /// All cells and proofs of a blob, from 64 or more of its cells in ascending order. It does not check that they agree
    /// with each other.
    ///
    /// # Errors
    /// `MismatchLength`, `InvalidCellIndices`, `InvalidCell`, and those of
    /// [`prepare_cell_proofs`](Self::prepare_cell_proofs).
    pub fn recover_cells_and_kzg_proofs(
        &self,
        cell_indices: &[u64],
        cells: &[Cell],
    ) -> Result<(Box<CellsPerExtBlob>, Box<ProofsPerExtBlob>)> {
        self.recover_cells_and_kzg_proofs_batch(&[(cell_indices, cells)])
            .map(|(cells, proofs)| (only(cells), only(proofs)))
    }

    /// Each blob's cells and proofs, from its own indices and cells.
    ///
    /// # Errors
    /// Those of [`recover_cells_and_kzg_proofs`](Self::recover_cells_and_kzg_proofs), which name the blob.
    pub fn recover_cells_and_kzg_proofs_batch(
        &self,
        blobs: &[(&[u64], &[Cell])],
    ) -> Result<(Vec<CellsPerExtBlob>, Vec<ProofsPerExtBlob>)> {
        for (blob, (indices, cells)) in blobs.iter().enumerate() {
            check_same_length(indices.len(), "cell indices", cells.len(), &format!("cells for blob {blob}"))?;
        }
        let counts: Vec<_> = blobs.iter().map(|(_, cells)| cells.len()).collect();
        let places: Vec<(usize, u64)> =
            (0..).zip(blobs).flat_map(|(blob, (indices, _))| indices.iter().map(move |&cell| (blob, cell))).collect();
        let indexes: Vec<_> = places.iter().map(|&(_, cell)| usize::try_from(cell).unwrap_or(usize::MAX)).collect();
        let joined = blobs.iter().map(|&(_, cells)| cells).collect::<Vec<_>>().concat();
        let known = KnownCells { cells: cast_slice(&joined), indexes: &indexes, counts: &counts };

        let key = self.cell_key()?;
        with_proofs(blobs.len(), |cells, proofs| {
            key.recover(&self.streams, cells, proofs, known).map_err(|error| match error.kind() {
                ErrorKind::InvalidElement { index } => {
                    let (blob, cell) = places[index / FIELD_ELEMENTS_PER_CELL];
                    Error::InvalidCell { blob, cell, element: index % FIELD_ELEMENTS_PER_CELL }
                }
                ErrorKind::InvalidArgument => Error::InvalidCellIndices(error.to_string()),
                _ => error.into(),
            })
        })
    }
}

/// Has `compute` write the cells and proofs of this many blobs.
fn with_proofs(
    blobs: usize,
    compute: impl FnOnce(&mut [u8], &mut [G1Affine]) -> Result<()>,
) -> Result<(Vec<CellsPerExtBlob>, Vec<ProofsPerExtBlob>)> {
    let mut cells = zeroed_vec(blobs)?;
    let mut proofs = zeroed_vec(blobs * CELLS_PER_EXT_BLOB)?;
    compute(cast_slice_mut(&mut cells), &mut proofs)?;
    Ok((cells, compressed(&proofs)?))
}

/// The result of a batch of one, which never passes through the stack.
fn only<T>(batch: Vec<[T; CELLS_PER_EXT_BLOB]>) -> Box<[T; CELLS_PER_EXT_BLOB]> {
    batch.into_flattened().try_into().unwrap_or_else(|_| unreachable!("a batch of one has one result"))
}
