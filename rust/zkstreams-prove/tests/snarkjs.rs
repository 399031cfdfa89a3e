//! The program against snarkjs, which makes the keys and judges the proofs.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use testkit::circom::Folder;

const PROGRAM: &str = env!("CARGO_BIN_EXE_zkstreams-prove");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

fn run(folder: &Folder, arguments: &str) -> Output {
    Command::new(PROGRAM).args(arguments.split(' ')).current_dir(&folder.0).output().unwrap()
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The commands of the manual's page, as they are written there.
fn manuals_commands() -> Vec<&'static str> {
    let lines = include_str!("../../../docs/groth16.md").lines();
    lines.filter(|line| line.starts_with("zkstreams-prove ")).collect()
}

fn check_proofs(curve: &str) -> Folder {
    const OUTPUTS: [usize; 3] = [0, 1, 11];
    let folder = Folder::with_keys(Path::new(SCRATCH).join(format!("prove-{curve}")), curve, &OUTPUTS, &[0, 3]);
    let mut claims = Vec::new();
    for (outputs, x) in OUTPUTS.into_iter().flat_map(|outputs| [(outputs, 0), (outputs, 3)]) {
        let output = run(&folder, &format!("powers{outputs}.zkey powers{outputs}-{x}.wtns proof.json public.json"));
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
        let [public, proof] = ["public.json", "proof.json"].map(|name| read_json(&folder.0.join(name)));
        assert_eq!((public.as_array().unwrap().len(), &proof["curve"]), (outputs, &json!(curve)));
        claims.push(json!([format!("powers{outputs}.vk.json"), public, proof]));
    }
    let mut false_claim = claims[5].clone();
    false_claim[1][10] = json!("7");
    claims.push(false_claim);
    assert_eq!(folder.verdicts(&claims), [true, true, true, true, true, true, false]);
    folder
}

#[test]
fn snarkjs_accepts_proofs_on_bls12_381() {
    check_proofs("bls12381");
}

#[test]
fn snarkjs_accepts_proofs_on_bn254_and_those_of_the_manual() {
    let folder = check_proofs("bn128");

    folder.ask(&json!(["plonk", "powers1", "plonk.zkey"]));
    let refused = run(&folder, "plonk.zkey powers1-3.wtns proof.json public.json");
    let line = "error: plonk.zkey: it is a key for PLONK, not for Groth16: make one with `snarkjs groth16 setup`\n";
    assert_eq!((refused.status.code(), String::from_utf8(refused.stderr).unwrap()), (Some(1), line.into()));

    let piped = run(&folder, "powers0.zkey powers0-3.wtns /dev/null /dev/stdout");
    assert_eq!(piped.stdout, b"[]\n");
    let log = folder.0.join("log");
    fs::write(&log, "kept\n").unwrap();
    let mut logged = Command::new(PROGRAM);
    logged.args(["powers0.zkey", "powers0-3.wtns", "/dev/null", "/dev/stderr"]).current_dir(&folder.0);
    assert!(logged.stderr(fs::OpenOptions::new().append(true).open(&log).unwrap()).status().unwrap().success());
    assert!(fs::read(log).unwrap().starts_with(b"kept\n[]\n"));

    for (from, to) in [("powers1.zkey", "circuit.zkey"), ("powers1-3.wtns", "witness.wtns")] {
        fs::copy(folder.0.join(from), folder.0.join(to)).unwrap();
    }
    fs::create_dir_all(folder.0.join("witnesses")).unwrap();
    fs::copy(folder.0.join("powers1-0.wtns"), folder.0.join("witnesses/first.wtns")).unwrap();
    assert_eq!(manuals_commands().len(), 2);
    for command in manuals_commands() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).env("PATH", Path::new(PROGRAM).parent().unwrap());
        assert!(shell.current_dir(&folder.0).output().unwrap().status.success(), "{command}");
    }
    let claims = ["", "proofs/first."].map(|start| {
        let [public, proof] = ["public", "proof"].map(|name| read_json(&folder.0.join(format!("{start}{name}.json"))));
        json!(["powers1.vk.json", public, proof])
    });
    assert_eq!(folder.verdicts(&claims), [true, true]);
}

#[test]
#[ignore = "needs a folder in ZKSTREAMS_CIRCOM_DIR"]
fn snarkjs_accepts_the_proof_for_a_given_folder() {
    let folder = Folder::given();
    let [proof, public] = ["given-proof.json", "given-public.json"].map(|name| Path::new(SCRATCH).join(name));
    let files = [&folder.file_with("zkey"), &folder.file_with("wtns"), &proof, &public];
    assert!(Command::new(PROGRAM).args(files).status().unwrap().success());
    assert_eq!(folder.verdicts(&[json!(["verification_key.json", read_json(&public), read_json(&proof)])]), [true]);
}
