//! What prover and verifier both know: the key, the proof, and how challenges are drawn.

use ark_bn254::{Fr, G1Affine, G2Affine};
use ark_ff::PrimeField;
use ark_serialize::CanonicalSerialize;

/// The quotient has three times the degree of a column, and is committed in that many pieces.
pub const QUOTIENT_PIECES: usize = 3;

/// The polynomials that are opened: 3 selectors, 3 columns of the permutation, 3 wires, the grand product and the pieces.
pub const POLYNOMIALS: usize = 10 + QUOTIENT_PIECES;

#[derive(Clone, Debug)]
pub struct VerifyingKey {
    pub log_rows: u32,
    /// To the selectors and the permutation.
    pub fixed: [G1Affine; 6],
    /// The secret of the setup, times the generator of G2.
    pub tau: G2Affine,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub wires: [G1Affine; 3],
    pub product: G1Affine,
    pub quotient: [G1Affine; QUOTIENT_PIECES],
    /// Of all polynomials at the challenge zeta, and then of the grand product one row further.
    pub values: [Fr; POLYNOMIALS + 1],
    /// KZG proofs for those two points.
    pub openings: [G1Affine; 2],
}

/// Makes each challenge depend on the key and on all messages before it.
pub struct Transcript(merlin::Transcript);

impl Transcript {
    pub fn new(key: &VerifyingKey) -> Self {
        let mut transcript = Self(merlin::Transcript::new(b"zkstreams plonk example"));
        transcript.absorb(&(key.log_rows, key.fixed, key.tau));
        transcript
    }

    /// Takes in a message of the prover's, and answers it.
    pub fn challenges<const N: usize>(&mut self, message: &impl CanonicalSerialize) -> [Fr; N] {
        self.absorb(message);
        [0; N].map(|_| {
            let mut bytes = [0; 64];
            self.0.challenge_bytes(b"challenge", &mut bytes);
            Fr::from_le_bytes_mod_order(&bytes)
        })
    }

    fn absorb(&mut self, message: &impl CanonicalSerialize) {
        let mut bytes = Vec::new();
        message.serialize_compressed(&mut bytes).expect("a Vec takes any number of bytes");
        self.0.append_message(b"message", &bytes);
    }
}
