//! Small AIRs, with traces that satisfy them.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, ExtensionBuilder, WindowAccess};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;

/// The public values are the first two numbers and the last.
pub struct Fibonacci;

impl Fibonacci {
    pub fn trace<F: Field>(rows: usize) -> (RowMajorMatrix<F>, Vec<F>) {
        let pairs = std::iter::successors(Some([F::TWO, F::ONE]), |&[a, b]| Some([b, a + b]));
        let values: Vec<F> = pairs.take(rows).flatten().collect();
        let public = vec![values[0], values[1], values[2 * rows - 1]];
        (RowMajorMatrix::new(values, 2), public)
    }
}

impl<F> BaseAir<F> for Fibonacci {
    fn width(&self) -> usize {
        2
    }

    fn num_public_values(&self) -> usize {
        3
    }
}

impl<AB: AirBuilder> Air<AB> for Fibonacci {
    fn eval(&self, builder: &mut AB) {
        let (main, public) = (builder.main(), builder.public_values().to_vec());
        let (row, next) = (main.current_slice(), main.next_slice());
        builder.when_first_row().assert_eq(row[0], public[0]);
        builder.when_first_row().assert_eq(row[1], public[1]);
        builder.when_transition().assert_eq(next[0], row[1]);
        builder.when_transition().assert_eq(next[1], row[0] + row[1]);
        builder.when_last_row().assert_eq(row[1], public[2]);
    }
}

/// Each row is `x` and `x^degree * short + fixed * long + the next row's fixed`, where `short` and `long` are periodic.
/// No constraint reads the trace's next row.
pub struct Powers {
    pub rows: usize,
    pub degree: u64,
}

impl Powers {
    fn fixed<F: Field>(&self, row: usize) -> F {
        F::from_usize(row % self.rows).cube() + F::TWO
    }

    fn periods<F: Field>(&self) -> Vec<Vec<F>> {
        [2, 8].map(|period: usize| (0..period.min(self.rows)).map(|i| F::from_usize(i * i + 3)).collect()).into()
    }

    pub fn trace<F: Field>(&self) -> RowMajorMatrix<F> {
        let periods = self.periods::<F>();
        let row = |i: usize| {
            let (x, [short, long]) =
                (F::GENERATOR.exp_u64(i as u64 + 5), [0, 1].map(|p| periods[p][i % periods[p].len()]));
            [x, x.exp_u64(self.degree) * short + self.fixed::<F>(i) * long + self.fixed::<F>(i + 1)]
        };
        RowMajorMatrix::new((0..self.rows).flat_map(row).collect(), 2)
    }
}

impl<F: Field> BaseAir<F> for Powers {
    fn width(&self) -> usize {
        2
    }

    fn preprocessed_width(&self) -> usize {
        2
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        Some(RowMajorMatrix::new((0..self.rows).flat_map(|row| [F::ONE, self.fixed(row)]).collect(), 2))
    }

    fn num_periodic_columns(&self) -> usize {
        2
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        self.periods().into()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        vec![]
    }
}

impl<AB: ExtensionBuilder<F: Field>> Air<AB> for Powers {
    fn eval(&self, builder: &mut AB) {
        let (main, fixed) = (builder.main(), builder.preprocessed().clone());
        let [short, long]: [AB::Expr; 2] = [0, 1].map(|index| builder.periodic_values()[index].into());
        let (x, y): (AB::Expr, _) = (main.current_slice()[0].into(), main.current_slice()[1]);
        let error = x.exp_u64(self.degree) * short + long * fixed.current_slice()[1] + fixed.next_slice()[1] - y;
        builder.assert_zero(error.clone());
        // Between two in the base field, to show that the order is kept.
        builder.assert_zero_ext(AB::ExprEF::from(-error) * AB::EF::GENERATOR);
        builder.assert_one(fixed.current_slice()[0]);
    }
}
