//! Runs the cases of `cases.txt` whose names start with a given prefix. `docs/performance.md` defines them.

mod baseline;
mod batch;
mod expression;
mod groth16;
mod kzg;
mod lde;
mod merkle;
mod msm;
mod ntt;
mod plonky3;
mod polynomial;
mod runtime;
mod sparse;
mod stark;
mod timing;

use std::error::Error;
use std::{env, fs, panic};

use testkit::{MirroredGroup, for_each_group, for_each_transform_field};
use timing::Measurement;
use zkstreams::{CudaStreams, KoalaBear, KoalaBearExt4, Result, bn254};

const HEADER: &str = "case\tms\tbaseline_ms\tpeak_bytes";

fn all_cases() -> impl Iterator<Item = &'static str> {
    include_str!("cases.txt").lines()
}

/// What a case's name says.
struct Case {
    field: &'static str,
    log_len: u32,
    batch: usize,
    variant: &'static str,
}

impl Case {
    /// For a name that ends in `2^LOG[xBATCH][/VARIANT]`.
    fn parse(name: &'static str, field: &'static str) -> Self {
        let tail = name.split_once("2^").expect("a size").1;
        let (size, variant) = tail.split_once('/').unwrap_or((tail, ""));
        let (log_len, batch) = size.split_once('x').unwrap_or((size, "1"));
        Self { field, log_len: log_len.parse().expect("a size"), batch: batch.parse().expect("a batch"), variant }
    }

    fn len(&self) -> usize {
        1 << self.log_len
    }
}

/// The library of `baselines/Makefile` for a group: `bn254` for `bn254/g1`, and `bn254-g2` for `bn254/g2`.
fn baseline_of(group: &str) -> String {
    group.trim_end_matches("/g1").replace('/', "-")
}

fn measure(name: &'static str) -> Result<Measurement> {
    let parts: Vec<_> = name.split('/').collect();
    let case = || Case::parse(name, parts[1]);
    macro_rules! group_cases {
        ($identifier:ident, $name:literal, $group:ty) => {
            if parts[1..].join("/").starts_with($name) {
                match parts[0] {
                    "msm" => return msm::run::<<$group as MirroredGroup>::Ref>(&case(), &baseline_of($name)),
                    "fixed-base" => return msm::fixed_base::<<$group as MirroredGroup>::Ref>(&case()),
                    _ => {}
                }
            }
        };
    }
    macro_rules! field_cases {
        ($identifier:ident, $name:literal, $field:ty) => {
            match parts[..] {
                ["ntt", $name, ..] => return ntt::run::<$field>(&case()),
                ["lde", $name, ..] => return lde::run::<$field>(&case()),
                _ => {}
            }
        };
    }
    for_each_group!(group_cases);
    for_each_transform_field!(field_cases);
    match parts[..] {
        ["point-ntt", "bls12-381", ..] => kzg::transform_points(&case()),
        ["kzg", "load"] => kzg::load(),
        ["kzg", "cells", blobs] => kzg::cells(blobs.parse().expect("a count")),
        ["vec", "bn254", "mul", ..] => runtime::multiply(case().log_len, case().variant),
        ["expression", "bn254", ..] => expression::gates(&case()),
        ["expression", "koalabear", ..] => expression::wide(&case()),
        ["scan", "bn254", ..] => polynomial::scan::<bn254::Fr>(&case()),
        ["scan", "koalabear-ext4", ..] => polynomial::scan::<KoalaBearExt4>(&case()),
        ["evaluate", "bn254", ..] => polynomial::evaluate_columns::<bn254::Fr, bn254::Fr>(&case()),
        ["evaluate", "koalabear", ..] => polynomial::evaluate_columns::<KoalaBearExt4, KoalaBear>(&case()),
        ["combine", "koalabear", ..] => polynomial::combine::<KoalaBearExt4, KoalaBear>(&case()),
        ["divide", "bn254", ..] => polynomial::divide(&case()),
        ["sparse", "bn254", ..] => sparse::run(&case()),
        ["sort", "bn254", ..] => polynomial::sort(&case()),
        ["count", "bn254", ..] => polynomial::count(&case()),
        ["copy", "upload", ..] => runtime::upload(),
        ["copy", "download", ..] => runtime::download(),
        ["copy", "scatter-gather", ..] => runtime::scatter_gather(),
        ["copy", "columns-to-rows", ..] => runtime::columns_to_rows(case().len(), case().batch),
        ["call", "alloc-free"] => runtime::allocate_and_free(),
        ["call", "small-op"] => runtime::small_operation(),
        ["prove", "groth16", "bn254", ..] => groth16::run(&case()),
        ["prove", "plonky3-lde", "babybear", ..] => plonky3::lde(&case()),
        ["prove", "plonky3", "keccak", ..] => stark::keccak(&case()),
        ["merkle", "koalabear", ..] => merkle::koalabear(&case()),
        ["merkle", "babybear", ..] => merkle::babybear(&case()),
        ["cpu", "msm", "bn254", ..] => msm::on_cpu::<ark_bn254::g1::Config>(&case()),
        ["cpu", "ntt", "bn254", ..] => ntt::on_cpu(&case()),
        _ => unreachable!("{name} is listed but has no code"),
    }
}

/// Four significant digits.
fn figure(ms: f64) -> String {
    format!("{ms:.*}", (3 - ms.log10().floor() as i32).max(0) as usize)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let out = arguments.next().ok_or("usage: zkstreams-bench OUT.tsv [PREFIX...]")?;
    let prefixes: Vec<String> = arguments.collect();
    // A prefix that ends in `$` must be the whole name.
    let matches = |name: &str, prefix: &String| format!("{name}$").starts_with(prefix);
    if let Some(unknown) = prefixes.iter().find(|prefix| !all_cases().any(|name| matches(name, prefix))) {
        return Err(format!("no case starts with {unknown}").into());
    }
    let gpu = (zkstreams::gpu_count()? > 0).then(|| CudaStreams::on([0])).transpose()?;
    println!("Device: {}", gpu.as_ref().map_or("no GPU".into(), ToString::to_string));

    let mut table = format!("{HEADER}\n");
    fs::write(&out, &table).map_err(|error| format!("{out}: {error}"))?;
    let mut failed = Vec::new();
    for name in all_cases().filter(|name| prefixes.is_empty() || prefixes.iter().any(|prefix| matches(name, prefix))) {
        if gpu.is_none() && !name.starts_with("cpu/") {
            println!("{name:<42} skipped: it needs a GPU");
            continue;
        }
        // A wrong result panics with its details. The other cases still run.
        match panic::catch_unwind(|| measure(name).expect("the case should run")) {
            Ok(Measurement { ms, baseline_ms, peak_bytes }) => {
                let comparison =
                    baseline_ms.map(|theirs| format!("baseline {:>9} ms {:>7.2}x", figure(theirs), theirs / ms));
                println!("{name:<42}{:>10} ms  {}", figure(ms), comparison.unwrap_or_default());
                table +=
                    &format!("{name}\t{}\t{}\t{peak_bytes}\n", figure(ms), baseline_ms.map(figure).unwrap_or_default());
                fs::write(&out, &table)?;
            }
            Err(_) => failed.push(name),
        }
        gpu.iter().try_for_each(|gpu| gpu[0].trim_memory())?;
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}
