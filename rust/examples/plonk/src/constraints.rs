//! The prover's expressions. Their columns are the selectors, the permutation, the wires, the grand product and the
//! indicator of the first row; their challenges are beta, gamma and alpha.

use zkstreams::expression::{Expr, Expression, Graph};
use zkstreams::{Arithmetic, Result, bn254::Fr};
use zkstreams_ark::native_element;

use crate::circuit::wire_shifts;

const GRAND_PRODUCT: usize = 9;

pub struct Constraints {
    /// A row's factor of the grand product, as a numerator and a denominator. It reads the columns up to the wires.
    pub factor: Expression<Fr>,
    /// All constraints in one, which is zero in every row.
    pub folded: Expression<Fr>,
}

impl Constraints {
    pub fn compile() -> Result<Self> {
        let graph = Graph::<Fr>::new();
        let [q_m, q_l, q_c, s_a, s_b, s_c, a, b, c, z, is_first_row] = graph.columns();
        let z_next = graph.rotated_column(GRAND_PRODUCT, 1);
        let [beta, gamma, alpha] = [0, 1, 2].map(|index| graph.challenge(index));

        let [numerator, denominator]: [Expr<_>; 2] =
            [wire_shifts().map(|shift| graph.point() * native_element(shift)), [s_a, s_b, s_c]]
                .map(|[l_a, l_b, l_c]| (a + beta * l_a + gamma) * (b + beta * l_b + gamma) * (c + beta * l_c + gamma));
        let gate = q_m * a * b + q_l * (a + b) + q_c - c;
        let step = z_next * denominator - z * numerator;
        let start = is_first_row * (z - Fr::one());
        Ok(Self {
            factor: graph.compile(&[numerator, denominator])?,
            folded: graph.compile(&[graph.fold([gate, step, start], alpha)])?,
        })
    }
}
