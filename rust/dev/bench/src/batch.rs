//! What the `ntt/` and `lde/` cases share: the shape of a batch, its coset, and the check of its columns.

use std::fmt::Display;

use testkit::{Mirrored, assert_same, native};
use zkstreams::{DeviceSlice, Layout, Result};

use crate::Case;

/// The field's generator, which is the only shift that sppark offers.
pub fn coset_shift<F: Mirrored>() -> F::Ref {
    F::reference_generator()
}

/// A batch in either layout.
pub struct Shape {
    pub columns: usize,
    pub row_major: bool,
}

impl Shape {
    pub fn of(case: &Case) -> Self {
        Self { columns: case.batch, row_major: case.variant == "row-major" }
    }

    pub fn layout(&self) -> Layout {
        if self.row_major { Layout::RowMajor(self.columns) } else { Layout::Columns(self.columns) }
    }

    /// Where the elements of one column lie in a batch of `len` elements.
    fn positions(&self, len: usize, index: usize) -> impl Iterator<Item = usize> + use<> {
        let rows = len / self.columns;
        let (first, step) = if self.row_major { (index, self.columns) } else { (index * rows, 1) };
        (first..len).step_by(step).take(rows)
    }

    pub fn column<T: Copy>(&self, batch: &[T], index: usize) -> Vec<T> {
        self.positions(batch.len(), index).map(|position| batch[position]).collect()
    }

    pub fn set_column<T: Copy>(&self, batch: &mut [T], index: usize, column: &[T]) {
        self.positions(batch.len(), index).zip(column).for_each(|(position, &value)| batch[position] = value);
    }

    /// The columns that are compared with the reference, each in full.
    pub fn checked(&self) -> impl Iterator<Item = usize> + use<> {
        [self.columns - 1, 0, self.columns / 3].into_iter().take(self.columns)
    }

    /// `expected` has a column for each of `checked`.
    pub fn check<F: Mirrored>(
        &self,
        batch: &DeviceSlice<F>,
        expected: &[Vec<F::Ref>],
        whose: impl Display,
    ) -> Result<()> {
        let batch = batch.to_vec()?;
        for (i, index) in self.checked().enumerate() {
            assert_same(&self.column(&batch, index), native(&expected[i]), format_args!("{whose} column {index}"));
        }
        Ok(())
    }

    /// The numbers of streams over which sppark can spread the columns. More streams overlap its kernels, but share
    /// the cache, so each number is tried.
    pub fn sppark_streams(&self) -> impl Iterator<Item = usize> {
        [1, 2, 3, 4, 8].into_iter().filter(|&streams| streams <= self.columns)
    }
}
