//! Expressions and multilinear steps through the Rust types. Random graphs and corner cases are in the C++ tests.

use std::time::{Duration, Instant};

use testkit::{
    Mirrored, Reference, assert_same, bit_reversed, dot, for_each_field, native, on_every_backend, one_native, random,
    streams,
};
use zkstreams::expression::{Graph, Inputs, Outputs};
use zkstreams::multilinear::{self, FirstVariable};
use zkstreams::{
    Backend, DeviceVec, Distribution, ErrorKind, Field, KoalaBear, KoalaBearExt4, Matrix, Ntt, Order, Sharded,
    bn254::Fr, rehearse,
};

use crate::assert_fails;

on_every_backend!(
    operators_compute_as_the_reference_does,
    a_quotient_mixes_fields_on_a_bit_reversed_coset,
    matrices_may_be_sharded_by_columns,
    a_large_graph_is_ready_within_a_second,
    a_sumcheck_ends_at_the_values_of_its_tables,
    mistakes_name_their_node,
);

fn operators<F: Mirrored>(backend: Backend) {
    const ROWS: usize = 11;
    let set = streams(backend, 3);
    let [xs, ys, numbers] = [1, 2, 3].map(|seed| random::<F::Ref>(seed, ROWS));
    let (challenge, constant) = (numbers[0], numbers[1]);
    let graph = Graph::<F>::new();
    let ([x, y], k) = (graph.columns(), one_native::<F>(constant));
    let mut first = -(x + y * graph.rotated_column(0, -2) - k) * k + k;
    first -= y;
    first *= graph.constant(k);
    first += k;
    let second = graph.fold([x, y, x - y], graph.challenge(0)) + graph.fold([], x);
    let expression = graph.compile(&[first, second]).unwrap();
    assert_eq!((expression.output_count(), expression.degree()), (2, 2));

    let columns = [&xs, &ys].map(|column| set.scatter(native::<F>(column)).unwrap());
    let mut output = Sharded::<F>::zeroed(&set, ROWS, 2, Distribution::Consecutive).unwrap();
    let inputs = Inputs::new().columns(&columns).challenges(native::<F>(&numbers));
    expression.evaluate(&mut Matrix::row_major(&mut output, 2), &inputs).unwrap();
    let in_row = |i: usize| {
        let (x, y, k) = (xs[i], ys[i], constant);
        [((k - x - y * xs[(i + ROWS - 2) % ROWS]) * k + k - y) * k + k, (x * challenge + y) * challenge + x - y]
    };
    let expected: Vec<_> = (0..ROWS).flat_map(in_row).collect();
    assert_same(&output.to_vec().unwrap(), native(&expected), std::any::type_name::<F>());
}

fn operators_compute_as_the_reference_does(backend: Backend) {
    macro_rules! check {
        ($identifier:ident, $name:literal, $field:ty) => {
            operators::<$field>(backend);
        };
    }
    for_each_field!(check);
}

/// As a STARK has it: the trace's extension is longer than the quotient's coset, which is its first rows.
fn a_quotient_mixes_fields_on_a_bit_reversed_coset(backend: Backend) {
    type Base = <KoalaBear as Mirrored>::Ref;
    type Ext = <KoalaBearExt4 as Mirrored>::Ref;
    const LOG_ROWS: u32 = 6;
    const ROWS: usize = 1 << LOG_ROWS;
    let set = streams(backend, 8);
    let (rows, period, alpha) = (random::<Base>(1, 2 * ROWS), random::<Base>(2, 4), random::<Ext>(3, 1));
    let graph = Graph::<KoalaBearExt4>::new();
    let [a, b, round_constant] = graph.columns();
    let step = graph.rotated_column(0, 1) - a * b - round_constant;
    let expression = graph.compile(&[graph.fold([step, a * graph.point()], graph.challenge(0)), step]).unwrap();

    let mut stored = bit_reversed(rows.as_chunks::<2>().0).concat();
    stored.extend(random::<Base>(4, 2 * ROWS));
    let trace = set.scatter_items(native::<KoalaBear>(&stored), 2, Distribution::Consecutive).unwrap();
    let trace = Matrix::row_major(&trace, 2).first_rows(ROWS);
    let coset = Ntt::new(LOG_ROWS).unwrap().with_shift(KoalaBear::generator()).unwrap();
    let challenges = DeviceVec::from_slice(&set[5], native::<KoalaBearExt4>(&alpha)).unwrap();
    let stored_period = bit_reversed(&period);
    let inputs = Inputs::new()
        .columns(&trace)
        .periodic(native::<KoalaBear>(&stored_period))
        .challenges(&challenges)
        .domain(&coset.with_evaluation_order(Order::BitReversed))
        .rotation_step(2);
    let mut folded = Sharded::<KoalaBearExt4>::zeroed(&set, ROWS, 1, Distribution::Consecutive).unwrap();
    let mut steps = Sharded::<KoalaBear>::zeroed(&set, ROWS, 1, Distribution::Consecutive).unwrap();
    expression.evaluate_mixed(Outputs::new().columns(&mut folded).columns(&mut steps), &inputs).unwrap();

    let point = |i| KoalaBear::reference_generator() * KoalaBear::reference_pow(Base::root(LOG_ROWS), i as u64);
    let step = |i: usize| rows[(i + 2) % ROWS * 2] - rows[2 * i] * rows[2 * i + 1] - period[i % 4];
    let (expected_folded, expected_steps): (Vec<Ext>, Vec<Base>) =
        (0..ROWS).map(|i| (alpha[0] * step(i) + rows[2 * i] * point(i), step(i))).unzip();
    assert_same(&folded.to_vec().unwrap(), native(&bit_reversed(&expected_folded)), "the fold");
    assert_same(&steps.to_vec().unwrap(), native(&bit_reversed(&expected_steps)), "the step");
}

fn matrices_may_be_sharded_by_columns(backend: Backend) {
    let set = streams(backend, 3);
    let elements = random::<ark_bn254::Fr>(1, 5 * 6);
    let batch = set.scatter_items(native::<Fr>(&elements), 6, Distribution::Consecutive).unwrap();
    let graph = Graph::<Fr>::new();
    let expression = graph.compile(&[graph.column(1) * graph.rotated_column(4, 1)]).unwrap();
    let mut output = set.scatter(&[Fr::default(); 6]).unwrap();
    expression.evaluate(&mut output, &Inputs::new().columns(&Matrix::column_major(&batch, 5))).unwrap();
    let expected: Vec<_> = (0..6).map(|i| elements[6 + i] * elements[24 + (i + 1) % 6]).collect();
    assert_same(&output.to_vec().unwrap(), native(&expected), "the product");

    let cut_through_columns = Matrix::column_major(&batch, 3);
    let refused = expression.evaluate(&mut output, &Inputs::new().columns(&cut_through_columns));
    assert_fails(refused, ErrorKind::LengthMismatch, &["inputs[0]", "3 columns"]);
}

/// The second counts writing the graph, compiling it and its first evaluation.
fn a_large_graph_is_ready_within_a_second(backend: Backend) {
    type Ext = <KoalaBearExt4 as Mirrored>::Ref;
    const WIDTH: usize = 3000;
    const CONSTRAINTS: usize = 15_000;
    const ROWS: usize = 8;
    let stream = &streams(backend, 1)[0];
    let (cells, alpha) = (random::<<KoalaBear as Mirrored>::Ref>(1, WIDTH * ROWS), random::<Ext>(2, 1));
    let trace = DeviceVec::from_slice(stream, native::<KoalaBear>(&cells)).unwrap();
    let mut output = DeviceVec::<KoalaBearExt4>::zeroed(stream, ROWS).unwrap();
    let columns_of = |k: usize| [k % WIDTH, k / 5, k * 7 % WIDTH];

    let start = Instant::now();
    let graph = Graph::<KoalaBearExt4>::new();
    let constraints = (0..CONSTRAINTS)
        .map(columns_of)
        .map(|[a, b, c]| -(graph.column(a) * graph.column(b)) + graph.rotated_column(c, 1));
    let folded = graph.fold(constraints, graph.challenge(0));
    assert!(folded.node() > 100_000);
    let trace = Matrix::column_major(&trace, WIDTH);
    let inputs = Inputs::new().columns(&trace).challenges(native::<KoalaBearExt4>(&alpha));
    graph.compile(&[folded]).unwrap().evaluate(&mut output, &inputs).unwrap();
    assert!(start.elapsed() < Duration::from_secs(1), "it took {:?}", start.elapsed());

    let in_row = |i: usize| {
        (0..CONSTRAINTS).map(columns_of).fold(Ext::of(0), |total, [a, b, c]| {
            total * alpha[0] + (cells[c * ROWS + (i + 1) % ROWS] - cells[a * ROWS + i] * cells[b * ROWS + i])
        })
    };
    assert_same(&output.to_vec().unwrap(), native(&(0..ROWS).map(in_row).collect::<Vec<_>>()), "the fold");
}

/// The value at `x` of the polynomial with these values at 0, 1, 2 and so on.
fn interpolated<R: Reference>(values: &[R], x: R) -> R {
    let term = |i: u64| {
        let others = (0..values.len() as u64).filter(|&j| j != i).map(R::of);
        others.fold(values[i as usize], |term, j| term * (x - j) * (R::of(i) - j).inverse_or_zero())
    };
    (0..values.len() as u64).map(term).fold(R::of(0), |sum, term| sum + term)
}

/// Proves the sum of `eq(point, x) * a(x) * b(x)`. The tables `a` and `b` are of the base field until they are bound.
fn a_sumcheck_ends_at_the_values_of_its_tables(backend: Backend) {
    type Ext = <KoalaBearExt4 as Mirrored>::Ref;
    const VARIABLES: usize = 6;
    let graph = Graph::<KoalaBearExt4>::new();
    let [eq, a, b] = graph.columns();
    let expression = graph.compile(&[eq * a * b]).unwrap();
    let [point, challenges] = [1, 2].map(|seed| random::<Ext>(seed, VARIABLES));
    let values = [3, 4].map(|seed| random::<<KoalaBear as Mirrored>::Ref>(seed, 1 << VARIABLES));
    let [a, b] = values.clone().map(|table| table.into_iter().map(Ext::from).collect::<Vec<_>>());

    for (devices, first) in [(3, FirstVariable::LowestBit), (8, FirstVariable::HighestBit)] {
        let set = streams(backend, devices);
        let zeros = |rows: usize| Sharded::<KoalaBearExt4>::zeroed(&set, rows, 1, Distribution::Consecutive).unwrap();
        let eq_of = |point: &[Ext]| -> Vec<Ext> {
            let bit = |j: usize| if first == FirstVariable::LowestBit { j } else { VARIABLES - 1 - j };
            let factor = |x: usize, j: usize| if x >> bit(j) & 1 == 1 { point[j] } else { Ext::of(1) - point[j] };
            (0..1 << VARIABLES).map(|x| (0..VARIABLES).map(|j| factor(x, j)).product()).collect()
        };
        let mut claim = dot(&eq_of(&point), &a.iter().zip(&b).map(|(&a, &b)| a * b).collect::<Vec<_>>());
        let base = values.each_ref().map(|table| set.scatter(native::<KoalaBear>(table)).unwrap());
        let mut tables = vec![zeros(1 << VARIABLES)];
        multilinear::eq_into(&mut tables[0], native::<KoalaBearExt4>(&point), first).unwrap();

        for (round, &challenge) in challenges.iter().enumerate() {
            let inputs = Inputs::new().columns(&tables);
            let inputs = if round == 0 { inputs.columns(&base) } else { inputs };
            let mut sums = [KoalaBearExt4::default(); 4];
            multilinear::sumcheck_round(&mut sums, &expression, &inputs, first).unwrap();
            // SAFETY: the reference type has the same stored form, and the library's results are reduced.
            let sums: [Ext; 4] = unsafe { std::mem::transmute(sums) };
            assert_eq!(sums[0] + sums[1], claim, "round {round}");
            claim = interpolated(&sums, challenge);

            let value = [one_native::<KoalaBearExt4>(challenge)];
            let mut bound: Vec<_> = (0..3).map(|_| zeros(tables[0].len() / 2)).collect();
            multilinear::bind_into(&mut bound[..tables.len()], &tables, &value, first).unwrap();
            if round == 0 {
                multilinear::bind_into(&mut bound[1..], &base, &value, first).unwrap();
            }
            tables = bound;
        }
        let ends = [&eq_of(&point), &a, &b].map(|table| dot(table, &eq_of(&challenges)));
        assert_eq!(claim, ends[0] * ends[1] * ends[2]);
        assert_eq!(tables.iter().flat_map(|table| table.to_vec().unwrap()).collect::<Vec<_>>(), native(&ends));
    }
}

fn mistakes_name_their_node(backend: Backend) {
    let set = streams(backend, 2);
    let (graph, other) = (Graph::<Fr>::new(), Graph::<Fr>::new());
    let [a, b] = graph.columns();
    let expression = graph.compile(&[a * b]).unwrap();
    let [mut output, column, short] = [4, 4, 3].map(|rows| set.scatter(&vec![Fr::from_u64(2); rows]).unwrap());
    let name = format!("node {}", b.node());
    assert_fails(
        expression.evaluate(&mut output, &Inputs::new().columns(&column)),
        ErrorKind::InvalidArgument,
        &[&name],
    );
    let inputs = Inputs::new().columns(&column).columns(&short);
    assert_fails(expression.evaluate(&mut output, &inputs), ErrorKind::LengthMismatch, &[&name, "length 3"]);
    let cyclic = Sharded::<Fr>::zeroed(&set, 4, 1, Distribution::Cyclic).unwrap();
    let inputs = Inputs::new().columns(&cyclic).columns(&column);
    assert_fails(expression.evaluate(&mut output, &inputs), ErrorKind::InvalidArgument, &["cyclic"]);

    let refused = rehearse(&set, |set| {
        let imagined = Sharded::<Fr>::zeroed(set, 4, 1, Distribution::Consecutive)?;
        expression.evaluate(&mut output, &Inputs::new().columns(&column).columns(&imagined))
    });
    assert_fails(refused, ErrorKind::InvalidArgument, &["dry run"]);
    assert_eq!(output.to_vec().unwrap(), [Fr::from_u64(2); 4]);

    assert_fails(graph.compile(&[other.column(0)]), ErrorKind::InvalidArgument, &["output 0", "another graph"]);
    let mixed = a + other.column(0);
    assert_fails(graph.compile(&[mixed]), ErrorKind::InvalidArgument, &[&format!("{mixed:?}"), "another graph"]);
}
