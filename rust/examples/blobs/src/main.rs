//! Prints the KZG commitment of each blob, and can write its 128 cells.

mod files;
mod lagrange;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use ark_serialize::CanonicalSerialize;
use files::BLOB_ELEMENTS;
use zkstreams::Order::BitReversed;
use zkstreams::bls12_381::{Fr, G1};
use zkstreams::{Bases, BasesOptions, ByteOrder, CudaStreams, ErrorKind, Field, Layout, Ntt};
use zkstreams_ark::{ark_point, native_points};

type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: zkstreams-blobs [--cells DIR] TRUSTED_SETUP.txt BLOB...";
/// One blob is too small to fill a GPU.
const BLOBS_PER_BATCH: usize = 256;
const TABLE_BYTES: usize = 16 << 20;

struct Kzg {
    streams: CudaStreams,
    bases: Bases<G1>,
}

impl Kzg {
    fn new(streams: CudaStreams, setup: &[u8]) -> Outcome<Self> {
        let setup = files::setup(setup)?;
        // Blobs are in bit-reversed order, and the file is not.
        let unused = usize::BITS - BLOB_ELEMENTS.ilog2();
        let (lines, points): (Vec<_>, Vec<_>) =
            (0..BLOB_ELEMENTS).map(|i| setup.lagrange[i.reverse_bits() >> unused]).unzip();
        let bases = Bases::upload_with(
            &streams,
            native_points(&points),
            BasesOptions::default().with_table_bytes(TABLE_BYTES),
        )?;
        bases.validate().map_err(|error| match error.kind() {
            ErrorKind::InvalidPoint { index } => format!("line {} is a point outside the subgroup", lines[index]),
            _ => error.to_string(),
        })?;
        let kzg = Self { streams, bases };
        lagrange::check(&kzg, &setup).map(|()| kzg)
    }

    fn commitments(&self, blobs: &[Fr]) -> Outcome<Vec<[u8; 48]>> {
        let compressed = |point| {
            let mut bytes = [0; 48];
            ark_point::<ark_bls12_381::g1::Config>(point).serialize_compressed(&mut bytes[..])?;
            Ok(bytes)
        };
        self.bases.msm_batch(&self.streams, blobs, blobs.len() / BLOB_ELEMENTS)?.into_iter().map(compressed).collect()
    }

    /// Each blob's cells, end to end: its values on a domain twice as large.
    fn cells(&self, blobs: &[Fr]) -> Outcome<Vec<u8>> {
        let mut extended = vec![Fr::default(); 2 * blobs.len()];
        let plan = Ntt::for_len(2 * BLOB_ELEMENTS)?.with_evaluation_order(BitReversed);
        plan.with_layout(Layout::Columns(blobs.len() / BLOB_ELEMENTS)).extend_into(
            &self.streams,
            1,
            BitReversed,
            &mut extended,
            blobs,
        )?;
        Ok(Fr::slice_to_bytes(&extended, ByteOrder::Big)?)
    }
}

fn about<T, E: ToString>(path: &Path, result: Result<T, E>) -> Outcome<T> {
    result.map_err(|error| format!("{}: {}", path.display(), error.to_string()).into())
}

/// `DIR/NAME.cells` for each blob. Blobs of one name in two folders would overwrite each other's.
fn cell_paths(folder: &Path, blobs: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let paths: Vec<_> = blobs
        .iter()
        .map(|blob| folder.join(format!("{}.cells", blob.file_name().unwrap_or_default().display())))
        .collect();
    let mut seen = std::collections::HashSet::new();
    if let Some(repeated) = paths.iter().find(|path| !seen.insert(*path)) {
        return about(repeated, Err("two blobs have this name"));
    }
    about(folder, fs::create_dir_all(folder)).map(|()| paths)
}

fn run(mut arguments: Vec<PathBuf>, out: &mut impl Write, progress: &mut impl Write) -> Outcome<()> {
    let flag = arguments
        .iter()
        .position(|argument| argument.as_os_str() == "--cells")
        .filter(|flag| flag + 1 < arguments.len());
    let cells_folder = flag.and_then(|flag| arguments.drain(flag..flag + 2).next_back());
    let [setup, blobs @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    if blobs.is_empty() {
        return Err(USAGE.into());
    }
    let cell_paths = cells_folder.map(|folder| cell_paths(&folder, blobs)).transpose()?;
    let streams = CudaStreams::auto()?;
    writeln!(progress, "Devices: {streams}")?;
    let kzg = about(setup, Kzg::new(streams, &about(setup, files::read(setup))?))?;

    for (first, batch) in (0..).step_by(BLOBS_PER_BATCH).zip(blobs.chunks(BLOBS_PER_BATCH)) {
        let read = |path: &PathBuf| about(path, files::blob(&about(path, files::read(path))?));
        let elements = batch.iter().map(read).collect::<Outcome<Vec<_>>>()?.concat();
        for (path, commitment) in batch.iter().zip(kzg.commitments(&elements)?) {
            writeln!(out, "0x{}  {}", hex::encode(commitment), path.display())?;
        }
        if let Some(paths) = &cell_paths {
            for (path, cells) in paths[first..].iter().zip(kzg.cells(&elements)?.chunks(2 * files::BLOB_BYTES)) {
                about(path, fs::write(path, cells))?;
            }
        }
        if blobs.len() > BLOBS_PER_BATCH {
            writeln!(progress, "{} of {} blobs done", first + batch.len(), blobs.len())?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    run(env::args_os().skip(1).map(PathBuf::from).collect(), &mut io::stdout(), &mut io::stderr()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
