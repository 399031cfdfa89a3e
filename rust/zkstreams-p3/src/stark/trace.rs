//! The matrices that can be committed to.

use p3_matrix::dense::{DenseMatrix, DenseStorage};
use zkstreams::stark::Values;
use zkstreams::{Columns, Major, Matrix, Resident, Result, ShardedMatrix};

use crate::{P3Field, native_elements};

/// A matrix on the host or on the devices, with its rows in natural order: a `RowMajorMatrix` or a view of one, a
/// [`ShardedMatrix`], a [`Matrix`], or a `Vec` of any resident [`Columns`].
pub trait Trace<F: P3Field> {
    /// The same for zkstreams' own [`Commitment`](zkstreams::stark::Commitment).
    ///
    /// # Errors
    /// `InvalidArgument` for an empty list of columns.
    fn values(&self) -> Result<Values<'_, F::Native>>;
}

impl<F: P3Field, S: DenseStorage<F>> Trace<F> for DenseMatrix<F, S> {
    fn values(&self) -> Result<Values<'_, F::Native>> {
        Ok(Values::whole(native_elements::<F>(self.values.borrow()), self.width, Major::Row))
    }
}

impl<F: P3Field> Trace<F> for ShardedMatrix<F::Native> {
    fn values(&self) -> Result<Values<'_, F::Native>> {
        Values::resident(self)
    }
}

impl<F: P3Field, R: Resident<Item = F::Native>> Trace<F> for Matrix<R> {
    fn values(&self) -> Result<Values<'_, F::Native>> {
        Values::resident(self)
    }
}

impl<F: P3Field, C: Columns<Item = F::Native>> Trace<F> for Vec<C> {
    fn values(&self) -> Result<Values<'_, F::Native>> {
        Values::resident(self)
    }
}
