//! A proof and its public signals, as snarkjs writes them.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use serde_json::{Value, json};
use zkstreams_ark::ArkPairing;

use crate::Curve;

/// A proof that its key's verifier has accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    proof_json: String,
    public_json: String,
}

impl Proof {
    pub(crate) fn new<E: ArkPairing>(curve: Curve, proof: &ark_groth16::Proof<E>, public: &[E::ScalarField]) -> Self {
        let proof = json!({
            "pi_a": projective(proof.a),
            "pi_b": projective(proof.b),
            "pi_c": projective(proof.c),
            "protocol": "groth16",
            "curve": curve.to_string(),
        });
        let public: Value = public.iter().copied().map(decimal).collect();
        Self { proof_json: format!("{proof:#}\n"), public_json: format!("{public:#}\n") }
    }

    /// The contents of `proof.json`.
    pub fn proof_json(&self) -> &str {
        &self.proof_json
    }

    /// The contents of `public.json`: the circuit's outputs, then its public inputs.
    pub fn public_json(&self) -> &str {
        &self.public_json
    }
}

fn decimal<F: PrimeField>(number: F) -> Value {
    number.into_bigint().to_string().into()
}

/// Three coordinates, each of them a pair in G2.
fn projective<P: SWCurveConfig>(point: Affine<P>) -> Value {
    let (zero, one) = (P::BaseField::ZERO, P::BaseField::ONE);
    let coordinate = |value: P::BaseField| {
        let mut parts: Vec<_> = value.to_base_prime_field_elements().map(decimal).collect();
        if parts.len() == 1 { parts.remove(0) } else { parts.into() }
    };
    point.xy().map_or([zero, one, zero], |(x, y)| [x, y, one]).into_iter().map(coordinate).collect()
}
