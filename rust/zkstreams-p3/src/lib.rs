//! Plonky3's `TwoAdicSubgroupDft` on zkstreams, for BabyBear, KoalaBear and Goldilocks. Change one line:
//!
//! ```
//! # use p3_baby_bear::BabyBear as Val;
//! type Dft = zkstreams_p3::Dft<Val>; // was Radix2DitParallel<Val>
//! # use p3_dft::TwoAdicSubgroupDft;
//! # assert_eq!(Dft::default().dft(vec![Val::new(3), Val::new(1)]), [Val::new(4), Val::new(2)]);
//! ```

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{slice, thread};

use p3_dft::TwoAdicSubgroupDft;
use p3_field::TwoAdicField;
use p3_matrix::Matrix;
use p3_matrix::bitrev::{BitReversedMatrixView, BitReversibleMatrix};
use p3_matrix::dense::RowMajorMatrix;
pub use zkstreams;
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{CudaStreams, Layout, Ntt, Result};

mod sealed {
    pub trait Sealed {}
}

/// A Plonky3 field that zkstreams has, in the same stored form.
pub trait P3Field: TwoAdicField + sealed::Sealed {
    /// The same field in zkstreams.
    type Native: zkstreams::Field;
}

macro_rules! fields {
    ($($theirs:ty => $ours:ty),*) => {$(
        impl sealed::Sealed for $theirs {}

        impl P3Field for $theirs {
            type Native = $ours;
        }
    )*};
}

fields!(p3_baby_bear::BabyBear => zkstreams::BabyBear, p3_koala_bear::KoalaBear => zkstreams::KoalaBear, p3_goldilocks::Goldilocks => zkstreams::Goldilocks);

fn native<F: P3Field>(values: &mut [F]) -> &mut [F::Native] {
    const { assert!(size_of::<F>() == size_of::<F::Native>() && align_of::<F>() == align_of::<F::Native>()) };
    // SAFETY: both are transparent wrappers of one integer, and zkstreams writes only reduced values.
    unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
}

/// Pads with zeros. Faulting in a large result page by page takes longer than computing it, so this keeps the pages that
/// the vector has, and touches the new ones as huge pages on every core.
fn grow<F: P3Field>(values: &mut Vec<F>, len: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    const BYTES_PER_THREAD: usize = 16 << 20;
    let added = len - values.len();
    values.reserve_exact(added);
    let fresh = &mut values.spare_capacity_mut()[..added];
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(size_of_val(fresh) / BYTES_PER_THREAD);
    if threads < 2 {
        return values.resize(len, F::ZERO);
    }
    let page_offset = fresh.as_ptr().cast::<u8>().align_offset(HUGE_PAGE);
    let advised = (size_of_val(fresh) - page_offset) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: advice about whole pages inside the vector, which changes none of their contents.
    unsafe { libc::madvise(fresh.as_mut_ptr().byte_add(page_offset).cast(), advised, libc::MADV_HUGEPAGE) };
    thread::scope(|scope| {
        for part in fresh.chunks_mut(added.div_ceil(threads)) {
            scope.spawn(|| part.fill(MaybeUninit::new(F::ZERO)));
        }
    });
    // SAFETY: the capacity is there, and every added element has been written.
    unsafe { values.set_len(len) };
}

/// Transforms host matrices on a stream set, divided by columns. `default()` takes [`CudaStreams::auto`].
///
/// The trait has no way to report an error, so a failure panics with zkstreams' message.
#[derive(Clone, Debug)]
pub struct Dft<F> {
    streams: Arc<CudaStreams>,
    field: PhantomData<F>,
}

impl<F: P3Field> Dft<F> {
    /// Works on these streams.
    pub fn on(streams: CudaStreams) -> Self {
        Self { streams: Arc::new(streams), field: PhantomData }
    }

    /// A matrix without columns has no height, and needs no work.
    fn with_plan(height: usize, width: usize, shift: F, run: impl FnOnce(Ntt<F::Native>) -> Result<()>) {
        if width > 0 {
            let plan = Ntt::for_len(height).and_then(|plan| plan.with_shift(native(&mut [shift])[0]));
            or_panic(plan.and_then(|plan| run(plan.with_layout(Layout::RowMajor(width)))));
        }
    }
}

fn or_panic<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("zkstreams: {error}"))
}

impl<F: P3Field> Default for Dft<F> {
    fn default() -> Self {
        Self::on(or_panic(CudaStreams::auto()))
    }
}

impl<F: P3Field> TwoAdicSubgroupDft<F> for Dft<F> {
    // The rows are stored in bit-reversed order, which is how Plonky3's provers commit to them.
    type Evaluations = BitReversedMatrixView<RowMajorMatrix<F>>;

    fn dft_batch(&self, matrix: RowMajorMatrix<F>) -> Self::Evaluations {
        self.coset_dft_batch(matrix, F::ONE)
    }

    fn coset_dft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> Self::Evaluations {
        Self::with_plan(matrix.height(), matrix.width, shift, |plan| {
            plan.with_evaluation_order(BitReversed).forward(&*self.streams, native(&mut matrix.values))
        });
        matrix.bit_reverse_rows()
    }

    fn idft_batch(&self, matrix: RowMajorMatrix<F>) -> RowMajorMatrix<F> {
        self.coset_idft_batch(matrix, F::ONE)
    }

    fn coset_idft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> RowMajorMatrix<F> {
        Self::with_plan(matrix.height(), matrix.width, shift, |plan| {
            plan.inverse(&*self.streams, native(&mut matrix.values))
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
                native(&mut matrix.values),
            )
        });
        matrix.bit_reverse_rows()
    }
}
