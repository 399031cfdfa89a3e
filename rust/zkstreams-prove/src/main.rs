//! Proves circom witnesses with a snarkjs key, and writes snarkjs's JSON.

mod files;
mod job;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::{fs, thread};

use clap::Parser;
use files::{Outcome, about};
use job::Job;
use zkstreams_circom::zkstreams::Backend;
use zkstreams_circom::{CudaStreams, KeyOptions, Prover, Trust, Witness, Zkey};

/// While one proof is on the devices, the host reads the next and verifies the last.
const PROOFS_IN_FLIGHT: usize = 3;

const NO_GPU: &str = "note: no GPU is visible, so the proof was made on the CPU, which is far slower";

/// Makes a Groth16 proof on every GPU, verifies it, and writes it as snarkjs does.
#[derive(Parser)]
#[command(
    name = "zkstreams-prove",
    version,
    override_usage = "zkstreams-prove [--trust-key] KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json\n       \
                      zkstreams-prove [--trust-key] KEY.zkey --out DIR --witnesses WITNESS.wtns..."
)]
struct Arguments {
    /// The proving key, from `snarkjs groth16 setup`
    #[arg(value_name = "KEY.zkey")]
    key: PathBuf,
    /// The witness, from circom's generator
    #[arg(value_name = "WITNESS.wtns", required_unless_present = "witnesses", conflicts_with = "witnesses")]
    witness: Option<PathBuf>,
    /// Where the proof goes
    #[arg(value_name = "PROOF.json", required_unless_present = "witnesses")]
    proof: Option<PathBuf>,
    /// Where the public signals go
    #[arg(value_name = "PUBLIC.json", required_unless_present = "witnesses")]
    public: Option<PathBuf>,
    /// Prove each of these on one loaded key. A bad one does not stop the rest
    #[arg(long, num_args = 1.., value_name = "WITNESS.wtns", requires = "out")]
    witnesses: Vec<PathBuf>,
    /// For each NAME.wtns, write DIR/NAME.proof.json and DIR/NAME.public.json
    #[arg(long, value_name = "DIR", requires = "witnesses", conflicts_with = "witness")]
    out: Option<PathBuf>,
    /// Do not check that the key's points are on their curve and in its subgroup
    #[arg(long)]
    trust_key: bool,
}

impl Arguments {
    fn load(&self, streams: &CudaStreams, key: &Zkey<'_>) -> Outcome<Prover> {
        let trust = if self.trust_key { Trust::Trusted } else { Trust::Checked };
        about(&self.key, Prover::load_with(streams, key, KeyOptions::default().with_trust(trust)))
    }
}

/// Everything that can be refused without the devices is, since a large key takes seconds to load.
fn prove_one(arguments: &Arguments, key: &Zkey<'_>, job: &Job, progress: &mut impl Write) -> Outcome<()> {
    job::check_outputs(&arguments.key, std::slice::from_ref(job))?;
    let contents = files::map(&job.witness)?;
    about(&job.witness, Witness::parse(&contents).and_then(|witness| key.check_fits(&witness)))?;
    let streams = CudaStreams::auto()?;
    job.run(&arguments.load(&streams, key)?)?;
    if streams[0].backend() == Backend::Cpu {
        writeln!(progress, "{NO_GPU}")?;
    }
    Ok(())
}

fn prove_many(arguments: &Arguments, key: &Zkey<'_>, folder: &Path, progress: &mut impl Write) -> Outcome<()> {
    let jobs: Vec<_> = arguments.witnesses.iter().map(|witness| Job::in_folder(witness, folder)).collect();
    about(folder, fs::create_dir_all(folder))?;
    job::check_outputs(&arguments.key, &jobs)?;
    let streams = CudaStreams::auto()?;
    writeln!(progress, "Devices: {streams}")?;
    let prover = arguments.load(&streams, key)?;

    let waiting = Mutex::new(jobs.iter());
    let next = || waiting.lock().ok()?.next();
    let (sender, finished) = mpsc::channel();
    let mut failures = 0;
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, PROOFS_IN_FLIGHT) {
            let prover = &prover;
            scope.spawn(move || std::iter::from_fn(next).try_for_each(|job| sender.send((job, job.run(prover))).ok()));
        }
        (1..).zip(finished).try_for_each(|(done, (job, outcome))| {
            failures += usize::from(outcome.is_err());
            let line = outcome.map_or_else(|error| format!("error: {error}"), |()| job.proof.display().to_string());
            writeln!(progress, "[{done}/{}] {line}", jobs.len())
        })
    })?;
    if failures == 0 { Ok(()) } else { Err(format!("{failures} of {} witnesses have no proof", jobs.len()).into()) }
}

fn run(arguments: &Arguments, progress: &mut impl Write) -> Outcome<()> {
    let contents = files::map(&arguments.key)?;
    let key = about(&arguments.key, Zkey::parse(&contents))?;
    match arguments {
        Arguments { out: Some(folder), .. } => prove_many(arguments, &key, folder, progress),
        Arguments { witness: Some(witness), proof: Some(proof), public: Some(public), .. } => prove_one(
            arguments,
            &key,
            &Job { witness: witness.clone(), proof: proof.clone(), public: public.clone() },
            progress,
        ),
        _ => unreachable!("clap requires one of the two forms"),
    }
}

fn main() -> ExitCode {
    run(&Arguments::parse(), &mut io::stderr()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
