//! `Reduction::Circom` against snarkjs, which makes the keys and judges the proofs. `scripts/setup circom` installs it.

mod files;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, thread};

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ff::Field;
use ark_relations::gr1cs::Matrix;
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use serde_json::{Value, json};
use testkit::{on_every_backend, streams};
use zkstreams::Backend;
use zkstreams::groth16::{self, Domain, Roots};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark::{ArkGroup, ArkPairing, native_element};

on_every_backend!(snarkjs_accepts_proofs_on_bn254, snarkjs_accepts_proofs_on_bls12_381);

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

static NODE_MODULES: LazyLock<PathBuf> = LazyLock::new(|| {
    let tools = output_of(&mut Command::new(Path::new(CRATE).join("../../scripts/tools-dir")));
    let modules = Path::new(tools.trim_end()).join("circom/node_modules");
    assert!(modules.is_dir(), "{} is missing: run scripts/setup circom", modules.display());
    modules
});

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {out}{errors}");
    out
}

/// Runs a command of `oracle.cjs` in a folder.
fn snarkjs(folder: &Path, arguments: &[&str]) -> Value {
    let mut node = Command::new("node");
    node.arg(Path::new(CRATE).join("tests/snarkjs/oracle.cjs")).args(arguments);
    serde_json::from_str(&output_of(node.current_dir(folder).env("NODE_PATH", &*NODE_MODULES))).unwrap()
}

/// snarkjs's verdict on each claim, by the folder's verification key.
fn verdicts(folder: &Path, claims: &[Value]) -> Vec<bool> {
    serde_json::from_value(snarkjs(folder, &["verify", "verification_key.json", &json!(claims).to_string()])).unwrap()
}

struct LoadedKey<E: ArkPairing> {
    prover: Prover<E>,
    matrices: [Matrix<E::ScalarField>; 2],
    inputs: usize,
}

impl<E: ArkPairing> LoadedKey<E> {
    fn new(backend: Backend, path: &Path) -> Self {
        let (key, matrices) = files::read_key::<E>(path);
        assert!(matrices[0].len() >= 8, "a smaller key can hide a wrong root");
        let prover = Prover::new(&streams(backend, 2), &key, Reduction::Circom).unwrap();
        Self { prover, matrices, inputs: key.vk.gamma_abc_g1.len() }
    }

    /// The public inputs, and a proof of them.
    fn claim(&self, assignment: &[E::ScalarField]) -> Value {
        let proof = self.prover.prove(&self.matrices, assignment, Blinding::random(&mut StdRng::seed_from_u64(1)));
        json!([files::inputs_json(&assignment[1..self.inputs]), files::proof_json(&proof.unwrap())])
    }
}

fn check_proofs<E: ArkPairing>(backend: Backend, curve: &str) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("snarkjs-{curve}-{backend:?}"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("powers.circom"), include_str!("powers.circom")).unwrap();
    let mut circom = Command::new(NODE_MODULES.join(".bin/circom2"));
    output_of(circom.args(["powers.circom", "--r1cs", "--wasm", "--prime", curve]).current_dir(&folder));
    snarkjs(&folder, &["setup", curve, "0", "3", "4"]);

    let [zero, three, four] = [0, 3, 4].map(|x| files::read_witness(&folder.join(format!("{x}.wtns"))));
    let mut unsatisfying: Vec<E::ScalarField> = three.clone();
    unsatisfying[5] += E::ScalarField::ONE;
    let load = || LoadedKey::<E>::new(backend, &folder.join("powers.zkey"));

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
        verdicts(&folder, &[&in_turn[..], &at_once].concat()),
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
    let theirs = snarkjs(Path::new(CRATE), &["roots", curve]);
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

/// The folder has one `.zkey` on BLS12-381, one `.wtns` and `verification_key.json`.
#[test]
#[ignore = "needs a folder in ZKSTREAMS_CIRCOM_DIR"]
fn snarkjs_accepts_the_proof_for_a_given_folder() {
    let folder = PathBuf::from(env::var_os("ZKSTREAMS_CIRCOM_DIR").expect("ZKSTREAMS_CIRCOM_DIR should be set"));
    let file = |extension: &str| {
        let mut paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        paths.find(|path| path.extension().is_some_and(|own| own == extension)).expect(extension)
    };
    let claim = LoadedKey::<Bls12_381>::new(Backend::Cpu, &file("zkey")).claim(&files::read_witness(&file("wtns")));
    assert_eq!(verdicts(&folder, &[claim]), [true]);
}
