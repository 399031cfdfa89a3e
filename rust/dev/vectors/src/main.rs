//! Replays every `.jsonl` file of a folder on one stream and on three. `docs/development.md` has the format.

mod format;
mod replay;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use zkstreams::CudaStreams;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

/// Whether the line ran, as opposed to needing a curve or field that the native library was built without.
fn replay_line(line: &str, sets: &[CudaStreams]) -> Outcome<bool> {
    let vector: format::Vector = serde_json::from_str(line)?;
    for streams in sets {
        match replay::replay(&vector, streams) {
            Ok(()) => {}
            Err(error)
                if error
                    .downcast_ref::<zkstreams::Error>()
                    .is_some_and(|error| error.kind() == zkstreams::ErrorKind::Unsupported) =>
            {
                return Ok(false);
            }
            Err(error) => return Err(format!("{}: on {} stream(s): {error}", vector.name, streams.len()).into()),
        }
    }
    Ok(true)
}

fn replay_folder(folder: &Path) -> Outcome<Tally> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut files: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Outcome<_>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")));
    files.sort();

    let gpus = zkstreams::gpu_count()? as i32;
    let set_of =
        |count| if gpus > 0 { CudaStreams::on((0..gpus).cycle().take(count)) } else { CudaStreams::cpu(count) };
    let sets = [set_of(1)?, set_of(3)?];
    println!("Devices: {}", sets[1]);

    let mut tally = Tally::default();
    for path in files {
        let text = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        for (index, line) in text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).enumerate() {
            if line.is_empty() {
                continue;
            }
            let place = format!("{}:{}", path.display(), index + 1);
            match replay_line(line, &sets) {
                Ok(true) => tally.passed += 1,
                Ok(false) => {
                    println!("skipped {place}: its curve or field is not in this build");
                    tally.skipped += 1;
                }
                Err(error) => {
                    println!("FAILED {place}: {error}");
                    tally.failed += 1;
                }
            }
        }
    }
    if tally.passed + tally.failed + tally.skipped == 0 {
        return Err(format!("{} has no .jsonl file with a vector in it", folder.display()).into());
    }
    Ok(tally)
}

fn main() -> ExitCode {
    let folder = env::args_os().nth(1).ok_or_else(|| "usage: zkstreams-vectors DIR".into());
    match folder.and_then(|folder| replay_folder(Path::new(&folder))) {
        Ok(Tally { passed, failed, skipped }) => {
            println!("{passed} passed, {failed} failed, {skipped} skipped");
            ExitCode::from(u8::from(failed > 0))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
