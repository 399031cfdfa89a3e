//! Shows a machine's GPUs and their links, checks work on all of them against one, and measures how it scales.

mod jobs;

use std::process::ExitCode;

use jobs::{Inputs, JOBS, Unit};
use zkstreams::{CudaStreams, DeviceVec, Reach, Result, StreamSet};

fn print_devices(streams: &StreamSet) -> Result<()> {
    for stream in streams.iter() {
        let device = stream.properties()?;
        println!("{stream}: {} GiB, {} multiprocessors", device.memory_bytes >> 30, device.multiprocessors);
    }
    println!("\nHow each row's device reaches each column's: as a peer (P), or through the host (h)");
    let probes = streams.iter().map(|stream| DeviceVec::<u8>::zeroed(stream, 1)).collect::<Result<Vec<_>>>()?;
    println!("   {}", streams.iter().map(|stream| format!("{:>3}", stream.ordinal())).collect::<String>());
    for stream in streams.iter() {
        let mark = |probe: &DeviceVec<u8>| {
            probe.reach_from(stream).map(|reach| match reach {
                Reach::Local => "  .",
                Reach::Peer => "  P",
                _ => "  h",
            })
        };
        println!("{:>3}{}", stream.ordinal(), probes.iter().map(mark).collect::<Result<String>>()?);
    }
    Ok(())
}

/// Returns whether every result was right.
fn run() -> Result<bool> {
    let gpus = zkstreams::gpu_count()?;
    let (streams, log_len) = if gpus > 0 { (CudaStreams::all()?, 23) } else { (CudaStreams::cpu(4)?, 10) };
    print_devices(&streams)?;
    if gpus == 0 || streams[0].properties()?.name.contains("posing") {
        println!("\nThese devices share their hardware, so the figures below say nothing about separate GPUs.");
    }
    let inputs = Inputs::new(&streams[0], log_len)?;
    let mut counts: Vec<_> = [1, 2, 4, 8].into_iter().filter(|&count| count < streams.len()).collect();
    counts.push(streams.len());

    println!("\nOn 2^{log_len} BLS12-381 scalars, {} KiB in all", inputs.bytes() >> 10);
    println!("{:<28}{}", "Devices", counts.iter().map(|count| format!("{count:>18}")).collect::<String>());
    let mut all_right = true;
    for job in JOBS {
        print!("{:<28}", job.name);
        let mut on_one = None;
        for &count in &counts {
            let cell = match (job.run)(&streams[..count], &inputs)? {
                None => "-".into(),
                Some(outcome) if !outcome.is_right => {
                    all_right = false;
                    "WRONG".into()
                }
                Some(outcome) => match job.unit {
                    Unit::Bandwidth => format!("{:.1} GB/s", inputs.bytes() as f64 / outcome.ms / 1e6),
                    Unit::SpeedUp => {
                        format!("{:.2} ms {:.2}x", outcome.ms, *on_one.get_or_insert(outcome.ms) / outcome.ms)
                    }
                },
            };
            print!("{cell:>18}");
        }
        println!();
    }
    Ok(all_right)
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => {
            println!("\nEvery result equals that of one device.");
            return ExitCode::SUCCESS;
        }
        Ok(false) => {
            eprintln!("\nSome results are wrong. If ZKSTREAMS_PEERS=off mends them, the links between peers lose data.")
        }
        Err(error) => eprintln!("\nzkstreams-doctor: {error}"),
    }
    ExitCode::FAILURE
}
