//! Plonky3's LDE and prover behind a few C functions. Plonky3 picks its vector instructions when it is compiled, so a benchmark
//! that must also run without AVX-512 can only have them in a separate library.

mod keccak;
mod phases;

use std::sync::LazyLock;
use std::{mem, slice};

use p3_baby_bear::BabyBear;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_keccak_air::{KeccakAir, NUM_KECCAK_COLS};
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use rayon::prelude::*;

type Values = RowMajorMatrix<BabyBear>;

/// It keeps its twiddles from one call to the next, as a prover's does.
static DFT: LazyLock<Radix2DitParallel<BabyBear>> = LazyLock::new(Radix2DitParallel::default);

/// A copy of `len` values, in rows of `width`.
///
/// # Safety
/// `values` must point to `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matrix_create(values: *const BabyBear, len: usize, width: usize) -> Box<Values> {
    // SAFETY: the caller vouches for the array.
    let values = unsafe { slice::from_raw_parts(values, len) };
    Box::new(Values::new(values.par_iter().copied().collect(), width))
}

/// Replaces each column by its values on the coset of `shift` twice as large, in bit-reversed order.
#[unsafe(no_mangle)]
pub extern "C" fn matrix_extend(matrix: &mut Values, shift: &BabyBear) {
    let input = Values::new(mem::take(&mut matrix.values), matrix.width);
    *matrix = DFT.coset_lde_batch(input, 1, *shift).bit_reverse_rows().to_row_major_matrix();
}

/// The values, row after row, and their count.
#[unsafe(no_mangle)]
pub extern "C" fn matrix_values(matrix: &Values, len: &mut usize) -> *const BabyBear {
    *len = matrix.values.len();
    matrix.values.as_ptr()
}

/// Frees a matrix.
#[unsafe(no_mangle)]
pub extern "C" fn matrix_destroy(_matrix: Box<Values>) {}

/// Proves a trace of the Keccak AIR, and gives the milliseconds of its three phases.
///
/// # Safety
/// `values` must point to `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn prove_keccak(values: *const KoalaBear, len: usize, phase_ms: &mut [f64; 3]) {
    // SAFETY: the caller vouches for the array.
    let values = unsafe { slice::from_raw_parts(values, len) };
    // With room for its extension, as Plonky3's own examples leave.
    let mut trace = RowMajorMatrix::new(Vec::with_capacity(2 * len), NUM_KECCAK_COLS);
    trace.values.par_extend(values);
    let config = keccak::config().0;
    *phase_ms = phases::time(|| p3_uni_stark::prove(&config, &KeccakAir {}, trace, &[]).expect("a proof"));
}
