//! Checks that a setup's points are the Lagrange basis. Any other valid points would give wrong commitments and no error.

use ark_bls12_381::{Bls12_381, G1Affine, g1};
use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use zkstreams::Order::BitReversed;
use zkstreams::bls12_381::Fr;
use zkstreams::{Field, Ntt};
use zkstreams_ark::ark_point;

use crate::files::{BLOB_ELEMENTS, Setup};
use crate::{Kzg, Outcome};

/// Commits to polynomials whose commitments are known, or known to be related.
pub fn check(kzg: &Kzg, setup: &Setup) -> Outcome<()> {
    if commit(kzg, &[1])? != G1Affine::generator() {
        return Err(if setup.lagrange[0].1 == G1Affine::generator() {
            "its G1 points are in monomial form, since the first is the generator; the Lagrange form must come first"
        } else {
            "its G1 points are not in Lagrange form, since they do not sum to the generator"
        }
        .into());
    }
    // The sum is blind to the order. But with the right one, x * p(x) commits to the secret times what p(x) does. Any p
    // will do whose values all differ, since this is to catch a mix-up and not a forgery.
    let Some([one, secret]) = setup.g2_powers else { return Ok(()) };
    let x_times_p: Vec<_> = (0..BLOB_ELEMENTS as u64).collect();
    let p = &x_times_p[1..];
    if Bls12_381::pairing(commit(kzg, &x_times_p)?, one) != Bls12_381::pairing(commit(kzg, p)?, secret) {
        return Err(
            "its Lagrange points do not fit its G2 points: they are out of order, as when bit-reversed, or from \
                    another ceremony"
                .into(),
        );
    }
    Ok(())
}

/// The commitment to the polynomial with these coefficients, lowest first.
fn commit(kzg: &Kzg, coefficients: &[u64]) -> Outcome<G1Affine> {
    let mut blob: Vec<_> = coefficients.iter().copied().map(Fr::from_u64).collect();
    blob.resize(BLOB_ELEMENTS, Fr::default());
    Ntt::for_len(BLOB_ELEMENTS)?.with_evaluation_order(BitReversed).forward(&kzg.streams, &mut blob)?;
    Ok(ark_point::<g1::Config>(kzg.bases.msm(&kzg.streams, &blob)?))
}
