//! The `ntt/` cases, named `ntt/FIELD/SIZE[/VARIANT]`.

use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use testkit::{Mirrored, Reference, assert_same, bit_reversed, native, one_native, random};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{CudaStreams, DeviceVec, Distribution, Ntt, Result, bn254};

use crate::Case;
use crate::baseline::{Baseline, call};
use crate::batch::{Shape, coset_shift};
use crate::timing::Measurement;

/// Calls rotate over buffers of this many bytes in all, several times the L2 cache.
const ROTATED_BYTES: usize = 256 << 20;
const MAX_QUEUED: usize = 16;

/// Fewer long calls are queued, to keep the whole benchmark short.
fn queued_calls(bytes: usize) -> usize {
    ((4 << 30) / bytes).clamp(2, MAX_QUEUED)
}

pub fn run<F: Mirrored>(case: &Case) -> Result<Measurement> {
    match case.variant {
        "host" => from_host::<F>(case),
        "8-shards" => in_eight_shards::<F>(case),
        _ => on_device::<F>(case),
    }
}

fn on_device<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let shape = Shape::of(case);
    let (inverse, coset) = (case.variant == "inverse", case.variant == "coset");
    let (order, sppark_order) = match case.variant {
        "natural" => (Natural, 0),
        "inverse" => (BitReversed, 2),
        _ => (BitReversed, 1),
    };
    let shift = if coset { coset_shift::<F>() } else { F::Ref::of(1) };
    let plan = Ntt::<F>::new(case.log_len)?
        .with_shift(one_native(shift))?
        .with_evaluation_order(order)
        .with_layout(shape.layout());
    let transform =
        |data: &mut DeviceVec<F>| if inverse { plan.inverse(&streams, data) } else { plan.forward(&streams, data) };

    let coefficients = random::<F::Ref>(2, case.len() * case.batch);
    let evaluations = |index| {
        let natural = F::Ref::evaluations(shape.column(&coefficients, index), shift);
        if case.variant == "natural" { natural } else { bit_reversed(&natural) }
    };
    let (input, expected) = if inverse {
        (evaluations(0), vec![coefficients])
    } else {
        let expected = shape.checked().map(evaluations).collect();
        (coefficients, expected)
    };
    let input = native::<F>(&input);
    let mut data = DeviceVec::from_slice(&streams[0], input)?;
    transform(&mut data)?;
    shape.check(&data, &expected, "our")?;

    let bytes = size_of_val(input);
    let mut buffers: Vec<_> =
        (1..ROTATED_BYTES.div_ceil(bytes)).map(|_| DeviceVec::from_slice(&streams[0], &data)).collect::<Result<_>>()?;
    buffers.push(data);
    let calls = queued_calls(bytes);
    let mut turns = (0..buffers.len()).cycle();
    let mut measurement = Measurement::of(&streams[0], || {
        turns.by_ref().take(calls).try_for_each(|turn| transform(&mut buffers[turn]))?;
        streams.synchronize()
    })?;

    let Some(sppark) = Baseline::load(case.field).filter(|_| !shape.row_major) else {
        return Ok(measurement.per_call(calls));
    };
    for sppark_streams in shape.sppark_streams() {
        let enqueue = |data: &mut DeviceVec<F>| {
            call!(sppark.ntt_enqueue(
                data.as_ptr() => *const F, case.log_len => u32, case.batch => usize, sppark_streams => usize,
                sppark_order => i32, inverse.into() => i32, coset.into() => i32
            ))
        };
        buffers[0].copy_from(input)?;
        streams.synchronize()?;
        enqueue(&mut buffers[0]);
        call!(sppark.synchronize());
        shape.check(&buffers[0], &expected, "sppark's")?;
        measurement = measurement.against(|| {
            turns.by_ref().take(calls).for_each(|turn| enqueue(&mut buffers[turn]));
            call!(sppark.synchronize());
            Ok(())
        })?;
    }
    Ok(measurement.per_call(calls))
}

/// Random coefficients, and their values in natural order.
fn one_column<R: Reference>(case: &Case) -> (Vec<R>, Vec<R>) {
    let coefficients = random::<R>(2, case.len());
    (coefficients.clone(), R::evaluations(coefficients, R::of(1)))
}

/// Checks and times the transform of an ordinary `Vec`.
fn in_host_memory<F: Mirrored>(streams: &CudaStreams, input: &[F], expected: &[F]) -> Result<Measurement> {
    let plan = Ntt::for_len(input.len())?;
    let mut data = input.to_vec();
    plan.forward(streams, &mut data)?;
    assert_same(&data, expected, "our transform");
    Measurement::of(&streams[0], || plan.forward(streams, &mut data))
}

fn from_host<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let (input, expected) = one_column::<F::Ref>(case);
    let measurement = in_host_memory::<F>(&CudaStreams::on([0])?, native(&input), native(&expected))?;
    let Some(sppark) = Baseline::load(case.field) else { return Ok(measurement) };
    let mut data = native::<F>(&input).to_vec();
    let theirs = |data: &mut [F]| call!(sppark.ntt_on_host(data.as_mut_ptr() => *mut F, case.log_len => u32));
    theirs(&mut data);
    assert_same(&data, native(&expected), "sppark's transform");
    measurement.against(|| {
        theirs(&mut data);
        Ok(())
    })
}

/// Eight streams on one GPU. A forward and an inverse alternate, on both sides, since each needs the other's layout.
fn in_eight_shards<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0; 8])?;
    let plan = Ntt::<F>::new(case.log_len)?.with_evaluation_order(BitReversed);
    let coefficients = random::<F::Ref>(2, case.len());
    let mut whole = DeviceVec::from_slice(&streams[0], native::<F>(&coefficients))?;
    let mut sharded = streams.scatter_items(&whole, 1, Distribution::Cyclic)?;
    plan.forward_sharded(&mut sharded)?;
    plan.forward(&streams[0], &mut whole)?;
    let expected = bit_reversed(&F::Ref::evaluations(coefficients, F::Ref::of(1)));
    assert_same(&sharded.to_vec()?, native(&expected), "the sharded transform");
    assert_same(&whole.to_vec()?, native(&expected), "the whole transform");
    let measurement = Measurement::of(&streams[0], || {
        plan.inverse_sharded(&mut sharded, Distribution::Cyclic)?;
        plan.forward_sharded(&mut sharded)?;
        streams.synchronize()
    })?;
    let measurement = measurement.against(|| {
        plan.inverse(&streams[0], &mut whole)?;
        plan.forward(&streams[0], &mut whole)?;
        streams.synchronize()
    })?;
    // Every timed round should have come back to the same values, which checks the inverses too.
    assert_same(&sharded.to_vec()?, native(&expected), "the sharded round trips");
    assert_same(&whole.to_vec()?, native(&expected), "the whole round trips");
    Ok(measurement.per_call(2))
}

pub fn on_cpu(case: &Case) -> Result<Measurement> {
    let (mut data, expected) = one_column::<ark_bn254::Fr>(case);
    let measurement = in_host_memory::<bn254::Fr>(&CudaStreams::cpu(1)?, native(&data), native(&expected))?;
    let domain = Radix2EvaluationDomain::<ark_bn254::Fr>::new(case.len()).expect("a valid size");
    domain.fft_in_place(&mut data);
    assert_same(&data, &expected, "arkworks' transform");
    measurement.against(|| {
        domain.fft_in_place(&mut data);
        Ok(())
    })
}
