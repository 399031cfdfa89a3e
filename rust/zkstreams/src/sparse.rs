//! Sparse matrices that stay on the devices, such as those of a constraint system.
//!
//! ```
//! use zkstreams::sparse::{SparseMatrix, Term};
//! use zkstreams::{CudaStreams, Field, bn254::Fr};
//!
//! let streams = CudaStreams::auto()?;
//! let term = |row, column, coefficient| Term { row, column, coefficient: Fr::from_u64(coefficient) };
//! let matrix = SparseMatrix::upload(&streams, 3, 2, &[term(2, 0, 1), term(0, 1, 10), term(2, 1, 1)])?;
//! let product = matrix.multiply(&streams.scatter(&[3, 4].map(Fr::from_u64))?)?;
//! assert_eq!(product.to_vec()?, [40, 0, 7].map(Fr::from_u64));
//! # Ok::<(), zkstreams::Error>(())
//! ```

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{CudaStreams, Distribution, Field, Resident, ResidentMut, Result, Sharded, Source, StreamSet};

/// One entry of a matrix. Terms may come in any order, and those in one place add up.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Term<F: Field> {
    /// The index in the product.
    pub row: u32,
    /// The index in the vector.
    pub column: u32,
    /// What that element of the vector is multiplied by.
    pub coefficient: F,
}

// SAFETY: every field is `Pod`.
unsafe impl<F: Field> Zeroable for Term<F> {}
// SAFETY: every field is `Pod`, and is packed in whole words, so there is no padding.
unsafe impl<F: Field> Pod for Term<F> {}

/// A matrix whose rows are divided evenly over a stream set. A term takes 8 bytes, and a coefficient other than one and
/// minus one is stored once for all the terms near each other that have it.
#[derive(Debug)]
pub struct SparseMatrix<F> {
    handle: Owned<sys::zks_sparse>,
    rows: usize,
    streams: CudaStreams,
    field: PhantomData<F>,
}

impl<F: Field> SparseMatrix<F> {
    /// Checks the terms, and uploads them.
    ///
    /// # Errors
    /// `InvalidArgument` for a term outside the matrix, `InvalidElement` for an unreduced coefficient, and `Unsupported`
    /// past 2^32 rows, columns or terms.
    pub fn upload(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        rows: usize,
        columns: usize,
        terms: &[Term<F>],
    ) -> Result<Self> {
        let streams = streams.as_ref();
        let setup = sys::zks_sparse_setup {
            struct_size: size_of::<sys::zks_sparse_setup>(),
            field: F::ID,
            rows,
            columns,
            terms: terms.span().0,
            ..Default::default()
        };
        // SAFETY: the terms are borrowed for the call.
        let handle = Owned(output(|handle| unsafe { sys::zks_sparse_create(streams.raw(), &setup, handle) })?);
        Ok(Self { handle, rows, streams: streams.try_clone()?, field: PhantomData })
    }

    /// The matrix times a vector, in consecutive shards on the matrix's streams.
    ///
    /// # Errors
    /// `LengthMismatch` unless the vector has an element for each column.
    pub fn multiply(&self, vector: &(impl Resident<Item = F> + ?Sized)) -> Result<Sharded<F>> {
        let mut product = Sharded::zeroed(&self.streams, self.rows, 1, Distribution::Consecutive)?;
        self.multiply_into(&mut product, vector).map(|()| product)
    }

    /// The matrix times a vector, into any devices' memory. Shards as `scatter` makes them are written in place.
    ///
    /// # Errors
    /// `LengthMismatch` unless both fit the matrix.
    pub fn multiply_into(
        &self,
        product: &mut (impl ResidentMut<Item = F> + ?Sized),
        vector: &(impl Resident<Item = F> + ?Sized),
    ) -> Result<()> {
        let (product, vector) = (product.raw_shards()?, vector.raw_shards()?);
        let request = sys::zks_sparse_request {
            struct_size: size_of::<sys::zks_sparse_request>(),
            product: sys::zks_sharded { shards: product.raw(), ..Default::default() },
            vector: sys::zks_sharded { shards: vector.raw(), ..Default::default() },
            reserved: 0,
        };
        // SAFETY: an exclusive output and a shared input, and the library orders what outlasts the call.
        check(unsafe { sys::zks_sparse_multiply(self.handle.0, &request) })
    }
}
