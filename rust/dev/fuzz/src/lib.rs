//! What both targets start from: a small key, and a witness that satisfies it.

use std::sync::LazyLock;
use std::{env, fs};

use testkit::circom::KnownKey;
use zkstreams_circom::{CudaStreams, Error, Prover, Result, Zkey};

static STREAMS: LazyLock<CudaStreams> = LazyLock::new(|| CudaStreams::cpu(1).expect("the CPU backend"));

/// The `.zkey` and the `.wtns`.
pub static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let KnownKey { key, witness } = KnownKey::new::<ark_bn254::Bn254>(&STREAMS[0], 3, 1);
    [key.to_bytes(), witness.to_bytes()]
});

/// Puts a valid file in the corpus, which is libFuzzer's first argument.
pub fn seed_corpus(contents: &[u8]) {
    let corpus = env::args().nth(1).expect("a corpus folder");
    if fs::metadata(&corpus).is_ok_and(|found| found.is_dir()) {
        fs::write(format!("{corpus}/valid"), contents).expect("a writable corpus");
    }
}

/// Reads and loads a key.
pub fn load(key: &[u8]) -> Result<Prover> {
    Prover::load(&*STREAMS, &Zkey::parse(key)?)
}

/// Whatever the files hold, an error must blame them, in one line.
pub fn check<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        assert!(!matches!(error, Error::Library(_)) && !error.to_string().contains('\n'), "{error}");
    }
}
