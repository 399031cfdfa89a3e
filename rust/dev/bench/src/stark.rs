//! The `prove/plonky3/keccak/` cases: a whole proof, and its phases, against p3-uni-stark with AVX-512 on every core.

#[path = "../baselines/plonky3/keccak.rs"]
mod keccak;

use std::sync::OnceLock;
use std::time::Instant;

use p3_keccak_air::{KeccakAir, NUM_ROUNDS};
use p3_koala_bear::KoalaBear;
use zkstreams::{CudaStreams, Major, Result, Split};
use zkstreams_p3::{Prover, ResidentPcs, native_elements};

use crate::Case;
use crate::baseline::Baseline;
use crate::timing::Measurement;

const VARIANTS: [&str; 5] = ["", "resident", "trace", "quotient", "opening"];

/// All variants share one trace and one run of the baseline, which take seconds.
pub fn keccak(case: &Case) -> Result<Measurement> {
    static ALL: OnceLock<Result<Vec<Measurement>>> = OnceLock::new();
    let variant = VARIANTS.iter().position(|&name| name == case.variant).expect("a known variant");
    ALL.get_or_init(|| measure(case.len())).clone().map(|all| all[variant])
}

fn measure(rows: usize) -> Result<Vec<Measurement>> {
    let (streams, (config, fri), air) = (CudaStreams::on([0])?, keccak::config(), KeccakAir {});
    let trace = air.generate_random_trace_rows::<KoalaBear>(rows / NUM_ROUNDS, 0);
    let prover = Prover::new(ResidentPcs::new(&streams, &config, &fri)?, &air)?;
    let check = |proof| p3_uni_stark::verify(&config, &air, &proof, &[]).expect("the stock verifier should accept");
    check(prover.prove(&trace, &[])?);

    let mut runs = vec![];
    let whole = Measurement::of(&streams[0], || {
        let (mut start, mut phases) = (Instant::now(), vec![]);
        let lap = |_| phases.push(std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64() * 1e3);
        prover.prove_with_progress(&trace, &[], lap).map(|_proof| runs.push(phases))
    })?;
    let phase = |index: usize| {
        let mut times: Vec<f64> = runs[1..].iter().map(|phases| phases[index]).collect();
        times.sort_by(f64::total_cmp);
        Measurement { ms: times[times.len() / 2], ..whole }
    };

    let by_rows = streams.scatter_matrix(native_elements(&trace.values), trace.width, Major::Row, Split::ByRows)?;
    let by_columns = by_rows.reshard(Major::Column, Split::ByColumns)?;
    drop(by_rows);
    check(prover.prove(&by_columns, &[])?);
    let resident = Measurement::of(&streams[0], || prover.prove(&by_columns, &[]).map(drop))?;

    let ours = [whole, resident, phase(0), phase(1), phase(2)];
    let Some(library) = Baseline::plonky3_avx512() else { return Ok(ours.to_vec()) };
    let mut phases = [0.0; 3];
    let prove = library.function::<extern "C" fn(*const KoalaBear, usize, &mut [f64; 3])>("prove_keccak");
    prove(trace.values.as_ptr(), trace.values.len(), &mut phases);
    let theirs = [phases.iter().sum(); 2].into_iter().chain(phases);
    Ok(ours.into_iter().zip(theirs).map(|(ours, theirs)| ours.against_ms(theirs)).collect())
}
