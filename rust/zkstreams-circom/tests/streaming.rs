//! Apart from the other tests, because a memory limit holds for the whole process.

use ark_bn254::Bn254;
use testkit::circom::KnownKey;
use testkit::{on_every_backend, streams};
use zkstreams::Backend;
use zkstreams_circom::{KeyOptions, Prover, Trust, Witness, Zkey};

on_every_backend!(a_key_larger_than_the_memory_streams_from_the_host);

fn a_key_larger_than_the_memory_streams_from_the_host(backend: Backend) {
    let set = streams(backend, 1);
    let mut files = KnownKey::new::<Bn254>(&set[0], if backend == Backend::Cpu { 14 } else { 18 }, 1);
    let (key, witness) = (files.key.to_bytes(), files.witness.to_bytes());
    set[0].trim_memory().unwrap();
    set[0].set_memory_limit(Some(key.len() / 10 * 9)).unwrap();

    let trusted = KeyOptions::default().with_trust(Trust::Trusted);
    let prover = Prover::load_with(&set, &Zkey::parse(&key).unwrap(), trusted).unwrap();
    let witness = Witness::parse(&witness).unwrap();
    // There is room for only one at a time.
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| prover.prove(&witness).unwrap());
        }
    });
    drop(prover);

    files.key.section(5)[10_000 * 64] ^= 1;
    let error = Prover::load(&set, &Zkey::parse(&files.key.to_bytes()).unwrap()).unwrap_err();
    assert!(error.to_string().contains(" a[10000] "), "{error}");
}
