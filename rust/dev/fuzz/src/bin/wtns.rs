//! Any bytes as a witness, with a valid key.
#![no_main]

use std::sync::LazyLock;

use zkstreams_circom::{Prover, Witness};
use zkstreams_fuzz::{FILES, check, load, seed_corpus};

static PROVER: LazyLock<Prover> = LazyLock::new(|| load(&FILES[0]).expect("a valid key"));

libfuzzer_sys::fuzz_target!(init: seed_corpus(&FILES[1]), |witness: &[u8]| {
    check(Witness::parse(witness).and_then(|witness| PROVER.prove(&witness)));
});
