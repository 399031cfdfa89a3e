//! The `expression/` cases.

use std::array;

use rayon::prelude::*;
use testkit::{Mirrored, Reference, assert_same, native, random};
use zkstreams::expression::{Graph, Inputs};
use zkstreams::{CudaStreams, DeviceVec, KoalaBear, KoalaBearExt4, Matrix, Result, bn254::Fr};

use crate::Case;
use crate::timing::Measurement;

const GATES: usize = 10;

/// The columns and rotations of `a`, `b`, `c` and `d`. The columns before these are the selectors.
fn wires(gate: usize) -> [(usize, usize); 4] {
    array::from_fn(|wire| (GATES + (gate + wire) % GATES, wire))
}

/// Ten gates `q * (a + b * c - d)` on 20 columns, folded by a challenge.
pub fn gates(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let graph = Graph::<Fr>::new();
    let gates = (0..GATES).map(|gate| {
        let [a, b, c, d] = wires(gate).map(|(column, rotation)| graph.rotated_column(column, rotation as i32));
        graph.column(gate) * (a + b * c - d)
    });
    let expression = graph.compile(&[graph.fold(gates, graph.challenge(0))])?;

    let columns: Vec<Vec<ark_bn254::Fr>> = (0..2 * GATES).map(|seed| random(seed as u64, case.len())).collect();
    let challenge = random::<ark_bn254::Fr>(100, 1);
    let in_row = |row: usize| {
        (0..GATES).fold(0.into(), |total: ark_bn254::Fr, gate| {
            let [a, b, c, d] = wires(gate).map(|(column, rotation)| columns[column][(row + rotation) % case.len()]);
            total * challenge[0] + columns[gate][row] * (a + b * c - d)
        })
    };
    let expected: Vec<_> = (0..case.len()).into_par_iter().map(in_row).collect();

    let resident = columns.iter().map(|column| DeviceVec::from_slice(&streams[0], native::<Fr>(column)));
    let resident = resident.collect::<Result<Vec<_>>>()?;
    let inputs = Inputs::new().columns(&resident).challenges(native::<Fr>(&challenge));
    let mut output = DeviceVec::<Fr>::zeroed(&streams[0], case.len())?;
    expression.evaluate(&mut output, &inputs)?;
    assert_same(&output.to_vec()?, native(&expected), "the folded gates");
    Measurement::of(&streams[0], || expression.evaluate(&mut output, &inputs).and_then(|()| streams.synchronize()))
}

/// 25,000 distinct constraints `a * b - c` on one matrix, folded by a challenge of the extension: over 75,000 operations.
pub fn wide(case: &Case) -> Result<Measurement> {
    type Extension = <KoalaBearExt4 as Mirrored>::Ref;
    const CONSTRAINTS: usize = 25_000;
    let (streams, rows, width) = (CudaStreams::on([0])?, case.len(), case.batch);
    let columns_of = |i: usize| [i % width, (i + 1 + i / width) % width, (i + 50) % width];
    let graph = Graph::<KoalaBearExt4>::new();
    let constraints = (0..CONSTRAINTS)
        .map(columns_of)
        .map(|[a, b, c]| graph.column(a) * graph.column(b) - graph.rotated_column(c, 1));
    let expression = graph.compile(&[graph.fold(constraints, graph.challenge(0))])?;

    let elements = random::<<KoalaBear as Mirrored>::Ref>(1, rows * width);
    let challenge = random::<Extension>(2, 1);
    let resident = DeviceVec::from_slice(&streams[0], native::<KoalaBear>(&elements))?;
    let matrix = Matrix::column_major(&resident, width);
    let inputs = Inputs::new().columns(&matrix).challenges(native::<KoalaBearExt4>(&challenge));
    let mut output = DeviceVec::<KoalaBearExt4>::zeroed(&streams[0], rows)?;
    expression.evaluate(&mut output, &inputs)?;
    let values = output.to_vec()?;
    for row in [0, rows / 3, rows - 1] {
        let at = |column: usize, row: usize| elements[column * rows + row % rows];
        let expected = (0..CONSTRAINTS).map(columns_of).fold(Extension::of(0), |total, [a, b, c]| {
            total * challenge[0] + (at(a, row) * at(b, row) - at(c, row + 1))
        });
        assert_same(&values[row..=row], native(&[expected]), "the folded constraints");
    }
    Measurement::of(&streams[0], || expression.evaluate(&mut output, &inputs).and_then(|()| streams.synchronize()))
}
