//! One witness, and where its proof goes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use zkstreams_circom::{Prover, Witness};

use crate::files::{self, Outcome, Output, about};

pub struct Job {
    pub witness: PathBuf,
    pub proof: PathBuf,
    pub public: PathBuf,
}

impl Job {
    pub fn in_folder(witness: &Path, folder: &Path) -> Self {
        let output = |suffix| {
            let mut name = witness.file_stem().unwrap_or_default().to_owned();
            name.push(suffix);
            folder.join(name)
        };
        Self { witness: witness.into(), proof: output(".proof.json"), public: output(".public.json") }
    }

    pub fn run(&self, prover: &Prover) -> Outcome<()> {
        let contents = files::map(&self.witness)?;
        let proof = about(&self.witness, Witness::parse(&contents).and_then(|witness| prover.prove(&witness)))?;
        // The proof appears last, so that whoever waits for it finds both.
        let outputs =
            [Output::prepare(&self.public, proof.public_json())?, Output::prepare(&self.proof, proof.proof_json())?];
        outputs.into_iter().try_for_each(Output::publish)
    }
}

/// Refuses outputs that would replace an input or each other, or that have no folder to go in.
pub fn check_outputs(key: &Path, jobs: &[Job]) -> Outcome<()> {
    let inputs = jobs.iter().map(|job| job.witness.as_path()).chain([key]);
    let inputs: HashSet<_> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
    let mut outputs = HashSet::new();
    for path in jobs.iter().flat_map(|job| [&job.proof, &job.public]) {
        let Some(file) = files::file_to_replace(path)? else { continue };
        // A pattern such as *.wtns that matches three files has the form of a single proof's arguments.
        if inputs.contains(&file) || path.extension().is_some_and(|own| own == "wtns" || own == "zkey") {
            return about(path, Err("the JSON would replace this input; for many witnesses, use --witnesses"));
        }
        if !outputs.insert(file) {
            return about(path, Err("two outputs have this name"));
        }
    }
    Ok(())
}
