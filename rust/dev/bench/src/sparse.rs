//! The `sparse/` cases: a resident square matrix with three terms for each row, times a resident vector.

use ark_bn254::Fr;
use ark_std::rand::Rng;
use testkit::{Reference, assert_same, random, seeded};
use zkstreams::sparse::{SparseMatrix, Term};
use zkstreams::{CudaStreams, Result};
use zkstreams_ark::{native_element, native_elements};

use crate::Case;
use crate::timing::Measurement;

pub fn run(case: &Case) -> Result<Measurement> {
    let (streams, len) = (CudaStreams::on([0])?, case.len());
    let vector = random::<Fr>(1, len);
    let mut expected = vec![Fr::of(0); len];
    let mut terms = Vec::new();
    for (i, (coefficient, column)) in (0..).zip(seeded(2, 3 * len, |rng| (Fr::sample(rng), rng.gen_range(0..len)))) {
        let row = if case.variant == "one-row" { 0 } else { i / 3 };
        expected[row] += coefficient * vector[column];
        terms.push(Term { row: row as u32, column: column as u32, coefficient: native_element(coefficient) });
    }
    let matrix = SparseMatrix::upload(&streams, len, len, &terms)?;
    let vector = streams.scatter(native_elements(&vector))?;
    assert_same(&matrix.multiply(&vector)?.to_vec()?, native_elements(&expected), "the product");
    Measurement::of(&streams[0], || matrix.multiply(&vector).and_then(|_product| streams.synchronize()))
}
