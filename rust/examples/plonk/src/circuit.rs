//! What is proved: in every row, `q_m * a * b + q_l * (a + b) + q_c = c`, and some cells of `a`, `b` and `c` are equal.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, FftField, Field};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

pub const WIRES: usize = 3;

/// The cell of wire `w` in the row with the point `x` has the label `x * wire_shifts()[w]`. No two are equal, since these
/// lie in different cosets of the rows' subgroup.
pub fn wire_shifts() -> [Fr; WIRES] {
    [Fr::ONE, Fr::GENERATOR, Fr::GENERATOR.square()]
}

/// The public columns, as values in the rows.
pub struct Circuit {
    /// `q_m`, `q_l` and `q_c`.
    pub selectors: [Vec<Fr>; 3],
    /// For each cell, the label of the next one in its cycle of equal cells.
    pub permutation: [Vec<Fr>; WIRES],
}

/// The columns `a`, `b` and `c`.
pub type Witness = [Vec<Fr>; WIRES];

/// A sequence from two secret values, each further term of which is by turns the product and the sum of the two before it,
/// plus the number of its row. Each row makes one term, so `c` is the next row's `b`, and `b` the next row's `a`.
pub fn sequence(log_rows: u32, secrets: [Fr; 2]) -> (Circuit, Witness) {
    let rows = 1 << log_rows;
    let by_row = |value: fn(u64) -> u64| (0..rows as u64).map(|row| Fr::from(value(row))).collect::<Vec<_>>();
    let [q_m, q_l, q_c] = [by_row(|row| row % 2), by_row(|row| 1 - row % 2), by_row(|row| row)];
    let mut terms = secrets.to_vec();
    for row in 0..rows {
        let (a, b) = (terms[row], terms[row + 1]);
        terms.push(q_m[row] * a * b + q_l[row] * (a + b) + q_c[row]);
    }
    let witness = [0, 1, 2].map(|wire| terms[wire..wire + rows].to_vec());

    let points: Vec<Fr> = Radix2EvaluationDomain::new(rows).expect("a size that the field has").elements().collect();
    let shifts = wire_shifts();
    let mut permutation = [0; WIRES].map(|_| vec![Fr::ZERO; rows]);
    for term in 0..terms.len() {
        let cells: Vec<_> =
            (0..WIRES).filter_map(|wire| Some((wire, term.checked_sub(wire).filter(|&row| row < rows)?))).collect();
        for (&(wire, row), &(next_wire, next_row)) in cells.iter().zip(cells.iter().cycle().skip(1)) {
            permutation[wire][row] = shifts[next_wire] * points[next_row];
        }
    }
    (Circuit { selectors: [q_m, q_l, q_c], permutation }, witness)
}
