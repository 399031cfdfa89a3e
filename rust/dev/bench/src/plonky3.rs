//! The `prove/plonky3-lde/` case: a whole call of the adapter, transfers included, against Plonky3 on every core.

use std::ffi::c_void;
use std::slice;

use p3_baby_bear::BabyBear;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use rayon::prelude::*;
use testkit::{assert_same, random};
use zkstreams::{CudaStreams, Result};
use zkstreams_p3::Dft;

use crate::Case;
use crate::baseline::Baseline;
use crate::batch::coset_shift;
use crate::timing::{Measurement, median_ms_from};

fn shift() -> BabyBear {
    coset_shift::<zkstreams::BabyBear>()
}

fn extend(dft: &impl TwoAdicSubgroupDft<BabyBear>, matrix: RowMajorMatrix<BabyBear>) -> Vec<BabyBear> {
    dft.coset_lde_batch(matrix, 1, shift()).bit_reverse_rows().to_row_major_matrix().values
}

/// A matrix that belongs to the library of `baselines/plonky3`.
struct ForeignMatrix<'a> {
    library: &'a Baseline,
    handle: *mut c_void,
}

impl<'a> ForeignMatrix<'a> {
    fn new(library: &'a Baseline, values: &[BabyBear], width: usize) -> Self {
        let create = library.function::<extern "C" fn(*const BabyBear, usize, usize) -> *mut c_void>("matrix_create");
        Self { library, handle: create(values.as_ptr(), values.len(), width) }
    }

    fn extended(self) -> Self {
        self.library.function::<extern "C" fn(*mut c_void, &BabyBear)>("matrix_extend")(self.handle, &shift());
        self
    }

    fn values(&self) -> &[BabyBear] {
        let values =
            self.library.function::<extern "C" fn(*mut c_void, &mut usize) -> *const BabyBear>("matrix_values");
        let mut len = 0;
        let first = values(self.handle, &mut len);
        // SAFETY: the library gives the matrix's own array, which only calls that consume `self` change or free.
        unsafe { slice::from_raw_parts(first, len) }
    }
}

impl Drop for ForeignMatrix<'_> {
    fn drop(&mut self) {
        self.library.function::<extern "C" fn(*mut c_void)>("matrix_destroy")(self.handle);
    }
}

pub fn lde(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let (ours, theirs) = (Dft::on(streams.try_clone()?), Radix2DitParallel::default());
    let values = random::<BabyBear>(1, case.len() * case.batch);
    // Each call consumes its input, so a fresh copy is made outside the timing.
    let input = || RowMajorMatrix::new(values.par_iter().copied().collect(), case.batch);
    let expected = extend(&theirs, input());
    assert_same(&extend(&ours, input()), &expected, "our extension");
    streams[0].reset_memory_peak()?;
    let ms = median_ms_from(input, |matrix| Ok(extend(&ours, matrix)))?;
    let measurement = Measurement { ms, baseline_ms: None, peak_bytes: streams[0].memory_usage()?.peak }
        .against_ms(median_ms_from(input, |matrix| Ok(extend(&theirs, matrix)))?);

    let Some(library) = Baseline::plonky3_avx512() else { return Ok(measurement) };
    let input = || ForeignMatrix::new(&library, &values, case.batch);
    assert_same(input().extended().values(), &expected, "Plonky3's extension with AVX-512");
    Ok(measurement.against_ms(median_ms_from(input, |matrix| Ok(matrix.extended()))?))
}
