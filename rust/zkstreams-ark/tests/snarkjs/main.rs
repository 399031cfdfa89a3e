//! `Reduction::Circom` against snarkjs, which makes the keys and judges the proofs.

mod files;

use std::path::Path;
use std::thread;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ff::Field;
use ark_relations::gr1cs::Matrix;
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use serde_json::{Value, json};
use testkit::circom::Folder;
use testkit::{on_every_backend, streams};
use zkstreams::Backend;
use zkstreams::groth16::{self, Domain, Roots};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark::{ArkGroup, ArkPairing, native_element};

on_every_backend!(snarkjs_accepts_proofs_on_bn254, snarkjs_accepts_proofs_on_bls12_381);

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

struct LoadedKey<E: ArkPairing> {
    prover: Prover<E>,
    matrices: [Matrix<E::ScalarField>; 2],
    inputs: usize,
    vk_path: &'static str,
}

impl<E: ArkPairing> LoadedKey<E> {
    fn new(backend: Backend, path: &Path, vk_path: &'static str) -> Self {
        let (key, matrices) = files::read_key::<E>(path);
        assert!(matrices[0].len() >= 8, "a smaller key can hide a wrong root");
        let prover = Prover::new(&streams(backend, 2), &key, Reduction::Circom).unwrap();
        Self { prover, matrices, inputs: key.vk.gamma_abc_g1.len(), vk_path }
    }

    /// The public inputs, and a proof of them.
    fn claim(&self, assignment: &[E::ScalarField]) -> Value {
        let proof = self.prover.prove(&self.matrices, assignment, Blinding::random(&mut StdRng::seed_from_u64(1)));
        json!([self.vk_path, files::inputs_json(&assignment[1..self.inputs]), files::proof_json(&proof.unwrap())])
    }
}

fn check_proofs<E: ArkPairing>(backend: Backend, curve: &str) {
    let path = Path::new(SCRATCH).join(format!("snarkjs-{curve}-{backend:?}"));
    let folder = Folder::with_keys(path, curve, &[1], &[0, 3, 4]);

    let [zero, three, four] = [0, 3, 4].map(|x| files::read_witness(&folder.0.join(format!("powers1-{x}.wtns"))));
    let mut unsatisfying: Vec<E::ScalarField> = three.clone();
    unsatisfying[5] += E::ScalarField::ONE;
    let load = || LoadedKey::<E>::new(backend, &folder.0.join("powers1.zkey"), "powers1.vk.json");

    // Neither of the first two shows which roots the key has, and neither may mislead the later proofs.
    let key = load();
    let in_turn = [&zero, &unsatisfying, &three, &four, &unsatisfying, &zero].map(|assignment| key.claim(assignment));
    let key = &load();
    let at_once = thread::scope(|scope| {
        [&three, &zero, &four]
            .map(|assignment| scope.spawn(move || key.claim(assignment)))
            .map(|job| job.join().unwrap())
    });
    assert_eq!(
        folder.verdicts(&[&in_turn[..], &at_once].concat()),
        [true, false, true, true, false, true, true, true, true]
    );
}

fn snarkjs_accepts_proofs_on_bn254(backend: Backend) {
    check_proofs::<Bn254>(backend, "bn128");
}

fn snarkjs_accepts_proofs_on_bls12_381(backend: Backend) {
    check_proofs::<Bls12_381>(backend, "bls12381");
}

/// No test can afford a key of the largest size, so the domains are also compared by themselves.
fn check_domains<P: ArkGroup>(curve: &str) {
    let theirs = Folder(SCRATCH.into()).ask(&json!(["roots", curve]));
    let element = |decimal: &Value| native_element(decimal.as_str().unwrap().parse::<P::ScalarField>().ok().unwrap());
    for log_size in 0..=<P::ScalarField as ark_ff::FftField>::TWO_ADICITY {
        let root = element(&theirs["roots"][log_size as usize]);
        let shift = element(theirs["roots"].get(log_size as usize + 1).unwrap_or(&theirs["shift"]));
        let ours = groth16::domain::<P::Native>(log_size, groth16::Reduction::OddValues, Roots::OfSmallestNonResidue);
        assert_eq!(ours.unwrap(), Domain { root, shift }, "2^{log_size} on {curve}");
    }
}

#[test]
fn snarkjs_has_the_same_domain_at_every_size() {
    check_domains::<ark_bn254::g1::Config>("bn128");
    check_domains::<ark_bls12_381::g1::Config>("bls12381");
}

#[test]
#[ignore = "needs a folder in ZKSTREAMS_CIRCOM_DIR"]
fn snarkjs_accepts_the_proof_for_a_given_folder() {
    let folder = Folder::given();
    let key = LoadedKey::<Bls12_381>::new(Backend::Cpu, &folder.file_with("zkey"), "verification_key.json");
    assert_eq!(folder.verdicts(&[key.claim(&files::read_witness(&folder.file_with("wtns")))]), [true]);
}
