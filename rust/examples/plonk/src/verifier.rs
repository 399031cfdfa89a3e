//! The verifier, on arkworks alone.

use ark_bn254::{Bn254, Fr, G1Affine, G1Projective, G2Affine};
use ark_ec::pairing::Pairing;
use ark_ec::{AffineRepr, VariableBaseMSM};
use ark_ff::{AdditiveGroup, Field};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

use crate::circuit::wire_shifts;
use crate::protocol::{POLYNOMIALS, Proof, Transcript, VerifyingKey};

#[derive(Debug, PartialEq)]
pub enum Rejection {
    /// The values do not satisfy the constraints.
    Constraints,
    /// They are not those of the committed polynomials.
    Opening,
}

pub fn verify(key: &VerifyingKey, proof: &Proof) -> Result<(), Rejection> {
    let mut transcript = Transcript::new(key);
    let [beta, gamma] = transcript.challenges(&proof.wires);
    let [alpha] = transcript.challenges(&proof.product);
    let [zeta] = transcript.challenges(&proof.quotient);
    let [nu] = transcript.challenges(&proof.values);
    let [mu] = transcript.challenges(&proof.openings);
    let rows = Radix2EvaluationDomain::<Fr>::new(1 << key.log_rows).expect("a size that the field has");

    let [q_m, q_l, q_c, s_a, s_b, s_c, a, b, c, z, t_0, t_1, t_2, z_next] = proof.values;
    let cells = |labels: [Fr; 3]| [a, b, c].iter().zip(labels).map(|(w, l)| beta * l + w + gamma).product::<Fr>();
    let vanishing = rows.evaluate_vanishing_polynomial(zeta);
    let is_first_row =
        vanishing * ((zeta - Fr::ONE) * rows.size_as_field_element()).inverse().ok_or(Rejection::Constraints)?;
    let gate = q_m * a * b + q_l * (a + b) + q_c - c;
    let step = z_next * cells([s_a, s_b, s_c]) - z * cells(wire_shifts().map(|shift| shift * zeta));
    let start = is_first_row * (z - Fr::ONE);
    let quotient = t_0 + (vanishing + Fr::ONE) * (t_1 + (vanishing + Fr::ONE) * t_2);
    if (gate * alpha + step) * alpha + start != quotient * vanishing {
        return Err(Rejection::Constraints);
    }

    // An opening W of C to v at x satisfies tau * W = C - v * G + x * W. The two are checked as one, weighed by mu.
    let commitments = [&key.fixed[..], &proof.wires, &[proof.product], &proof.quotient].concat();
    let powers: Vec<Fr> = (0..POLYNOMIALS as u64).map(|exponent| nu.pow([exponent])).collect();
    let value = proof.values[..POLYNOMIALS].iter().rev().fold(Fr::ZERO, |sum, value| sum * nu + value);
    let [here, next] = proof.openings;
    let right = G1Projective::msm_unchecked(&commitments, &powers) + proof.product * mu
        - G1Affine::generator() * (value + mu * z_next)
        + here * zeta
        + next * (mu * zeta * rows.group_gen());
    if Bn254::pairing(next * mu + here, key.tau) != Bn254::pairing(right, G2Affine::generator()) {
        return Err(Rejection::Opening);
    }
    Ok(())
}
