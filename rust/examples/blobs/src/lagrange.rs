//! Checks a setup's Lagrange points against its G2 points, which the library does not use. For an older file, which has no
//! monomial points, nothing else shows that they are in order.

use ark_bls12_381::{Bls12_381, g1, g2};
use ark_ec::pairing::Pairing;
use zkstreams::bls12_381::Fr;
use zkstreams::{Field, Ntt, msm};
use zkstreams_ark::ark_point;
use zkstreams_kzg::{FIELD_ELEMENTS_PER_BLOB, KzgSettings};

use crate::Outcome;

/// In the right order, x * p(x) commits to the secret times what p(x) does. Any p will do whose values all differ, since
/// this is to catch a mix-up and not a forgery.
pub fn check_order(kzg: &KzgSettings) -> Outcome<()> {
    let [one, secret, ..] = *kzg.trusted_setup().g2_monomial() else { return Ok(()) };
    let paired = |coefficients: &[Fr], factor| -> Outcome<_> {
        let mut values = coefficients.to_vec();
        values.resize(FIELD_ELEMENTS_PER_BLOB, Fr::default());
        Ntt::for_len(values.len())?.forward(kzg.streams(), &mut values)?;
        let commitment = ark_point::<g1::Config>(msm(kzg.streams(), kzg.trusted_setup().g1_lagrange(), &values)?);
        Ok(Bls12_381::pairing(commitment, ark_point::<g2::Config>(factor)))
    };
    let x_times_p: Vec<_> = (0..FIELD_ELEMENTS_PER_BLOB as u64).map(Fr::from_u64).collect();
    if paired(&x_times_p, one)? != paired(&x_times_p[1..], secret)? {
        return Err(
            "its Lagrange points do not fit its G2 points: they are out of order, as when bit-reversed, or from \
                    another ceremony"
                .into(),
        );
    }
    Ok(())
}
