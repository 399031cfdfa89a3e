//! Prints the KZG commitment of each blob and its proof, and can write its 128 cells and their proofs.

mod files;
mod lagrange;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::{CommandFactory, FromArgMatches, Parser};
use files::Format;
use zkstreams_kzg::{Blob, CudaStreams, KzgCommitment, KzgSettings, TrustedSetup};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One blob is too small to fill a GPU.
const BLOBS_PER_BATCH: usize = 256;

/// Prints a line `COMMITMENT  PATH` for each Ethereum blob.
#[derive(Parser)]
#[command(name = "zkstreams-blobs")]
struct Arguments {
    /// Write each blob's 128 cells to DIR/NAME.cells, raw and end to end
    #[arg(long, value_name = "DIR")]
    cells: Option<PathBuf>,
    /// Print `COMMITMENT PROOF  PATH`. With --cells, also write the cells' proofs to DIR/NAME.proofs
    #[arg(long)]
    proofs: bool,
    /// How the blobs are written [default: told from each file]
    #[arg(long)]
    format: Option<Format>,
    /// c-kzg's text file, or the ceremony's JSON
    trusted_setup: PathBuf,
    /// Files of one blob each
    #[arg(required = true, value_name = "BLOB")]
    blobs: Vec<PathBuf>,
}

fn load(streams: CudaStreams, setup: &[u8]) -> Outcome<KzgSettings> {
    let kzg = KzgSettings::new(streams, TrustedSetup::parse(&files::text(setup))?)?;
    lagrange::check_order(&kzg).map(|()| kzg)
}

fn about<T, E: ToString>(path: &Path, result: Result<T, E>) -> Outcome<T> {
    result.map_err(|error| format!("{}: {}", path.display(), error.to_string()).into())
}

/// `DIR/NAME.EXTENSION`.
fn output_path(folder: &Path, blob: &Path, extension: &str) -> PathBuf {
    folder.join(format!("{}.{extension}", blob.file_name().unwrap_or_default().display()))
}

/// Blobs of one name in two folders would overwrite each other's cells.
fn prepare_folder(folder: &Path, blobs: &[PathBuf]) -> Outcome<()> {
    let mut seen = HashSet::new();
    match blobs.iter().map(|blob| output_path(folder, blob, "cells")).find(|path| !seen.insert(path.clone())) {
        Some(repeated) => about(&repeated, Err("two blobs have this name")),
        None => about(folder, fs::create_dir_all(folder)),
    }
}

fn print_lines(
    kzg: &KzgSettings,
    blobs: &[Blob],
    paths: &[PathBuf],
    proves: bool,
    out: &mut impl Write,
) -> Outcome<()> {
    let commitments: Vec<_> = kzg.blob_to_kzg_commitment_batch(blobs)?.iter().map(KzgCommitment::to_bytes).collect();
    let proofs = if proves { kzg.compute_blob_kzg_proof_batch(blobs, &commitments)? } else { Vec::new() };
    for (i, (commitment, path)) in commitments.iter().zip(paths).enumerate() {
        let proof = proofs.get(i).map(|proof| format!(" 0x{}", proof.as_hex_string())).unwrap_or_default();
        writeln!(out, "0x{}{proof}  {}", commitment.as_hex_string(), path.display())?;
    }
    Ok(())
}

fn write_cells(kzg: &KzgSettings, blobs: &[Blob], paths: &[PathBuf], proves: bool, folder: &Path) -> Outcome<()> {
    let (cells, proofs) = if proves {
        kzg.compute_cells_and_kzg_proofs_batch(blobs)?
    } else {
        (kzg.compute_cells_batch(blobs)?, Vec::new())
    };
    let write = |blob: &Path, extension, bytes: &[u8]| {
        let path = output_path(folder, blob, extension);
        about(&path, fs::write(&path, bytes))
    };
    paths.iter().zip(&cells).try_for_each(|(path, cells)| write(path, "cells", bytemuck::bytes_of(cells)))?;
    paths.iter().zip(&proofs).try_for_each(|(path, proofs)| write(path, "proofs", bytemuck::bytes_of(proofs)))
}

fn run(arguments: &Arguments, out: &mut impl Write, progress: &mut impl Write) -> Outcome<()> {
    let Arguments { cells, proofs, format, trusted_setup: setup, blobs: all } = arguments;
    if let Some(folder) = cells {
        prepare_folder(folder, all)?;
    }
    let streams = CudaStreams::auto()?;
    writeln!(progress, "Devices: {streams}")?;
    let kzg = about(setup, load(streams, &about(setup, files::read(setup))?))?;

    for (first, paths) in (0..).step_by(BLOBS_PER_BATCH).zip(all.chunks(BLOBS_PER_BATCH)) {
        let mut blobs = Vec::with_capacity(paths.len());
        for path in paths {
            blobs.push(about(path, files::blob(&about(path, files::read(path))?, *format))?);
        }
        print_lines(&kzg, &blobs, paths, *proofs, out)?;
        if let Some(folder) = cells {
            write_cells(&kzg, &blobs, paths, *proofs, folder)?;
        }
        if all.len() > BLOBS_PER_BATCH {
            writeln!(progress, "{} of {} blobs done", first + paths.len(), all.len())?;
        }
    }
    Ok(())
}

/// A word that starts with a dash is an option, unless it is no known one and names a file.
fn parse_arguments(words: &[OsString]) -> Result<Arguments, clap::Error> {
    Arguments::try_parse_from(words).or_else(|error| {
        if !words.iter().any(|word| word.as_encoded_bytes().starts_with(b"-") && Path::new(word).exists()) {
            return Err(error);
        }
        let command = Arguments::command().mut_args(|argument| {
            let takes_values = argument.get_action().takes_values();
            argument.allow_hyphen_values(takes_values)
        });
        Arguments::from_arg_matches(&command.try_get_matches_from(words)?)
    })
}

fn main() -> ExitCode {
    let arguments = match parse_arguments(&env::args_os().collect::<Vec<_>>()) {
        Ok(arguments) => arguments,
        // Like every other failure, wrong arguments give the status 1, where clap would give 2.
        Err(error) if error.use_stderr() => {
            eprint!("{error}");
            return ExitCode::FAILURE;
        }
        Err(help) => help.exit(),
    };
    run(&arguments, &mut io::stdout(), &mut io::stderr()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
