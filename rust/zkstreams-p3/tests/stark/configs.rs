//! A config for each field. Between them they have every width of Poseidon2.

use p3_challenger::DuplexChallenger;
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2Dit;
use p3_field::extension::BinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::StarkConfig;
use testkit::streams;
use zkstreams::Backend;
use zkstreams::stark::Spread;
use zkstreams_p3::{Config, FriMmcs, ResidentPcs};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub log_blowup: usize,
    pub log_final_poly_len: usize,
    pub max_log_arity: usize,
    pub cap_heights: [usize; 2],
    pub pow_bits: usize,
}

pub const PLAIN: Settings =
    Settings { log_blowup: 1, log_final_poly_len: 0, max_log_arity: 1, cap_heights: [0, 0], pow_bits: 0 };

pub const VARIED: [Settings; 4] = [
    PLAIN,
    Settings { log_blowup: 2, max_log_arity: 2, cap_heights: [2, 1], pow_bits: 3, ..PLAIN },
    Settings { log_blowup: 3, max_log_arity: 3, cap_heights: [1, 4], log_final_poly_len: 2, ..PLAIN },
    Settings { max_log_arity: 4, pow_bits: 7, ..PLAIN },
];

pub type Setup<SC> = (SC, FriParameters<FriMmcs<SC>>);

pub fn resident<SC: Config>((config, fri): &Setup<SC>, backend: Backend, count: usize) -> ResidentPcs<SC> {
    ResidentPcs::new(&streams(backend, count), config, fri).unwrap().with_spread(Spread::OverAll)
}

/// On one thread, Plonky3 finds the smallest witness.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

macro_rules! config {
    ($module:ident: $field:ty, $degree:literal, digest $digest:literal,
     sponge $sponge:ty = $new_sponge:path [$width:literal, $rate:literal],
     nodes $nodes:ty = $new_nodes:path [$node_width:literal]) => {
        pub mod $module {
            use super::*;

            pub type Val = $field;
            pub type Challenge = BinomialExtensionField<Val, $degree>;
            // Unpacked, which compiles sooner.
            pub type Mmcs = MerkleTreeMmcs<
                Val,
                Val,
                PaddingFreeSponge<$sponge, $width, $rate, $digest>,
                TruncatedPermutation<$nodes, 2, $digest, $node_width>,
                2,
                $digest,
            >;
            pub type Challenger = DuplexChallenger<Val, $sponge, $width, $rate>;
            pub type Pcs = TwoAdicFriPcs<Val, Radix2Dit<Val>, Mmcs, ExtensionMmcs<Val, Challenge, Mmcs>>;
            pub type Stark = StarkConfig<Pcs, Challenge, Challenger>;

            pub fn setup(settings: Settings) -> Setup<Stark> {
                setup_with(settings, $new_sponge(), $new_nodes())
            }

            pub fn setup_with(settings: Settings, sponge: $sponge, nodes: $nodes) -> Setup<Stark> {
                let [of_traces, of_layers] = settings.cap_heights.map(|height| {
                    Mmcs::new(PaddingFreeSponge::new(sponge.clone()), TruncatedPermutation::new(nodes.clone()), height)
                });
                let fri = FriParameters {
                    log_blowup: settings.log_blowup,
                    log_final_poly_len: settings.log_final_poly_len,
                    max_log_arity: settings.max_log_arity,
                    num_queries: 7,
                    batch_proof_of_work_bits: settings.pow_bits,
                    commit_proof_of_work_bits: settings.pow_bits / 2,
                    query_proof_of_work_bits: settings.pow_bits + 1,
                    mmcs: ExtensionMmcs::new(of_layers),
                };
                let config =
                    Stark::new(Pcs::new(Radix2Dit::default(), of_traces, fri.clone()), Challenger::new(sponge));
                (config.with_ood_proof_of_work_bits(settings.pow_bits), fri)
            }
        }
    };
}

config!(babybear: p3_baby_bear::BabyBear, 4, digest 8,
    sponge p3_baby_bear::Poseidon2BabyBear<24> = p3_baby_bear::default_babybear_poseidon2_24 [24, 16],
    nodes p3_baby_bear::Poseidon2BabyBear<16> = p3_baby_bear::default_babybear_poseidon2_16 [16]);
config!(koalabear: p3_koala_bear::KoalaBear, 4, digest 8,
    sponge p3_koala_bear::Poseidon2KoalaBear<16> = p3_koala_bear::default_koalabear_poseidon2_16 [16, 8],
    nodes p3_koala_bear::Poseidon2KoalaBear<24> = p3_koala_bear::default_koalabear_poseidon2_24 [24]);
config!(goldilocks: p3_goldilocks::Goldilocks, 2, digest 4,
    sponge p3_goldilocks::Poseidon2Goldilocks<12> = p3_goldilocks::default_goldilocks_poseidon2_12 [12, 7],
    nodes p3_goldilocks::Poseidon2Goldilocks<8> = p3_goldilocks::default_goldilocks_poseidon2_8 [8]);
