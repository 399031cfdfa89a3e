//! Any bytes as a key, with a valid witness.
#![no_main]

use zkstreams_circom::Witness;
use zkstreams_fuzz::{FILES, check, load, seed_corpus};

libfuzzer_sys::fuzz_target!(init: seed_corpus(&FILES[0]), |key: &[u8]| {
    check(load(key).and_then(|prover| prover.prove(&Witness::parse(&FILES[1])?)));
});
