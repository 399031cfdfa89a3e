//! Merkle trees over resident matrices, with the caps and paths of Plonky3's `MerkleTreeMmcs`. The manual's page on STARKs
//! has examples.

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::{check, output, zeroed_vec};
use crate::handle::Owned;
use crate::hash::{Hash, field_of};
use crate::{Columns, Contains, Destination, Field, Result};

/// How a tree is built.
#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a, F> {
    /// For the rows.
    pub sponge: &'a Hash<F>,
    /// For pairs of nodes. It has the sponge's length of digest, and may be the same hash.
    pub compression: &'a Hash<F>,
    /// The tree ends at a level of `2^cap_height` digests, or is only its leaves if they are fewer.
    pub cap_height: usize,
}

impl<F: Field> Scheme<'_, F> {
    pub(crate) fn raw(&self) -> sys::zks_merkle_scheme {
        let (sponge, compression) = (self.sponge.handle.0, self.compression.handle.0);
        sys::zks_merkle_scheme { sponge, compression, cap_height: self.cap_height }
    }
}

/// Which siblings an opening has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Paths {
    /// For each index, its siblings from the leaves up.
    Whole,
    /// Level by level from the leaves up, in the order of the nodes, only those that no opened row determines.
    Pruned,
}

/// Rows of `S`, and the digests over `F` that tie them to a cap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opening<S, F> {
    /// For each index, that row of every matrix. A matrix of half the height gives the row `index / 2`.
    pub rows: Vec<S>,
    /// The digests, end to end.
    pub siblings: Vec<F>,
}

/// A tree whose digests stay on the devices. It holds its matrices `C`, or references to them, since opening reads them.
#[derive(Debug)]
pub struct Tree<F, C> {
    handle: Owned<sys::zks_merkle_tree>,
    shape: sys::zks_merkle_shape,
    digest_length: usize,
    matrices: C,
    field: PhantomData<F>,
}

impl<F: Field, C: Columns<Item: Contains<F>>> Tree<F, C> {
    /// Hashes every row where it lies. It does not wait.
    ///
    /// # Errors
    /// `LengthMismatch` unless each height is the greatest one, halved some times and rounded up. `InvalidArgument` if a
    /// matrix has fewer rows than the cap has digests. `WrongDevice` unless the matrices of one height have each row on
    /// one device.
    pub fn new(scheme: Scheme<'_, F>, matrices: C) -> Result<Self> {
        let raw = RawColumns::of(&matrices)?;
        let setup = sys::zks_merkle_setup {
            struct_size: size_of::<sys::zks_merkle_setup>(),
            scheme: scheme.raw(),
            matrices: raw.raw(),
            column_field: field_of(&matrices),
            reserved: 0,
        };
        // SAFETY: the tree reads the matrices for as long as it lives, and `Self` holds them until after that.
        let handle = Owned(output(|handle| unsafe { sys::zks_merkle_tree_create(&setup, handle) })?);
        Self::over(handle, scheme, matrices)
    }

    pub(crate) fn over(handle: Owned<sys::zks_merkle_tree>, scheme: Scheme<'_, F>, matrices: C) -> Result<Self> {
        let mut shape = sys::zks_merkle_shape { struct_size: size_of::<sys::zks_merkle_shape>(), ..Default::default() };
        // SAFETY: a live handle and a valid output.
        check(unsafe { sys::zks_merkle_tree_shape(handle.0, &mut shape) })?;
        let digest_length = scheme.sponge.shape().digest_length as usize;
        Ok(Self { handle, shape, digest_length, matrices, field: PhantomData })
    }

    /// What it was built over.
    pub fn matrices(&self) -> &C {
        &self.matrices
    }

    /// The rows of the tallest matrix.
    pub fn height(&self) -> usize {
        self.shape.height
    }

    /// Waits for the cap's digests, end to end. A level that is short of a power of two is followed by zeros.
    ///
    /// # Errors
    /// Only those of a failed device.
    pub fn cap(&self) -> Result<Vec<F>> {
        let mut cap = zeroed_vec(self.shape.cap_length * self.digest_length)?;
        self.cap_into(&mut cap).map(|()| cap)
    }

    /// Copies the cap. Only ordinary host memory makes it wait.
    ///
    /// # Errors
    /// `LengthMismatch` unless the destination is as long as the cap.
    pub fn cap_into(&self, cap: &mut (impl Destination<Item = F> + ?Sized)) -> Result<()> {
        // SAFETY: the destination is borrowed exclusively, and the library orders what outlasts the call.
        check(unsafe { sys::zks_merkle_tree_cap(self.handle.0, cap.span_mut().0) })
    }

    /// Waits for the rows at these indexes, which may repeat, and for their siblings.
    ///
    /// # Errors
    /// `InvalidArgument` for an index that is not below the height.
    pub fn open(&self, indexes: &[usize], paths: Paths) -> Result<Opening<C::Item, F>> {
        let mut rows = zeroed_vec(indexes.len().saturating_mul(self.shape.width))?;
        let mut siblings = zeroed_vec(indexes.len().saturating_mul(self.shape.path_length * self.digest_length))?;
        let request = sys::zks_merkle_opening {
            struct_size: size_of::<sys::zks_merkle_opening>(),
            indexes: indexes.as_ptr(),
            index_count: indexes.len(),
            rows: rows.span_mut().0,
            siblings: siblings.span_mut().0,
            paths: if paths == Paths::Whole { sys::ZKS_MERKLE_WHOLE_PATHS } else { sys::ZKS_MERKLE_PRUNED_PATHS },
            reserved: 0,
        };
        // SAFETY: the list has that length, both outputs are new, and the call returns once they are written.
        let count = output(|count| unsafe { sys::zks_merkle_tree_open(self.handle.0, &request, count) })?;
        siblings.truncate(count * self.digest_length);
        Ok(Opening { rows, siblings })
    }
}
