use ark_bn254::{Fr, G1Affine};
use ark_ec::AffineRepr;
use ark_ff::Field;
use testkit::{on_every_backend, random, streams};
use zkstreams::Backend;

use crate::circuit::{Witness, sequence};
use crate::protocol::{Proof, VerifyingKey};
use crate::prover::Prover;
use crate::upload;
use crate::verifier::{Rejection, verify};

on_every_backend!(
    one_proof_is_made_on_any_number_of_devices,
    a_changed_witness_is_rejected,
    a_changed_proof_is_rejected
);

const LOG_ROWS: u32 = 7;

fn prove(backend: Backend, devices: usize, change: impl Fn(&mut Witness)) -> (VerifyingKey, Proof) {
    let (set, secrets) = (streams(backend, devices), random::<Fr>(1, 3));
    let (circuit, mut witness) = sequence(LOG_ROWS, [secrets[0], secrets[1]]);
    change(&mut witness);
    let prover = Prover::new(&set, &circuit, secrets[2]).unwrap();
    (prover.key().clone(), prover.prove(upload(&set, &witness).unwrap()).unwrap())
}

fn one_proof_is_made_on_any_number_of_devices(backend: Backend) {
    let (key, proof) = prove(backend, 1, |_| ());
    assert_eq!(verify(&key, &proof), Ok(()));
    for devices in [2, 8] {
        assert_eq!(prove(backend, devices, |_| ()).1, proof, "{devices} devices");
    }
}

fn a_changed_witness_is_rejected(backend: Backend) {
    // No other cell equals the last `c`, so only its gate fails.
    let (key, proof) = prove(backend, 2, |[_, _, c]| *c.last_mut().unwrap() += Fr::ONE);
    assert_eq!(verify(&key, &proof), Err(Rejection::Constraints));
    // Every gate is symmetric in `a` and `b`, so only the permutation fails.
    let (key, proof) = prove(backend, 2, |[a, b, _]| std::mem::swap(&mut a[70], &mut b[70]));
    assert_eq!(verify(&key, &proof), Err(Rejection::Constraints));
}

fn a_changed_proof_is_rejected(backend: Backend) {
    let (key, proof) = prove(backend, 1, |_| ());
    for index in 0..proof.openings.len() {
        let mut changed = proof.clone();
        changed.openings[index] = G1Affine::generator();
        assert_eq!(verify(&key, &changed), Err(Rejection::Opening));
    }
    // Moving something from one piece of the quotient to another keeps the constraints, but not the opening.
    let mut transcript = crate::protocol::Transcript::new(&key);
    transcript.challenges::<2>(&proof.wires);
    transcript.challenges::<1>(&proof.product);
    let [zeta] = transcript.challenges(&proof.quotient);
    let mut changed = proof;
    let [.., t_0, t_1, _, _] = &mut changed.values;
    *t_0 += zeta.pow([1 << LOG_ROWS]);
    *t_1 -= Fr::ONE;
    assert_eq!(verify(&key, &changed), Err(Rejection::Opening));
}
