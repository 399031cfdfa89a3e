//! The cases of scans, openings and sorting, named `OPERATION/FIELD/SIZE[/VARIANT]`.

use std::collections::HashMap;

use ark_bn254::Fr as ArkFr;
use testkit::{Mirrored, Reference, assert_same, bit_reversed, evaluate, native, one_native, random, seeded};
use zkstreams::bn254::Fr;
use zkstreams::polynomial::{self, Scan, Weights};
use zkstreams::{Contains, CudaStreams, DeviceVec, Field, Matrix, Ntt, Order, Result, Stream};

use crate::Case;
use crate::batch::{Shape, coset_shift};
use crate::timing::Measurement;

/// For a call whose results stay on the device.
fn measure(streams: &CudaStreams, mut call: impl FnMut() -> Result<()>) -> Result<Measurement> {
    Measurement::of(&streams[0], || call().and_then(|()| streams.synchronize()))
}

fn upload<F: Mirrored>(stream: &Stream, values: &[F::Ref]) -> Result<DeviceVec<F>> {
    DeviceVec::from_slice(stream, native::<F>(values))
}

fn matrix<R: zkstreams::Resident>(elements: R, shape: &Shape) -> Matrix<R> {
    if shape.row_major {
        Matrix::row_major(elements, shape.columns)
    } else {
        Matrix::column_major(elements, shape.columns)
    }
}

pub fn scan<F: Mirrored>(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let mut values = random::<F::Ref>(1, case.len());
    let input = upload::<F>(&streams[0], &values)?;
    let mut output = DeviceVec::zeroed(&streams[0], case.len())?;
    Scan::products().run_into(&mut output, &input)?;
    for i in 1..values.len() {
        values[i] = values[i - 1] * values[i];
    }
    assert_same(&output.to_vec()?, native(&values), "the prefix products");
    measure(&streams, || Scan::products().run_into(&mut output, &input))
}

/// Columns over `S` at a point of `F`.
pub fn evaluate_columns<F, S>(case: &Case) -> Result<Measurement>
where
    F: Mirrored<Ref: From<S::Ref>> + Contains<S>,
    S: Mirrored,
{
    let streams = CudaStreams::on([0])?;
    let on_coset = case.variant == "coset";
    let shape = Shape { row_major: on_coset, ..Shape::of(case) };
    let (shift, point) = (coset_shift::<S>(), random::<F::Ref>(2, 1));
    let domain = Ntt::<S>::new(case.log_len)?.with_shift(one_native(shift))?.with_evaluation_order(Order::BitReversed);
    let mut elements = random::<S::Ref>(1, case.len() * case.batch);
    let mut expected = Vec::new();
    for index in shape.checked() {
        let coefficients = shape.column(&elements, index);
        expected.push(evaluate(&coefficients.iter().map(|&base| base.into()).collect::<Vec<_>>(), point[0]));
        if on_coset {
            shape.set_column(&mut elements, index, &bit_reversed(&Reference::evaluations(coefficients, shift)));
        }
    }
    // A vector for each column, or else one for all.
    let vector_len = if case.variant == "vectors" { case.len() } else { elements.len() };
    let vectors = elements.chunks(vector_len).map(|part| upload::<S>(&streams[0], part)).collect::<Result<Vec<_>>>()?;
    let point = native::<F>(&point);
    let call = |values: &mut [F]| match case.variant {
        "coset" => polynomial::evaluate_from_coset::<F, S, S>(values, &matrix(&vectors[0], &shape), &domain, point),
        "vectors" => polynomial::evaluate(values, &vectors, point),
        _ => polynomial::evaluate(values, &matrix(&vectors[0], &shape), point),
    };
    let mut values = vec![F::zeroed(); case.batch];
    call(&mut values)?;
    assert_same(&shape.checked().map(|index| values[index]).collect::<Vec<_>>(), native(&expected), "the values");
    Measurement::of(&streams[0], || call(&mut values))
}

/// Columns over `S`, by the powers of an element of `F`.
pub fn combine<F, S>(case: &Case) -> Result<Measurement>
where
    F: Mirrored<Ref: From<S::Ref>> + Contains<S>,
    S: Mirrored,
{
    let (streams, shape) = (CudaStreams::on([0])?, Shape::of(case));
    let (elements, challenge) = (random::<S::Ref>(1, case.len() * case.batch), random::<F::Ref>(2, 1));
    let columns = upload::<S>(&streams[0], &elements)?;
    let mut output = DeviceVec::<F>::zeroed(&streams[0], case.len())?;
    let weights = Weights::powers_of(native::<F>(&challenge));
    polynomial::combine(&mut output, &matrix(&columns, &shape), weights)?;
    let (got, rows) = (output.to_vec()?, Shape { columns: case.len(), row_major: !shape.row_major });
    for index in rows.checked() {
        let row: Vec<F::Ref> = rows.column(&elements, index).into_iter().map(Into::into).collect();
        assert_eq!(got[index], one_native(evaluate(&row, challenge[0])), "row {index}");
    }
    measure(&streams, || polynomial::combine(&mut output, &matrix(&columns, &shape), weights))
}

pub fn divide(case: &Case) -> Result<Measurement> {
    let (streams, shape) = (CudaStreams::on([0])?, Shape::of(case));
    let (elements, point) = (random::<ArkFr>(1, case.len() * case.batch), random::<ArkFr>(2, 1));
    let dividends = upload::<Fr>(&streams[0], &elements)?;
    let mut quotients = DeviceVec::<Fr>::zeroed(&streams[0], elements.len())?;
    let call = |quotients: &mut DeviceVec<Fr>| {
        let (mut to, from) = (matrix(quotients, &shape), matrix(&dividends, &shape));
        polynomial::divide_by_linear_into(&mut to, &mut [], &from, native::<Fr>(&point))
    };
    call(&mut quotients)?;
    let quotient_of = |index| {
        let (mut column, mut value) = (shape.column(&elements, index), ArkFr::of(0));
        for coefficient in column.iter_mut().rev() {
            (*coefficient, value) = (value, value * point[0] + *coefficient);
        }
        column
    };
    shape.check(&quotients, &shape.checked().map(quotient_of).collect::<Vec<_>>(), "our")?;
    measure(&streams, || call(&mut quotients))
}

/// A table of 2^16 uniform elements, and values that are drawn from it.
fn lookups(case: &Case) -> (Vec<ArkFr>, Vec<ArkFr>) {
    let table = random::<ArkFr>(1, 1 << 16);
    let values = seeded(2, case.len(), |rng| table[ark_std::rand::Rng::gen_range(rng, 0..table.len())]);
    (table, values)
}

fn take_counts(values: &[ArkFr], entries: &[ArkFr]) -> Vec<Fr> {
    let mut counts = HashMap::new();
    values.iter().for_each(|value| *counts.entry(value).or_insert(0) += 1);
    entries.iter().map(|entry| Fr::from_u64(counts.remove(entry).unwrap_or(0))).collect()
}

pub fn sort(case: &Case) -> Result<Measurement> {
    let (streams, (_, mut values)) = (CudaStreams::on([0])?, lookups(case));
    let input = upload::<Fr>(&streams[0], &values)?;
    let (mut sorted, mut runs) =
        (DeviceVec::zeroed(&streams[0], case.len())?, DeviceVec::zeroed(&streams[0], case.len())?);
    polynomial::sort_into(&mut sorted, &mut runs, &input)?;
    values.sort_by_cached_key(|value| ark_ff::PrimeField::into_bigint(*value));
    assert_same(&sorted.to_vec()?, native(&values), "the sorted elements");
    assert_same(&runs.to_vec()?, &take_counts(&values, &values), "the multiplicities");
    measure(&streams, || polynomial::sort_into(&mut sorted, &mut runs, &input))
}

pub fn count(case: &Case) -> Result<Measurement> {
    let (streams, (table, values)) = (CudaStreams::on([0])?, lookups(case));
    let expected = take_counts(&values, &table);
    let (table, values) = (upload::<Fr>(&streams[0], &table)?, upload::<Fr>(&streams[0], &values)?);
    let mut multiplicities = DeviceVec::zeroed(&streams[0], table.len())?;
    polynomial::count(&mut multiplicities, &mut [], &table, &values)?;
    assert_same(&multiplicities.to_vec()?, &expected, "the multiplicities");
    measure(&streams, || polynomial::count(&mut multiplicities, &mut [], &table, &values))
}
