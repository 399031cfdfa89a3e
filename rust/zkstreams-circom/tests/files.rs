//! Keys and witnesses from a known trapdoor, whole and damaged. `zkstreams-prove` has the tests against snarkjs.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use testkit::circom::KnownKey;
use testkit::{on_every_backend, seeded, streams};
use zkstreams::{Backend, BasesOptions, CudaStreams, Placement};
use zkstreams_circom::{Curve, Error, KeyOptions, Proof, Prover, Result, Trust, Witness, Zkey};

on_every_backend!(
    proofs_verify_and_differ,
    sections_may_come_in_any_order,
    an_invalid_point_is_refused_unless_the_key_is_trusted,
    a_witness_that_does_not_fit_is_named,
);

const G1_BYTES: usize = 64;

fn prove_with(set: &CudaStreams, key: &[u8], witness: &[u8], options: KeyOptions) -> Result<Proof> {
    Prover::load_with(set, &Zkey::parse(key)?, options)?.prove(&Witness::parse(witness)?)
}

fn prove(set: &CudaStreams, files: &KnownKey) -> Result<Proof> {
    prove_with(set, &files.key.to_bytes(), &files.witness.to_bytes(), KeyOptions::default())
}

fn small(set: &CudaStreams) -> KnownKey {
    KnownKey::new::<Bn254>(&set[0], 4, 2)
}

#[track_caller]
fn assert_refused(set: &CudaStreams, change: impl FnOnce(&mut KnownKey), cause: &str) {
    let mut files = small(set);
    change(&mut files);
    let message = prove(set, &files).unwrap_err().to_string();
    assert!(message.contains(cause) && !message.contains('\n'), "{message}");
}

fn proofs_verify_and_differ(backend: Backend) {
    let sharded = KeyOptions::default().with_bases(BasesOptions::default().with_placement(Placement::Sharded));
    for (count, public_signals) in [(1, 0), (3, 1), (8, 20)] {
        let set = streams(backend, count);
        for (curve, files) in [
            (Curve::Bn254, KnownKey::new::<Bn254>(&set[0], 7, public_signals)),
            (Curve::Bls12_381, KnownKey::new::<Bls12_381>(&set[0], 6, public_signals)),
        ] {
            let (key, witness) = (files.key.to_bytes(), files.witness.to_bytes());
            let (key, witness) = (Zkey::parse(&key).unwrap(), Witness::parse(&witness).unwrap());
            assert_eq!((key.curve(), key.public_signals()), (curve, public_signals));
            let prover = Prover::load_with(&set, &key, sharded).unwrap();
            let [first, second] = std::thread::scope(|scope| {
                [(); 2].map(|()| scope.spawn(|| prover.prove(&witness).unwrap())).map(|job| job.join().unwrap())
            });
            assert_ne!(first.proof_json(), second.proof_json(), "the blinding should be fresh");
            assert_eq!(first.public_json(), second.public_json());
            assert_eq!(first.public_json().matches('"').count(), 2 * public_signals);
        }
    }
}

fn sections_may_come_in_any_order(backend: Backend) {
    let set = streams(backend, 1);
    let mut files = small(&set);
    let expected = prove(&set, &files).unwrap();
    for file in [&mut files.key, &mut files.witness] {
        // An odd length also leaves every later section misaligned.
        file.sections.push((10, vec![0; 3]));
        file.sections.reverse();
    }
    assert_eq!(prove(&set, &files).unwrap().public_json(), expected.public_json());
}

fn an_invalid_point_is_refused_unless_the_key_is_trusted(backend: Backend) {
    let set = streams(backend, 2);
    let trusted = KeyOptions::default().with_trust(Trust::Trusted);
    for (section, list) in [(5, " a[4]"), (6, "b_in_g1[4]"), (7, "b_in_g2[2]"), (8, "witness[4]"), (9, "quotient[4]")] {
        let mut files = small(&set);
        files.key.section(section)[4 * G1_BYTES] ^= 1;
        let error = prove(&set, &files).unwrap_err();
        assert!(matches!(error, Error::Malformed(_)) && error.to_string().contains(list), "{error}");
        let unchecked = prove_with(&set, &files.key.to_bytes(), &files.witness.to_bytes(), trusted);
        assert!(matches!(unchecked, Err(Error::Unsatisfied)), "{unchecked:?}");
    }
    assert_refused(&set, |files| files.key.section(3)[G1_BYTES] ^= 1, "a point of its verifying key is invalid");
    assert_refused(&set, |files| files.key.section(2)[468..][..G1_BYTES].fill(0), "delta is infinity");
}

fn a_witness_that_does_not_fit_is_named(backend: Backend) {
    let set = streams(backend, 1);
    let [larger, on_bls] = [KnownKey::new::<Bn254>(&set[0], 5, 2), KnownKey::new::<Bls12_381>(&set[0], 4, 2)];
    assert_refused(&set, |files| files.witness = larger.witness, "it has 29 values, but the key has 13 variables");
    assert_refused(&set, |files| files.witness = on_bls.witness, "a witness for bls12381, but the key is for bn128");
    assert_refused(&set, |files| files.witness.section(2)[5 * 32] ^= 1, "does not satisfy the key's constraints");
    assert_refused(&set, |files| files.witness.section(2)[0] = 2, "its first value should be 1");
    assert_refused(&set, |files| files.witness.section(2)[5 * 32 + 31] = 0xff, "element 5");
    assert_refused(&set, |files| files.witness.section(1)[4] ^= 2, "neither bn128 nor bls12381");
}

#[test]
fn every_cut_is_refused_by_the_reader() {
    let files = small(&streams(Backend::Cpu, 1));
    let (key, witness) = (files.key.to_bytes(), files.witness.to_bytes());
    let errors = (4..key.len()).map(|len| Zkey::parse(&key[..len]).unwrap_err());
    for error in errors.chain((4..witness.len()).map(|len| Witness::parse(&witness[..len]).unwrap_err())) {
        assert!(error.to_string().starts_with("it is cut short"), "{error}");
    }
}

#[test]
fn a_header_that_disagrees_with_its_file_is_refused() {
    const VARIABLES: usize = 72;
    let set = streams(Backend::Cpu, 1);
    let largest =
        |section: u32, at: usize| move |files: &mut KnownKey| files.key.section(section)[at..][..4].fill(0xff);
    assert_refused(&set, largest(2, VARIABLES), "4294967295 points of A, or 274877906880 bytes, but it has 832");
    assert_refused(&set, largest(2, VARIABLES + 4), "4294967295 public signals among 13 variables");
    assert_refused(&set, largest(2, VARIABLES + 8), "4294967295 points of H");
    assert_refused(&set, largest(2, 0), "header is too short");
    assert_refused(&set, largest(2, 4), "its coordinates are not");
    assert_refused(&set, largest(4, 0), "4294967295 coefficients");
    assert_refused(&set, largest(4, 4), "term 0 is of matrix 4294967295");
    assert_refused(&set, largest(4, 8), "term 0 is in row 4294967295");
    assert_refused(&set, largest(4, 12), "and column 4294967295");
    assert_refused(&set, largest(4, 44), "term 0: its coefficient");
    assert_refused(&set, |files| files.witness.section(1)[36..].fill(0xff), "4294967295 values");
    assert_refused(&set, |files| drop(files.key.sections.pop()), "it has no section 9");
    assert_refused(&set, |files| files.key.sections.push((5, Vec::new())), "it has section 5 twice");
    assert_refused(&set, |files| files.key.section(1)[0] = 10, "a key for fflonk");
}

#[test]
fn another_kind_of_file_is_named() {
    for (contents, kind) in [(&b""[..], "empty"), (b"r1cs\x01", "a circuit"), (b"{\n", "JSON"), (b"zke", "of no kind")]
    {
        let message = Zkey::parse(contents).unwrap_err().to_string();
        assert!(message.starts_with(&format!("it should be a proving key (.zkey), but is {kind}")), "{message}");
    }
}

/// The search of `make fuzz`, from fixed seeds. A change that leaves a proof cannot have changed what it proves.
#[test]
fn a_changed_byte_is_refused_or_harmless() {
    use ark_std::rand::Rng;

    let set = streams(Backend::Cpu, 1);
    let files = KnownKey::new::<Bn254>(&set[0], 3, 1);
    let expected = prove(&set, &files).unwrap();
    let whole = [files.key.to_bytes(), files.witness.to_bytes()];
    // Every byte of the headers, and some others.
    let others = seeded(1, 60, |rng| (0, rng.gen_range(0..whole[0].len())));
    for (file, at) in (0..124).map(|at| (0, at)).chain((0..80).map(|at| (1, at))).chain(others) {
        let mut changed = whole.clone();
        changed[file][at] ^= 1 << (at % 8);
        match prove_with(&set, &changed[0], &changed[1], KeyOptions::default()) {
            Ok(proof) => assert_eq!(proof.public_json(), expected.public_json()),
            Err(error) => assert!(!matches!(error, Error::Library(_)), "byte {at} of file {file}: {error}"),
        }
    }
}
