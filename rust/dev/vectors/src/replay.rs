//! Runs one vector, in each of the ways that a user could.

use std::fmt::Debug;

use lists::{for_each_group, for_each_transform_field};
use zkstreams::{
    Bases, BasesOptions, BasesView, DeviceVec, Direction, Distribution, ErrorKind, Field, Group, Layout, Ntt,
    Placement, StreamSet,
};

use crate::Outcome;
use crate::format::Vector;

fn compare<T: PartialEq + Debug>(how: &str, got: &[T], expected: &[T]) -> Outcome<()> {
    if got.len() != expected.len() {
        return Err(format!("{how}: got {} results, expected {}", got.len(), expected.len()).into());
    }
    match got.iter().zip(expected).position(|(a, b)| a != b) {
        Some(i) => Err(format!("{how}: result {i} is {:?}, expected {:?}", got[i], expected[i]).into()),
        None => Ok(()),
    }
}

fn on_group<G: Group>(vector: &Vector, streams: &StreamSet) -> Outcome<()> {
    let points = vector.points::<G>("bases", G::NUMBERS)?;
    let bases = Bases::upload_with(streams, &points, BasesOptions::default().with_placement(Placement::Sharded))?;
    if vector.op == "validate" {
        let first_bad = match bases.validate() {
            Ok(()) => None,
            Err(error) => match error.kind() {
                ErrorKind::InvalidPoint { index } => Some(index),
                _ => return Err(error.into()),
            },
        };
        return compare("validate", &[first_bad], &[vector.get("expect")?]);
    }
    let (scalars, batch) = vector.scalars()?;
    let expected = vector.points::<G>("expect", G::NUMBERS)?;
    compare("resident bases", &bases.msm_batch(streams, &scalars, batch)?, &expected)?;
    let on_device = DeviceVec::from_slice(&streams[0], &scalars)?;
    let one_by_one =
        (0..batch).map(|i| BasesView::shared(&points).msm(streams, &on_device[i * points.len()..][..points.len()]));
    compare("plain slices", &one_by_one.collect::<Result<Vec<_>, _>>()?, &expected)
}

fn on_field<F: Field>(vector: &Vector, streams: &StreamSet) -> Outcome<()> {
    let (input, columns) = vector.columns::<F>("input")?;
    let (expected, _) = vector.columns::<F>("expect")?;
    let blowup: usize = if vector.op == "lde" { vector.get("blowup")? } else { 1 };
    let size = (input.len() / columns).saturating_mul(blowup);
    let (input_order, output_order) = (vector.order("input_order")?, vector.order("output_order")?);
    let (coefficients, evaluations) =
        if vector.op == "intt" { (output_order, input_order) } else { (input_order, output_order) };
    let plan = Ntt::for_len(size)?
        .with_root(vector.element("root")?)?
        .with_shift(vector.element("shift")?)?
        .with_coefficient_order(coefficients)
        .with_evaluation_order(evaluations)
        .with_layout(Layout::Columns(columns));

    let mut from_host = vec![F::zeroed(); expected.len()];
    let on_device = if vector.op == "lde" {
        plan.extend_into(streams, blowup.ilog2(), input_order, &mut from_host, &input)?;
        let mut output = DeviceVec::zeroed(&streams[0], expected.len())?;
        plan.extend_into(
            streams,
            blowup.ilog2(),
            input_order,
            &mut output,
            &DeviceVec::from_slice(&streams[0], &input)?,
        )?;
        output.to_vec()?
    } else {
        let direction = if vector.op == "ntt" { Direction::Forward } else { Direction::Inverse };
        match direction {
            Direction::Forward => plan.forward_into(streams, &mut from_host, &input)?,
            _ => plan.inverse_into(streams, &mut from_host, &input)?,
        }
        let mut batch = streams.scatter_items(&input, size, Distribution::Consecutive)?;
        plan.transform_columns(direction, &mut batch)?;
        batch.to_vec()?
    };
    compare("host data", &from_host, &expected)?;
    compare("device data", &on_device, &expected)
}

pub fn replay(vector: &Vector, streams: &StreamSet) -> Outcome<()> {
    match vector.op.as_str() {
        "msm" | "validate" => {
            let (curve, group) = (vector.get::<String>("curve")?, vector.get::<String>("group")?);
            macro_rules! try_group {
                ($identifier:ident, $name:literal, $group:ty) => {
                    if $name.split_once('/') == Some((&curve, &group)) {
                        return on_group::<$group>(vector, streams);
                    }
                };
            }
            for_each_group!(try_group);
            Err(format!("there is no group \"{group}\" of curve \"{curve}\"").into())
        }
        "ntt" | "intt" | "lde" => {
            let field = vector.get::<String>("field")?;
            macro_rules! try_field {
                ($identifier:ident, $name:literal, $field:ty) => {
                    if field == $name {
                        return on_field::<$field>(vector, streams);
                    }
                };
            }
            for_each_transform_field!(try_field);
            Err(format!("there is no field \"{field}\" with a transform").into())
        }
        op => Err(format!("there is no op \"{op}\"").into()),
    }
}
