//! The config of the `prove/plonky3/keccak/` cases, which the benchmark shares with this library.

use p3_challenger::DuplexChallenger;
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2DitParallel;
use p3_field::Field;
use p3_field::extension::BinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_koala_bear::{KoalaBear, Poseidon2KoalaBear, default_koalabear_poseidon2_16};
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::StarkConfig;

type Permutation = Poseidon2KoalaBear<16>;
type Packed = <KoalaBear as Field>::Packing;
type Mmcs = MerkleTreeMmcs<
    Packed,
    Packed,
    PaddingFreeSponge<Permutation, 16, 8, 8>,
    TruncatedPermutation<Permutation, 2, 8, 16>,
    2,
    8,
>;
type Challenge = BinomialExtensionField<KoalaBear, 4>;
type FriMmcs = ExtensionMmcs<KoalaBear, Challenge, Mmcs>;
type Pcs = TwoAdicFriPcs<KoalaBear, Radix2DitParallel<KoalaBear>, Mmcs, FriMmcs>;
type Config = StarkConfig<Pcs, Challenge, DuplexChallenger<KoalaBear, Permutation, 16, 8>>;

/// Blowup 2, 100 queries and 16 bits of grinding.
pub fn config() -> (Config, FriParameters<FriMmcs>) {
    let permutation = default_koalabear_poseidon2_16();
    let mmcs =
        Mmcs::new(PaddingFreeSponge::new(permutation.clone()), TruncatedPermutation::new(permutation.clone()), 0);
    let fri = FriParameters::new_benchmark(FriMmcs::new(mmcs.clone()));
    let pcs = Pcs::new(Radix2DitParallel::default(), mmcs, fri.clone());
    (Config::new(pcs, DuplexChallenger::new(permutation)), fri)
}
