//! The `lde/` cases, named `lde/FIELD/SIZE[/VARIANT]`.

use testkit::{Mirrored, Reference, bit_reversed, native, one_native, random};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{CudaStreams, DeviceVec, Ntt, Order, Result};

use crate::Case;
use crate::baseline::{Baseline, call};
use crate::batch::{Shape, coset_shift};
use crate::timing::Measurement;

/// An input, and what its checked columns extend to.
struct Problem<R> {
    values: Vec<R>,
    expected: Vec<Vec<R>>,
}

impl<R: Reference> Problem<R> {
    /// The reference only transforms forward, so the checked columns start from known coefficients.
    fn new(case: &Case, shift: R, input_order: Order, output_order: Order) -> Self {
        let evaluations = |coefficients, shift, order| {
            let natural = R::evaluations(coefficients, shift);
            if order == Natural { natural } else { bit_reversed(&natural) }
        };
        let shape = Shape::of(case);
        let mut problem = Self { values: random(3, case.len() * case.batch), expected: Vec::new() };
        for index in shape.checked() {
            let mut coefficients = random(4 + index as u64, case.len());
            shape.set_column(&mut problem.values, index, &evaluations(coefficients.clone(), R::of(1), input_order));
            coefficients.resize(2 * case.len(), R::of(0));
            problem.expected.push(evaluations(coefficients, shift, output_order));
        }
        problem
    }
}

pub fn run<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let shape = Shape::of(case);
    let input_order = if shape.row_major || case.variant == "natural-in" { Natural } else { BitReversed };
    let shift = coset_shift::<F>();
    let plan = Ntt::<F>::new(case.log_len + 1)?
        .with_shift(one_native(shift))?
        .with_evaluation_order(BitReversed)
        .with_layout(shape.layout());

    let problem = Problem::new(case, shift, input_order, BitReversed);
    let mut input = DeviceVec::from_slice(&streams[0], native::<F>(&problem.values))?;
    let mut output = DeviceVec::zeroed(&streams[0], 2 * input.len())?;
    plan.extend_into(&streams, 1, input_order, &mut output, &input)?;
    shape.check(&output, &problem.expected, "our")?;
    let mut measurement = Measurement::of(&streams[0], || {
        plan.extend_into(&streams, 1, input_order, &mut output, &input).and_then(|()| streams.synchronize())
    })?;

    let Some(sppark) = Baseline::load(case.field).filter(|_| !shape.row_major) else { return Ok(measurement) };
    let problem = Problem::new(case, shift, Natural, Natural);
    for sppark_streams in shape.sppark_streams() {
        input.copy_from(native::<F>(&problem.values))?;
        output.fill_zero()?;
        streams.synchronize()?;
        let extend = || {
            call!(sppark.lde_enqueue(
                output.as_ptr() => *const F, input.as_ptr() => *const F, case.log_len => u32, case.batch => usize,
                sppark_streams => usize
            ));
            call!(sppark.synchronize());
            Ok(())
        };
        extend()?;
        shape.check(&output, &problem.expected, "sppark's")?;
        measurement = measurement.against(extend)?;
    }
    Ok(measurement)
}
