//! The `ntt/` and `lde/` cases, named `ntt/FIELD/SIZE[/VARIANT]`.

use std::ffi::c_void;

use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use testkit::{Mirrored, Reference, assert_same, bit_reversed, native, one_native, random};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{CudaStreams, DeviceVec, Distribution, Layout, Ntt, Result, bn254};

use crate::Case;
use crate::baseline::{Baseline, call};
use crate::timing::Measurement;

/// Calls rotate over buffers of this many bytes in all, several times the L2 cache.
const ROTATED_BYTES: usize = 256 << 20;
const MAX_QUEUED: usize = 16;
const SHIFT: u64 = 7;

/// A batch in either layout.
struct Shape {
    columns: usize,
    row_major: bool,
}

impl Shape {
    fn of(case: &Case) -> Self {
        Self { columns: case.batch, row_major: case.variant == "row-major" }
    }

    fn layout(&self) -> Layout {
        if self.row_major { Layout::RowMajor(self.columns) } else { Layout::Columns(self.columns) }
    }

    fn column<T: Copy>(&self, batch: &[T], index: usize) -> Vec<T> {
        let rows = batch.len() / self.columns;
        if self.row_major {
            batch[index..].iter().step_by(self.columns).copied().collect()
        } else {
            batch[index * rows..][..rows].to_vec()
        }
    }

    /// The columns that are compared with the reference, each in full.
    fn checked(&self) -> impl Iterator<Item = usize> {
        [self.columns - 1, 0, self.columns / 3].into_iter().take(self.columns)
    }
}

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
    let shift = F::Ref::of(if coset { SHIFT } else { 1 });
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
    let mut data =
        DeviceVec::from_slice(&streams[0], native::<F>(&if inverse { evaluations(0) } else { coefficients.clone() }))?;
    transform(&mut data)?;
    let output = data.to_vec()?;
    for index in shape.checked() {
        let expected = if inverse { coefficients.clone() } else { evaluations(index) };
        assert_same(&shape.column(&output, index), native(&expected), case.name);
    }

    let bytes = size_of_val(&output[..]);
    let mut buffers: Vec<_> =
        (1..ROTATED_BYTES.div_ceil(bytes)).map(|_| DeviceVec::from_slice(&streams[0], &data)).collect::<Result<_>>()?;
    buffers.push(data);
    let calls = queued_calls(bytes);
    let mut turns = (0..buffers.len()).cycle();
    let mut measurement = Measurement::of(&streams[0], || {
        turns.by_ref().take(calls).try_for_each(|turn| transform(&mut buffers[turn]))?;
        streams.synchronize()
    })?;
    if let Some(sppark) = Baseline::load(case.field).filter(|_| !shape.row_major) {
        measurement = measurement.against(|| {
            for turn in turns.by_ref().take(calls) {
                call!(sppark.ntt_enqueue(
                    buffers[turn].as_ptr().cast() => *const c_void, case.log_len => u32, case.batch => usize,
                    sppark_order => i32, inverse.into() => i32, coset.into() => i32
                ));
            }
            call!(sppark.synchronize());
            Ok(())
        })?;
    }
    Ok(measurement.per_call(calls))
}

fn from_host<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let (plan, mut data) = checked_on_host::<F>(case, &streams)?;
    let measurement = Measurement::of(&streams[0], || plan.forward(&streams, &mut data))?;
    let Some(sppark) = Baseline::load(case.field) else { return Ok(measurement) };
    measurement.against(|| {
        call!(sppark.ntt_on_host(data.as_mut_ptr().cast() => *mut c_void, case.log_len => u32));
        Ok(())
    })
}

fn checked_on_host<F: Mirrored>(case: &Case, streams: &CudaStreams) -> Result<(Ntt<F>, Vec<F>)> {
    let plan = Ntt::new(case.log_len)?;
    let coefficients = random::<F::Ref>(2, case.len());
    let mut data = native::<F>(&coefficients).to_vec();
    plan.forward(streams, &mut data)?;
    assert_same(&data, native(&F::Ref::evaluations(coefficients, F::Ref::of(1))), case.name);
    Ok((plan, data))
}

/// Eight streams on one GPU. A forward and an inverse alternate, on both sides, since each needs the other's layout.
fn in_eight_shards<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0; 8])?;
    let plan = Ntt::<F>::new(case.log_len)?.with_evaluation_order(BitReversed);
    let coefficients = random::<F::Ref>(2, case.len());
    let mut whole = DeviceVec::from_slice(&streams[0], native::<F>(&coefficients))?;
    let mut sharded = streams.scatter_items(&whole, 1, Distribution::Cyclic)?;
    plan.forward_sharded(&mut sharded)?;
    assert_same(
        &sharded.to_vec()?,
        native(&bit_reversed(&F::Ref::evaluations(coefficients, F::Ref::of(1)))),
        case.name,
    );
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
    Ok(measurement.per_call(2))
}

pub fn extension<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let shape = Shape::of(case);
    let input_order = if shape.row_major { Natural } else { BitReversed };
    let shift = F::Ref::of(SHIFT);
    let plan = Ntt::<F>::new(case.log_len + 1)?
        .with_shift(one_native(shift))?
        .with_evaluation_order(BitReversed)
        .with_layout(shape.layout());

    // The reference only transforms forward, so the checked columns start from known coefficients.
    let mut values = random::<F::Ref>(3, case.len() * case.batch);
    let coefficients_of = |index: usize| random::<F::Ref>(4 + index as u64, case.len());
    for index in shape.checked() {
        let natural = F::Ref::evaluations(coefficients_of(index), F::Ref::of(1));
        for (row, value) in if shape.row_major { natural } else { bit_reversed(&natural) }.into_iter().enumerate() {
            values[if shape.row_major { row * case.batch + index } else { index * case.len() + row }] = value;
        }
    }
    let input = DeviceVec::from_slice(&streams[0], native::<F>(&values))?;
    let mut output = DeviceVec::zeroed(&streams[0], 2 * input.len())?;
    plan.extend_into(&streams, 1, input_order, &mut output, &input)?;
    let extended = output.to_vec()?;
    for index in shape.checked() {
        let mut padded = coefficients_of(index);
        padded.resize(2 * case.len(), F::Ref::of(0));
        assert_same(
            &shape.column(&extended, index),
            native(&bit_reversed(&F::Ref::evaluations(padded, shift))),
            case.name,
        );
    }

    let measurement = Measurement::of(&streams[0], || {
        plan.extend_into(&streams, 1, input_order, &mut output, &input).and_then(|()| streams.synchronize())
    })?;
    let Some(sppark) = Baseline::load(case.field).filter(|_| !shape.row_major) else { return Ok(measurement) };
    measurement.against(|| {
        call!(sppark.lde_enqueue(
            output.as_ptr().cast() => *const c_void, input.as_ptr().cast() => *const c_void,
            case.log_len => u32, case.batch => usize
        ));
        call!(sppark.synchronize());
        Ok(())
    })
}

pub fn on_cpu(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::cpu(1)?;
    let (plan, mut data) = checked_on_host::<bn254::Fr>(case, &streams)?;
    let domain = Radix2EvaluationDomain::<ark_bn254::Fr>::new(case.len()).expect("a valid size");
    let mut theirs = random::<ark_bn254::Fr>(2, case.len());
    Measurement::of(&streams[0], || plan.forward(&streams, &mut data))?.against(|| {
        domain.fft_in_place(&mut theirs);
        Ok(())
    })
}
