//! The transforms that zkstreams computes.

use std::marker::PhantomData;
use std::sync::Arc;

use p3_dft::TwoAdicSubgroupDft;
use p3_matrix::Matrix;
use p3_matrix::bitrev::{BitReversedMatrixView, BitReversibleMatrix};
use p3_matrix::dense::RowMajorMatrix;
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{CudaStreams, Layout, Ntt, Result};

use crate::grow::grow;
use crate::{P3Field, native_element, native_elements_mut, or_panic};

#[derive(Clone, Debug)]
pub struct OnStreams<F> {
    streams: Arc<CudaStreams>,
    field: PhantomData<F>,
}

impl<F: P3Field> OnStreams<F> {
    pub fn new(streams: CudaStreams) -> Self {
        Self { streams: Arc::new(streams), field: PhantomData }
    }

    /// A matrix without columns has no height, and needs no work.
    fn with_plan(height: usize, width: usize, shift: F, run: impl FnOnce(Ntt<F::Native>) -> Result<()>) {
        if width > 0 {
            let plan = Ntt::for_len(height).and_then(|plan| plan.with_shift(native_element(shift)));
            or_panic(plan.and_then(|plan| run(plan.with_layout(Layout::RowMajor(width)))));
        }
    }
}

/// Takes every GPU.
impl<F: P3Field> Default for OnStreams<F> {
    fn default() -> Self {
        Self::new(or_panic(CudaStreams::all()))
    }
}

impl<F: P3Field> TwoAdicSubgroupDft<F> for OnStreams<F> {
    // The rows are stored in bit-reversed order, which is how Plonky3's provers commit to them.
    type Evaluations = BitReversedMatrixView<RowMajorMatrix<F>>;

    fn dft_batch(&self, matrix: RowMajorMatrix<F>) -> Self::Evaluations {
        self.coset_dft_batch(matrix, F::ONE)
    }

    fn coset_dft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> Self::Evaluations {
        Self::with_plan(matrix.height(), matrix.width, shift, |plan| {
            plan.with_evaluation_order(BitReversed).forward(&*self.streams, native_elements_mut(&mut matrix.values))
        });
        matrix.bit_reverse_rows()
    }

    fn idft_batch(&self, matrix: RowMajorMatrix<F>) -> RowMajorMatrix<F> {
        self.coset_idft_batch(matrix, F::ONE)
    }

    fn coset_idft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> RowMajorMatrix<F> {
        Self::with_plan(matrix.height(), matrix.width, shift, |plan| {
            plan.inverse(&*self.streams, native_elements_mut(&mut matrix.values))
        });
        matrix
    }

    fn coset_lde_batch(&self, mut matrix: RowMajorMatrix<F>, added_bits: usize, shift: F) -> Self::Evaluations {
        let log_blowup = added_bits.min(F::TWO_ADICITY + 1) as u32;
        Self::with_plan(matrix.height().saturating_mul(1 << log_blowup), matrix.width, shift, |plan| {
            grow(&mut matrix.values, plan.size() * matrix.width);
            plan.with_evaluation_order(BitReversed).extend(
                &*self.streams,
                log_blowup,
                Natural,
                native_elements_mut(&mut matrix.values),
            )
        });
        matrix.bit_reverse_rows()
    }
}
