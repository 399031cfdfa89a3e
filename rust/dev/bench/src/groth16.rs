//! The `prove/groth16/` cases: whole calls of the adapters, transfers included.

use std::fs::{self, File};
use std::process::Command;
use std::time::Instant;

use ark_bn254::{Bn254, Fr, g1, g2};
use ark_ec::short_weierstrass::Affine;
use ark_groth16::{Groth16, ProvingKey, VerifyingKey};
use ark_std::rand::Rng;
use rayon::prelude::*;
use testkit::circom::KnownKey;
use testkit::{KnownBases, Reference, random, seeded};
use zkstreams::{BasesOptions, CudaStreams, Result, Stream};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark::{ArkGroup, ark_points};
use zkstreams_circom::{Witness, Zkey};

use crate::Case;
use crate::timing::Measurement;

fn points<P: ArkGroup<ScalarField: Reference>>(stream: &Stream, len: usize) -> Result<Vec<Affine<P>>> {
    Ok(ark_points(&KnownBases::<P>::new(stream, len).points.to_vec()?).to_vec())
}

pub fn run(case: &Case) -> Result<Measurement> {
    match case.variant {
        "file" => prove_from_files(case),
        "two-cores" => prove_on_two_cores(case),
        _ => prove(case),
    }
}

/// The key is random points and the constraints do not hold, which changes neither side's work. The two proofs must
/// still be equal.
fn prove(case: &Case) -> Result<Measurement> {
    const INPUTS: usize = 2;
    let streams = CudaStreams::on([0])?;
    let len = case.len() - 16;
    let first = points::<g1::Config>(&streams[0], 4 * case.len())?;
    let second = points::<g2::Config>(&streams[0], case.len())?;
    let part = |index: usize, len: usize| first[index * case.len()..][..len].to_vec();
    let key = ProvingKey::<Bn254> {
        vk: VerifyingKey {
            alpha_g1: first[len],
            beta_g2: second[len],
            gamma_g2: second[len + 1],
            delta_g2: second[len + 2],
            gamma_abc_g1: part(0, INPUTS),
        },
        beta_g1: first[len + 1],
        delta_g1: first[len + 2],
        a_query: part(0, len),
        b_g1_query: part(1, len),
        b_g2_query: second[..len].to_vec(),
        h_query: part(2, case.len() - 1),
        l_query: part(3, len - INPUTS),
    };
    let matrices = [1, 2, 3].map(|seed| {
        let terms = seeded(seed, 3 * len, |rng| (Fr::sample(rng), rng.gen_range(0..len)));
        terms.par_chunks(3).map(<[_]>::to_vec).collect::<Vec<_>>()
    });
    let mut assignment = random::<Fr>(4, len);
    assignment[0] = Fr::of(1);
    let blinding = Blinding { r: random(5, 1)[0], s: random(6, 1)[0] };

    let prover = if case.variant == "host-matrices" {
        Prover::new(&streams, &key, Reduction::Arkworks)?
    } else {
        Prover::with_matrices(&streams, &key, Reduction::Arkworks, &matrices, BasesOptions::default())?
    };
    let theirs = || {
        Groth16::<Bn254>::create_proof_with_reduction_and_matrices(
            &key,
            blinding.r,
            blinding.s,
            &matrices,
            INPUTS,
            len,
            &assignment,
        )
        .expect("a proof")
    };
    let ours = || prover.prove(&matrices, &assignment, blinding);
    let start = Instant::now();
    let expected = theirs();
    let their_ms = start.elapsed().as_secs_f64() * 1e3;
    assert_eq!(ours()?, expected, "wrong result");
    Ok(Measurement::of(&streams[0], || ours().map(drop))?.against_ms(their_ms))
}

/// In a process of its own, since threads that have started would keep their cores.
fn prove_on_two_cores(case: &Case) -> Result<Measurement> {
    let status = fs::read_to_string("/proc/self/status").expect("Linux");
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).expect("a list of cores");
    let number = |text: &str| text.parse::<usize>().expect("a core");
    let cores = allowed.trim().split(',').flat_map(|run| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        number(first)..=number(last)
    });
    let two: Vec<_> = cores.take(2).map(|core| core.to_string()).collect();

    let table = tempfile::NamedTempFile::new().expect("a file");
    let mut child = Command::new("taskset");
    child.args(["-c", &two.join(",")]).arg(std::env::current_exe().expect("a path")).arg(table.path());
    let output = child.arg(format!("prove/groth16/bn254/2^{}$", case.log_len)).output().expect("taskset");
    assert!(output.status.success(), "{output:?}");
    let table = fs::read_to_string(table.path()).expect("a table");
    let row: Vec<_> = table.lines().last().expect("a row").split('\t').collect();
    let peak_bytes = row[3].parse().expect("a size");
    Ok(Measurement { ms: row[1].parse().expect("a time"), baseline_ms: row[2].parse().ok(), peak_bytes })
}

/// What `zkstreams-prove` does, with the check of every point of the key. A proof that does not verify is an error.
fn prove_from_files(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let folder = tempfile::TempDir::new().expect("a folder");
    let path = |name: &str| folder.path().join(name);
    let KnownKey { key, witness } = KnownKey::new::<Bn254>(&streams[0], case.log_len, 1);
    for (name, file) in [("key", key), ("witness", witness)] {
        fs::write(path(name), file.to_bytes()).expect("room for the files");
    }
    // SAFETY: nothing writes these files any more.
    let map = |name| unsafe { memmap2::Mmap::map(&File::open(path(name))?) };
    let prove = || -> std::result::Result<(), Box<dyn std::error::Error>> {
        let prover = zkstreams_circom::Prover::load(&streams, &Zkey::parse(&map("key")?)?)?;
        let proof = prover.prove(&Witness::parse(&map("witness")?)?)?;
        fs::write(path("proof.json"), proof.proof_json())?;
        Ok(fs::write(path("public.json"), proof.public_json())?)
    };
    Measurement::of(&streams[0], || {
        prove().expect("a proof");
        // A new process would have no pool and no twiddles either.
        streams[0].trim_memory()
    })
}
