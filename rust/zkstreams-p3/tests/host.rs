//! What the adapter does on the host. These tests watch or limit the whole process, so they have one of their own.

use std::env;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::Command;

use p3_baby_bear::BabyBear;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use testkit::random;
use zkstreams::CudaStreams;
use zkstreams_p3::Dft;

fn extend(dft: &impl TwoAdicSubgroupDft<BabyBear>) -> Vec<BabyBear> {
    let matrix = RowMajorMatrix::new(random(1, 256 * 5), 5);
    dft.coset_lde_batch(matrix, 1, BabyBear::new(31)).to_row_major_matrix().values
}

#[test]
fn the_default_never_works_on_the_cpu_backend() {
    let cpu = CudaStreams::cpu(1).unwrap();
    let peak = || cpu[0].memory_usage().unwrap().peak;
    let expected = extend(&Radix2DitParallel::default());
    assert!(extend(&Dft::default()) == expected);
    assert_eq!(peak(), 0);
    assert!(extend(&Dft::on(cpu.try_clone().unwrap())) == expected);
    assert!(peak() > 0);
}

#[test]
fn the_inverse_of_a_matrix_without_columns_is_empty() {
    fn default_to_share_and_catch<T: Default + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() -> T {
        T::default()
    }
    let dft: Dft<BabyBear> = default_to_share_and_catch();
    let (empty, shift) = (|| RowMajorMatrix::new(Vec::new(), 0), BabyBear::new(31));
    assert_eq!([dft.idft_batch(empty()), dft.coset_idft_batch(empty(), shift)], [empty(), empty()]);
}

#[test]
fn a_large_extension_needs_no_new_thread() {
    // No stack of this size can be mapped, so none of Rust's threads can start.
    let huge_stack = (1u64 << 60).to_string();
    if env::var("RUST_MIN_STACK").as_ref() != Ok(&huge_stack) {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--test-threads=1", "needs_no_new_thread"]).env("RUST_MIN_STACK", huge_stack);
        let output = child.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && report.contains("1 passed"), "{report}");
    }
    assert!(std::thread::Builder::new().spawn(|| ()).is_err());
    // Constant columns, which grow by enough for two threads to share the padding.
    let row: Vec<_> = (0..1 << 20).map(BabyBear::new).collect();
    let dft = Dft::on(CudaStreams::cpu(1).unwrap());
    let extended = dft.lde_batch(RowMajorMatrix::new(row.repeat(2), row.len()), 3).bit_reverse_rows();
    assert!(extended.values == row.repeat(16));
}
