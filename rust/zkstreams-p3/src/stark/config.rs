//! The configs that the devices can prove for, and what their types tell about them.

use p3_challenger::{CanObserve, DuplexChallenger, FieldChallenger, GrindingChallenger};
use p3_commit::{ExtensionMmcs, Mmcs, Pcs};
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{ExtensionField, PrimeField64};
use p3_fri::{BatchMultiOpening, FriProof, TwoAdicFriPcs};
use p3_merkle_tree::{MerkleCap, MerkleTreeMmcs, PrunedMerklePaths};
use p3_symmetric::{CryptographicPermutation, PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::{StarkConfig, StarkGenericConfig};
use zkstreams::Contains;
use zkstreams::hash::Shape;

use super::Poseidon2Field;
use crate::{P3Element, P3Field};

/// The commitment of a config.
pub type Cap<SC> = <<SC as Config>::Mmcs as Mmcs<<SC as Config>::Val>>::Commitment;

/// What commits to the layers of a config's FRI.
pub type FriMmcs<SC> = ExtensionMmcs<<SC as Config>::Val, <SC as Config>::Extension, <SC as Config>::Mmcs>;

/// The proof of a config's polynomial commitment scheme.
pub type OpeningProof<SC> = TwoAdicFriProof<<SC as Config>::Val, <SC as Config>::Extension, <SC as Config>::Mmcs>;

type TwoAdicFriProof<F, EF, M> = FriProof<EF, ExtensionMmcs<F, EF, M>, F, Vec<BatchMultiOpening<F, M>>>;

/// zkstreams' types for a config's two fields.
pub(super) type Base<SC> = <<SC as Config>::Val as P3Field>::Native;
pub(super) type Wide<SC> = <<SC as Config>::Extension as Challenge<<SC as Config>::Val>>::Wide;

/// A `StarkConfig` with these parts, and any DFT:
///
/// - BabyBear or KoalaBear with the extension of degree 4, or Goldilocks with that of degree 2.
/// - A `TwoAdicFriPcs` on a binary `MerkleTreeMmcs` of a `PaddingFreeSponge` and a `TruncatedPermutation`, and on the
///   `ExtensionMmcs` of one of the same type.
/// - A `DuplexChallenger`.
///
/// Types do not tell which permutations those have, so that is checked when a prover is made. The compiler refuses any
/// other config, such as a hiding one:
///
/// ```compile_fail,E0277
/// fn prove<Dft, Mmcs, FriMmcs, Rng, Challenge, Challenger>(
///     _: zkstreams_p3::ResidentPcs<
///         p3_uni_stark::StarkConfig<p3_fri::HidingFriPcs<p3_baby_bear::BabyBear, Dft, Mmcs, FriMmcs, Rng>, Challenge, Challenger>,
///     >,
/// ) {
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "zkstreams does not support this STARK config",
    label = "it needs a `TwoAdicFriPcs` on Merkle trees of Poseidon2, and a `DuplexChallenger`",
    note = "hiding configs, circle STARKs and hashes of bytes are not supported: use `p3_uni_stark::prove` for those"
)]
pub trait Config:
    StarkGenericConfig<
        Challenge = <Self as Config>::Extension,
        Challenger = <Self as Config>::Duplex,
        Pcs: Pcs<
            <Self as Config>::Extension,
            <Self as Config>::Duplex,
            Domain = TwoAdicMultiplicativeCoset<<Self as Config>::Val>,
            Commitment = Cap<Self>,
            Proof = OpeningProof<Self>,
        >,
    >
{
    /// The field of the trace.
    type Val: Poseidon2Field;
    /// The field of the challenges.
    type Extension: Challenge<Self::Val>;
    /// What commits to the trace.
    type Mmcs: SpongeMmcs<Self::Val>;
    /// The challenger.
    type Duplex: Duplex<Self::Val> + CanObserve<Cap<Self>>;
}

impl<F, EF, Dft, M, C> Config for StarkConfig<TwoAdicFriPcs<F, Dft, M, ExtensionMmcs<F, EF, M>>, EF, C>
where
    F: Poseidon2Field,
    EF: Challenge<F>,
    M: SpongeMmcs<F>,
    C: Duplex<F> + CanObserve<M::Commitment>,
    Self: StarkGenericConfig<
            Challenge = EF,
            Challenger = C,
            Pcs: Pcs<
                EF,
                C,
                Domain = TwoAdicMultiplicativeCoset<F>,
                Commitment = M::Commitment,
                Proof = TwoAdicFriProof<F, EF, M>,
            >,
        >,
{
    type Val = F;
    type Extension = EF;
    type Mmcs = M;
    type Duplex = C;
}

// Other crates cannot name the traits below, so only the types here have them.

/// An extension of `F` that zkstreams has.
pub trait Challenge<F: P3Field>: ExtensionField<F> + P3Element<Native = Self::Wide> {
    type Wide: zkstreams::ExtensionField<Base = F::Native> + Contains<F::Native>;
}

impl<F: P3Field, EF> Challenge<F> for EF
where
    EF: ExtensionField<F> + P3Element<Native: zkstreams::ExtensionField<Base = F::Native> + Contains<F::Native>>,
{
    type Wide = EF::Native;
}

#[diagnostic::on_unimplemented(
    message = "zkstreams does not support this MMCS",
    note = "it needs a binary `MerkleTreeMmcs` of a `PaddingFreeSponge` and a `TruncatedPermutation`, without hiding"
)]
pub trait SpongeMmcs<F: P3Field>: Mmcs<F, Commitment: PartialEq> {
    const SPONGE: Shape;
    const COMPRESSION: Shape;

    /// Both take digests that lie end to end.
    fn cap(digests: &[F]) -> Self::Commitment;
    fn paths(digests: &[F]) -> Self::MultiProof;

    fn cap_length(cap: &Self::Commitment) -> usize;
}

const fn shape(width: usize, rate: usize, digest_length: usize) -> Shape {
    Shape { width: width as u32, rate: rate as u32, digest_length: digest_length as u32 }
}

impl<F: P3Field, P, PW, S, C, const WIDTH: usize, const RATE: usize, const DIGEST: usize, const NODE_WIDTH: usize>
    SpongeMmcs<F>
    for MerkleTreeMmcs<
        P,
        PW,
        PaddingFreeSponge<S, WIDTH, RATE, DIGEST>,
        TruncatedPermutation<C, 2, DIGEST, NODE_WIDTH>,
        2,
        DIGEST,
    >
where
    Self: Mmcs<F, Commitment = MerkleCap<F, [F; DIGEST]>, MultiProof = PrunedMerklePaths<F, DIGEST>>,
{
    const SPONGE: Shape = shape(WIDTH, RATE, DIGEST);
    const COMPRESSION: Shape = shape(NODE_WIDTH, DIGEST, DIGEST);

    fn cap(digests: &[F]) -> Self::Commitment {
        MerkleCap::new(digests.as_chunks().0.to_vec())
    }

    fn paths(digests: &[F]) -> Self::MultiProof {
        PrunedMerklePaths { sibling_hashes: digests.as_chunks().0.to_vec() }
    }

    fn cap_length(cap: &Self::Commitment) -> usize {
        cap.roots().len()
    }
}

#[diagnostic::on_unimplemented(
    message = "zkstreams does not support this challenger",
    note = "it grinds only for a `DuplexChallenger`"
)]
pub trait Duplex<F: PrimeField64>: FieldChallenger<F> + GrindingChallenger<Witness = F> {
    const SHAPE: Shape;

    /// The state that observing one more element and sampling would permute, and the place of that element.
    fn next_state(&self) -> (Vec<F>, usize);

    fn permuted(&self, state: &[F]) -> Vec<F>;
}

impl<F: PrimeField64, P, const WIDTH: usize, const RATE: usize> Duplex<F> for DuplexChallenger<F, P, WIDTH, RATE>
where
    P: CryptographicPermutation<[F; WIDTH]>,
    Self: GrindingChallenger<Witness = F>,
{
    const SHAPE: Shape = shape(WIDTH, RATE, RATE);

    fn next_state(&self) -> (Vec<F>, usize) {
        let buffered = self.input_buffer.len();
        let mut state = self.sponge_state.to_vec();
        state[..RATE].fill(F::ZERO);
        state[..buffered].copy_from_slice(&self.input_buffer);
        // The first element of the capacity counts what is absorbed.
        state[RATE] += F::from_usize(buffered + 1);
        (state, buffered)
    }

    fn permuted(&self, state: &[F]) -> Vec<F> {
        self.permutation.permute(std::array::from_fn(|i| state[i])).to_vec()
    }
}
