//! The `merkle/` cases: a tree over a resident matrix, with Poseidon2 of width 16, to its root on the host.

use p3_commit::Mmcs;
use p3_field::Field;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CryptographicPermutation, PaddingFreeSponge, TruncatedPermutation};
use testkit::{Reference, assert_same, random};
use zkstreams::hash::{Hash, Shape};
use zkstreams::merkle::{Scheme, Tree};
use zkstreams::{CudaStreams, Major, Result, Split};
use zkstreams_p3::{Poseidon2Field, native_elements};

use crate::Case;
use crate::timing::Measurement;

/// A macro, since Plonky3's MMCS asks more of its field than a bound could say in a line.
macro_rules! case {
    ($name:ident, $field:ty, $permutation:path) => {
        pub fn $name(case: &Case) -> Result<Measurement> {
            type Packed = <$field as Field>::Packing;
            let (sponge, compression) = hashes::<$field, _>($permutation());
            let mmcs = MerkleTreeMmcs::<Packed, Packed, _, _, 2, 8>::new(sponge, compression, 0);
            run::<$field>(case, |matrix| mmcs.commit_matrix(matrix).0.roots()[0])
        }
    };
}

case!(koalabear, p3_koala_bear::KoalaBear, p3_koala_bear::default_koalabear_poseidon2_16);
case!(babybear, p3_baby_bear::BabyBear, p3_baby_bear::default_babybear_poseidon2_16);

fn hashes<F: Clone, P: CryptographicPermutation<[F; 16]>>(
    permutation: P,
) -> (PaddingFreeSponge<P, 16, 8, 8>, TruncatedPermutation<P, 2, 8, 16>) {
    (PaddingFreeSponge::new(permutation.clone()), TruncatedPermutation::new(permutation))
}

fn run<F: Poseidon2Field + Reference>(
    case: &Case,
    reference_root: impl Fn(RowMajorMatrix<F>) -> [F; 8],
) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let values = random::<F>(1, case.len() * case.batch);
    let major = if case.variant == "row-major" { Major::Row } else { Major::Column };
    let matrix = (streams.scatter_matrix(native_elements(&values), case.batch, Major::Row, Split::ByRows)?)
        .reshard(major, Split::ByRows)?;
    let hash = Hash::poseidon2(Shape { width: 16, rate: 8, digest_length: 8 }, F::default_constants()[0].rounds())?;
    let root = || Tree::new(Scheme { sponge: &hash, compression: &hash, cap_height: 0 }, &matrix)?.cap();
    assert_same(&root()?, native_elements(&reference_root(RowMajorMatrix::new(values, case.batch))), "the root");
    Measurement::of(&streams[0], || root().map(drop))
}
