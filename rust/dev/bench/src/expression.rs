//! The case `expression/bn254/SIZE`: ten gates `q * (a + b * c - d)` on 20 columns, folded by a challenge.

use std::array;

use rayon::prelude::*;
use testkit::{assert_same, native, random};
use zkstreams::expression::{Graph, Inputs};
use zkstreams::{CudaStreams, DeviceVec, Result, bn254::Fr};

use crate::Case;
use crate::timing::Measurement;

const GATES: usize = 10;

/// The columns and rotations of `a`, `b`, `c` and `d`. The columns before these are the selectors.
fn wires(gate: usize) -> [(usize, usize); 4] {
    array::from_fn(|wire| (GATES + (gate + wire) % GATES, wire))
}

pub fn run(case: &Case) -> Result<Measurement> {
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
