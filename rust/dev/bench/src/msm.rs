//! The `msm/` cases, named `msm/CURVE/GROUP/SIZE[/VARIANT]`.

use std::ffi::c_void;
use std::thread;
use std::time::{Duration, Instant};

use ark_ec::short_weierstrass::Projective;
use ark_ec::{CurveGroup, VariableBaseMSM};
use ark_std::rand::Rng;
use rayon::prelude::*;
use testkit::{KnownBases, Reference, random, seeded};
use zkstreams::{Bases, BasesOptions, Bit, CudaStreams, DeviceVec, Group, MsmScalar, Priority, Result, msm};
use zkstreams_ark::{ArkGroup, ark_points, native_elements, native_points};

use crate::Case;
use crate::baseline::{Baseline, call};
use crate::timing::Measurement;

/// A loop of sppark over this many MSMs would take seconds.
const MANY: usize = 128;
const TABLE_BYTES: usize = 20_000_000_000;

fn scalars_for<R: Reference>(case: &Case) -> Vec<R> {
    let len = case.len() * case.batch;
    match case.variant {
        "equal" => vec![random(1, 1)[0]; len],
        "few" => {
            let values = random(1, 300);
            seeded(1, len, |rng| values[rng.gen_range(0..values.len())])
        }
        "witness" => seeded(1, len, |rng| match rng.gen_range(0..10) {
            0..4 => R::of(0),
            4..7 => R::of(1),
            7..9 => R::of(rng.gen_range(0..256)),
            _ => R::sample(rng),
        }),
        _ => random(1, len),
    }
}

/// Of the bases.
fn logs_for<F: Reference + ark_ff::Field>(case: &Case) -> Vec<F> {
    if case.variant != "repeated-bases" {
        return random(2, case.len());
    }
    let distinct: Vec<F> = random(2, 1000).into_iter().flat_map(|log: F| [log, -log]).collect();
    seeded(2, case.len(), |rng| distinct[rng.gen_range(0..distinct.len())])
}

pub fn run<P: ArkGroup<ScalarField: Reference>>(case: &Case, baseline: &str) -> Result<Measurement> {
    match case.variant {
        "split-in-8" => return split_in_eight::<P>(case),
        "urgent" => return beside_a_long_one::<P>(case),
        "u1" => return small_scalars::<P, _>(case, |word| (Bit::from(word % 2 == 1), word % 2)),
        "u8" => return small_scalars::<P, _>(case, |word| (word as u8, word % 256)),
        "u64" => return small_scalars::<P, _>(case, |word| (word, word)),
        _ => {}
    }
    if case.batch >= MANY {
        return many_small::<P>(case);
    }
    let streams = CudaStreams::on([0])?;
    let known = KnownBases::<P>::of_logs(&streams[0], logs_for(case));
    let scalars = scalars_for::<P::ScalarField>(case);
    let expected: Vec<_> = scalars.chunks(case.len()).map(|scalars| known.expected(0, scalars)).collect();
    let host_scalars = native_elements(&scalars);
    let device_scalars = DeviceVec::from_slice(&streams[0], host_scalars)?;
    let host_points = if case.variant == "host-both" { known.points.to_vec()? } else { Vec::new() };
    let table = BasesOptions::default().with_table_bytes(TABLE_BYTES);
    let table =
        (case.variant == "precomputed").then(|| Bases::upload_with(&streams, &known.points, table)).transpose()?;
    let bases = table.as_ref().map_or(zkstreams::BasesView::shared(&known.points), |table| table.slice(..));

    let ours = || match case.variant {
        "host-both" => msm(&streams, &host_points, host_scalars).map(|sum| vec![sum]),
        "host-scalars" => bases.msm_batch(&streams, host_scalars, 1),
        _ => bases.msm_batch(&streams, &device_scalars, case.batch),
    };
    assert_eq!(ours()?, expected, "wrong result");
    let measurement = Measurement::of(&streams[0], || ours().map(drop))?;

    // At this size it would take sppark most of a minute.
    let too_slow = case.variant == "equal" && case.log_len > 20;
    let Some(sppark) = Baseline::load(baseline).filter(|_| !too_slow) else { return Ok(measurement) };
    let (points, scalars, on_host) = match case.variant {
        "host-both" => (host_points.as_ptr(), host_scalars.as_ptr(), 2),
        "host-scalars" => (known.points.as_ptr(), host_scalars.as_ptr(), 1),
        _ => (known.points.as_ptr(), device_scalars.as_ptr(), 0),
    };
    let context = sppark.function::<extern "C" fn(usize) -> *mut c_void>("msm_create")(case.len());
    let mut sums = vec![Projective::<P>::default(); case.batch];
    let measurement = measurement.against(|| {
        for (i, sum) in sums.iter_mut().enumerate() {
            call!(sppark.msm_run(
                context => *mut c_void, sum => *mut Projective<P>, points.cast() => *const c_void,
                scalars.wrapping_add(i * case.len()).cast() => *const c_void, case.len() => usize, on_host => i32
            ));
        }
        Ok(())
    })?;
    sppark.function::<extern "C" fn(*mut c_void)>("msm_destroy")(context);
    assert_eq!(native_points(&Projective::normalize_batch(&sums)), expected, "the baseline did other work");
    Ok(measurement)
}

/// `narrowed` makes a scalar from a uniform word, and gives its value too.
fn small_scalars<P, S>(case: &Case, narrowed: fn(u64) -> (S, u64)) -> Result<Measurement>
where
    P: ArkGroup<ScalarField: Reference>,
    S: MsmScalar<<P::Native as Group>::Scalar>,
{
    let streams = CudaStreams::on([0])?;
    let known = KnownBases::<P>::new(&streams[0], case.len());
    let (scalars, values): (Vec<S>, Vec<u64>) =
        seeded(1, case.len(), |rng| rng.r#gen()).into_iter().map(narrowed).unzip();
    let values: Vec<_> = values.into_iter().map(P::ScalarField::from).collect();
    let scalars = DeviceVec::from_slice(&streams[0], &scalars)?;
    assert_eq!(msm(&streams, &known.points, &scalars)?, known.expected(0, &values), "wrong result");
    Measurement::of(&streams[0], || msm(&streams, &known.points, &scalars).map(drop))
}

/// On separate points, or on shared resident bases without a table.
fn many_small<P: ArkGroup<ScalarField: Reference>>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let is_separate = case.variant == "separate";
    let known = KnownBases::<P>::new(&streams[0], case.len() * if is_separate { case.batch } else { 1 });
    let scalars = scalars_for::<P::ScalarField>(case);
    let expected = |(i, own)| known.expected(if is_separate { i * case.len() } else { 0 }, own);
    let expected: Vec<_> = scalars.par_chunks(case.len()).enumerate().map(expected).collect();
    let scalars = DeviceVec::from_slice(&streams[0], native_elements(&scalars))?;
    let resident = (!is_separate).then(|| Bases::upload(&streams, &known.points)).transpose()?;
    let bases = resident.as_ref().map_or(zkstreams::BasesView::separate(&known.points), |bases| bases.slice(..));
    let ours = || bases.msm_batch(&streams, &scalars, case.batch);
    testkit::assert_same(&ours()?, &expected, "the sums");
    Measurement::of(&streams[0], || ours().map(drop))
}

/// Eight streams on one GPU against the whole MSM on one stream: the cost of splitting, not the gain of more GPUs.
fn split_in_eight<P: ArkGroup<ScalarField: Reference>>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0; 8])?;
    let known = KnownBases::<P>::new(&streams[0], case.len());
    let scalars = scalars_for::<P::ScalarField>(case);
    let bases = Bases::upload(&streams, &known.points)?;
    let sharded = bases.sharding()?.scatter(native_elements(&scalars))?;
    let expected = known.expected(0, &scalars);
    assert_eq!(bases.msm(&streams, &sharded)?, expected, "wrong result");
    let measurement = Measurement::of(&streams[0], || bases.msm(&streams, &sharded).map(drop))?;

    let resident = DeviceVec::from_slice(&streams[0], native_elements(&scalars))?;
    let whole = || msm(&streams[0], &known.points, &resident);
    assert_eq!(whole()?, expected, "the baseline did other work");
    measurement.against(|| whole().map(drop))
}

/// A small MSM on an urgent stream, against one on an ordinary stream. It starts at moments that are spread over an MSM
/// of 2^24 points, and the figure is the mean.
fn beside_a_long_one<P: ArkGroup<ScalarField: Reference>>(case: &Case) -> Result<Measurement> {
    const LONG: usize = 1 << 24;
    const MOMENTS: u32 = 16;
    let streams = CudaStreams::on([0])?;
    let known = KnownBases::<P>::new(&streams[0], LONG);
    let scalars = random::<P::ScalarField>(1, LONG);
    let resident = DeviceVec::from_slice(&streams[0], native_elements(&scalars))?;
    let expected = known.expected(0, &scalars[..case.len()]);
    let start_long = || zkstreams::BasesView::shared(&known.points).start_msm(&streams, &resident);
    let long = Measurement::of(&streams[0], || start_long()?.wait().map(drop))?;
    let mean_ms = |priority| -> Result<f64> {
        let own = streams.create_with_priority(priority)?;
        let small = || msm(&own, &known.points[..case.len()], &resident[..case.len()]);
        let time_at = |moment| {
            let pending = start_long()?;
            thread::sleep(Duration::from_secs_f64(long.ms / 1e3) * moment / MOMENTS);
            let start = Instant::now();
            assert_eq!(small()?, expected, "wrong result");
            let taken = start.elapsed();
            pending.wait().map(|_| taken)
        };
        let _warm_up = time_at(0)?;
        let total: Duration = (0..MOMENTS).map(time_at).sum::<Result<_>>()?;
        Ok((total / MOMENTS).as_secs_f64() * 1e3)
    };
    Ok(Measurement { ms: mean_ms(Priority::High)?, ..long }.against_ms(mean_ms(Priority::Normal)?))
}

pub fn fixed_base<P: ArkGroup<ScalarField: Reference>>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let known = KnownBases::<P>::new(&streams[0], case.len());
    let weights = scalars_for::<P::ScalarField>(case);
    assert_eq!(msm(&streams, &known.points, native_elements(&weights))?, known.expected(0, &weights), "wrong result");
    let scalars = DeviceVec::from_slice(&streams[0], native_elements(&known.logs))?;
    drop(known);
    let generator = zkstreams::Affine::<P::Native>::generator();
    Measurement::of(&streams[0], || {
        zkstreams::fixed_base(&streams[0], &generator, &scalars).and_then(|_| streams.synchronize())
    })
}

pub fn on_cpu<P: ArkGroup<ScalarField: Reference>>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::cpu(1)?;
    let known = KnownBases::<P>::new(&streams[0], case.len());
    let points = known.points.to_vec()?;
    let scalars = scalars_for::<P::ScalarField>(case);
    let ours = || msm(&streams, &points, native_elements(&scalars));
    let theirs = || Projective::<P>::msm_unchecked(ark_points(&points), &scalars).into_affine();
    let expected = known.expected(0, &scalars);
    assert_eq!(ours()?, expected, "wrong result");
    assert_eq!(native_points(&[theirs()])[0], expected, "the baseline did other work");
    Measurement::of(&streams[0], || ours().map(drop))?.against(|| {
        let _ = std::hint::black_box(theirs());
        Ok(())
    })
}
