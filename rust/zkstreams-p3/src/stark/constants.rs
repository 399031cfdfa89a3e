//! The round constants of Plonky3's `default_*_poseidon2_*` permutations.

use p3_baby_bear as babybear;
use p3_field::PrimeField64;
use p3_goldilocks as goldilocks;
use p3_koala_bear as koalabear;
use zkstreams::hash::RoundConstants;

use crate::{P3Field, native_elements};

/// The round constants of one Poseidon2 permutation, which Plonky3's type does not give back.
#[derive(Clone, Debug)]
pub struct Poseidon2Constants<F: P3Field> {
    pub(super) width: usize,
    pub(super) rounds: RoundConstants<F::Native>,
}

impl<F: P3Field> Poseidon2Constants<F> {
    /// Those of the initial external rounds, the internal rounds and the terminal external rounds.
    pub fn new<const WIDTH: usize>(initial: &[[F; WIDTH]], internal: &[F], terminal: &[[F; WIDTH]]) -> Self {
        let [initial, internal, terminal] =
            [initial.as_flattened(), internal, terminal.as_flattened()].map(|list| native_elements(list).to_vec());
        Self { width: WIDTH, rounds: RoundConstants { initial, internal, terminal } }
    }

    /// For zkstreams' own [`Hash`](zkstreams::hash::Hash).
    pub fn rounds(&self) -> &RoundConstants<F::Native> {
        &self.rounds
    }
}

/// A field with Poseidon2 in both Plonky3 and zkstreams.
pub trait Poseidon2Field: P3Field + PrimeField64 {
    /// Those of Plonky3's default permutations: the narrow one, and then the wide one.
    fn default_constants() -> [Poseidon2Constants<Self>; 2];
}

impl Poseidon2Field for babybear::BabyBear {
    fn default_constants() -> [Poseidon2Constants<Self>; 2] {
        [
            Poseidon2Constants::new(
                &babybear::BABYBEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
                &babybear::BABYBEAR_POSEIDON2_RC_16_INTERNAL,
                &babybear::BABYBEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
            ),
            Poseidon2Constants::new(
                &babybear::BABYBEAR_POSEIDON2_RC_24_EXTERNAL_INITIAL,
                &babybear::BABYBEAR_POSEIDON2_RC_24_INTERNAL,
                &babybear::BABYBEAR_POSEIDON2_RC_24_EXTERNAL_FINAL,
            ),
        ]
    }
}

impl Poseidon2Field for koalabear::KoalaBear {
    fn default_constants() -> [Poseidon2Constants<Self>; 2] {
        [
            Poseidon2Constants::new(
                &koalabear::KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
                &koalabear::KOALABEAR_POSEIDON2_RC_16_INTERNAL,
                &koalabear::KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
            ),
            Poseidon2Constants::new(
                &koalabear::KOALABEAR_POSEIDON2_RC_24_EXTERNAL_INITIAL,
                &koalabear::KOALABEAR_POSEIDON2_RC_24_INTERNAL,
                &koalabear::KOALABEAR_POSEIDON2_RC_24_EXTERNAL_FINAL,
            ),
        ]
    }
}

impl Poseidon2Field for goldilocks::Goldilocks {
    fn default_constants() -> [Poseidon2Constants<Self>; 2] {
        [
            Poseidon2Constants::new(
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_8_EXTERNAL_INITIAL,
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_8_INTERNAL,
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_8_EXTERNAL_FINAL,
            ),
            Poseidon2Constants::new(
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_12_EXTERNAL_INITIAL,
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_12_INTERNAL,
                &goldilocks::GOLDILOCKS_POSEIDON2_RC_12_EXTERNAL_FINAL,
            ),
        ]
    }
}
