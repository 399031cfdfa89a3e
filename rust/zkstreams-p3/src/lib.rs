//! Plonky3 on zkstreams, for BabyBear, KoalaBear and Goldilocks. With the feature `stark`, a `Prover` keeps a whole proof
//! on the devices. For only the `TwoAdicSubgroupDft`, change one line:
//!
//! ```
//! # use p3_baby_bear::BabyBear as Val;
//! type Dft = zkstreams_p3::Dft<Val>; // was Radix2DitParallel<Val>
//! # use p3_dft::TwoAdicSubgroupDft;
//! # assert_eq!(Dft::default().dft(vec![Val::new(3), Val::new(1)]), [Val::new(4), Val::new(2)]);
//! ```

mod grow;
mod layout;
mod on_streams;
#[cfg(feature = "stark")]
mod stark;

use std::panic::{RefUnwindSafe, UnwindSafe};

pub use layout::*;
use on_streams::OnStreams;
use p3_dft::{Layout, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::TwoAdicField;
use p3_matrix::bitrev::BitReversedMatrixView;
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixView, RowMajorMatrixViewMut};
#[cfg(feature = "stark")]
pub use stark::*;
pub use zkstreams;
use zkstreams::{CudaStreams, Result};

mod sealed {
    pub trait Sealed {}
}

/// A Plonky3 field that zkstreams has, in the same stored form.
pub trait P3Field: TwoAdicField + Ord + sealed::Sealed {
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

/// Transforms host matrices on a stream set, divided by columns.
///
/// `default()` takes every GPU. Where there is none it leaves the work to Plonky3's [`Radix2DitParallel`], which is much
/// faster than zkstreams' CPU backend.
///
/// The trait has no way to report an error, so a failure panics with zkstreams' message.
#[derive(Clone, Debug)]
pub struct Dft<F>(Engine<F>);

#[derive(Clone, Debug)]
enum Engine<F> {
    Streams(OnStreams<F>),
    Plonky3(Radix2DitParallel<F>),
}

// Catching a panic is the only way to handle a failure. Plonky3's caches lack these traits, but hold only finished tables.
impl<F: UnwindSafe> UnwindSafe for Dft<F> {}
impl<F: RefUnwindSafe> RefUnwindSafe for Dft<F> {}

impl<F: P3Field> Dft<F> {
    /// Works on these streams, even if they are the CPU backend's.
    pub fn on(streams: CudaStreams) -> Self {
        Self(Engine::Streams(OnStreams::new(streams)))
    }
}

fn or_panic<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("zkstreams: {error}"))
}

impl<F: P3Field> Default for Dft<F> {
    fn default() -> Self {
        Self(match or_panic(zkstreams::gpu_count()) {
            0 => Engine::Plonky3(Radix2DitParallel::default()),
            _ => Engine::Streams(OnStreams::default()),
        })
    }
}

/// Calls a method of whichever engine a `Dft` has.
macro_rules! on_engine {
    ($dft:ident.$method:ident($matrix:ident $(, $argument:expr)*)) => {
        match &$dft.0 {
            Engine::Plonky3(engine) if $matrix.width > 0 => engine.$method($matrix $(, $argument)*),
            // Plonky3's panics on a matrix without columns. Ours can invert it, and needs no stream for that.
            Engine::Plonky3(_) => OnStreams::new(CudaStreams::from_iter([])).$method($matrix $(, $argument)*),
            Engine::Streams(engine) => engine.$method($matrix $(, $argument)*),
        }
    };
}

// These are all the methods that either engine overrides.
impl<F: P3Field> TwoAdicSubgroupDft<F> for Dft<F> {
    type Evaluations = BitReversedMatrixView<RowMajorMatrix<F>>;

    fn dft_batch(&self, matrix: RowMajorMatrix<F>) -> Self::Evaluations {
        on_engine!(self.dft_batch(matrix))
    }

    fn coset_dft_batch(&self, matrix: RowMajorMatrix<F>, shift: F) -> Self::Evaluations {
        on_engine!(self.coset_dft_batch(matrix, shift))
    }

    fn idft_batch(&self, matrix: RowMajorMatrix<F>) -> RowMajorMatrix<F> {
        on_engine!(self.idft_batch(matrix))
    }

    fn coset_idft_batch(&self, matrix: RowMajorMatrix<F>, shift: F) -> RowMajorMatrix<F> {
        on_engine!(self.coset_idft_batch(matrix, shift))
    }

    fn coset_lde_batch(&self, matrix: RowMajorMatrix<F>, added_bits: usize, shift: F) -> Self::Evaluations {
        on_engine!(self.coset_lde_batch(matrix, added_bits, shift))
    }

    fn coset_lde_batch_with_transform<T>(
        &self,
        matrix: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: T,
    ) -> Self::Evaluations
    where
        T: FnOnce(&mut RowMajorMatrixViewMut<'_, F>, Layout),
    {
        on_engine!(self.coset_lde_batch_with_transform(matrix, added_bits, shift, transform))
    }

    fn coset_lde_batch_with_blocks<T, K, C>(
        &self,
        matrix: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: T,
        make_consumer: K,
    ) -> Self::Evaluations
    where
        T: FnOnce(&mut RowMajorMatrixViewMut<'_, F>, Layout),
        K: FnOnce(usize) -> C,
        C: Fn(usize, RowMajorMatrixView<'_, F>) + Sync,
    {
        on_engine!(self.coset_lde_batch_with_blocks(matrix, added_bits, shift, transform, make_consumer))
    }
}
