use testkit::{Mirrored, Reference, assert_same, bit_reversed, evaluate, native, one_native, random, streams};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{Backend, DeviceVec, Direction, Distribution, ErrorKind, Layout, Ntt, Order};

use crate::assert_fails;

suite!(
    for_each_transform_field as Itself,
    on_host: [roots_agree],
    on_backends: [
        transforms_agree,
        low_degree_extensions_agree,
        sharded_transforms_agree,
        plans_take_any_root_shift_and_layout
    ]
);

#[allow(unused_macros, reason = "the list may be empty")]
macro_rules! refuses_plans {
    ($identifier:ident, $name:literal, $field:ty) => {
        #[test]
        fn $identifier() {
            for log_size in [0, 1, 10] {
                assert_fails(Ntt::<$field>::new(log_size), ErrorKind::Unsupported, &[$name]);
            }
        }
    };
}
testkit::for_each_field_without_transform!(refuses_plans);

fn roots_agree<F: Mirrored>() {
    for log_size in 0..=F::TWO_ADICITY {
        assert_eq!(Ntt::<F>::new(log_size).unwrap().root(), one_native(F::Ref::root(log_size)));
    }
    assert_fails(Ntt::<F>::new(F::TWO_ADICITY + 1), ErrorKind::InvalidArgument, &["two-adicity"]);
}

/// No shift, one in the prime field, and a uniform one, which for an extension lies outside its base.
fn shifts<R: Reference>() -> [R; 3] {
    [R::of(1), R::of(7), random(9, 1)[0]]
}

fn in_order<F: Mirrored>(values: &[F::Ref], order: Order) -> Vec<F> {
    if order == Natural { native(values).to_vec() } else { bit_reversed(native(values)) }
}

const ORDERS: [(Order, Order); 4] =
    [(Natural, Natural), (Natural, BitReversed), (BitReversed, Natural), (BitReversed, BitReversed)];

fn transforms_agree<F: Mirrored>(backend: Backend) {
    let set = streams(backend, 1);
    for (log_size, shift) in [0, 1, 5, 12].into_iter().flat_map(|log_size| shifts().map(|shift| (log_size, shift))) {
        let coefficients = random::<F::Ref>(1, 1 << log_size);
        let evaluations = F::Ref::evaluations(coefficients.clone(), shift);
        for (from, to) in ORDERS {
            let what = format!("2^{log_size}, {from:?} to {to:?}, shift {shift:?}");
            let plan = Ntt::<F>::new(log_size).unwrap().with_shift(one_native(shift)).unwrap();
            let plan = plan.with_coefficient_order(from).with_evaluation_order(to);
            let mut data = DeviceVec::from_slice(&set[0], &in_order::<F>(&coefficients, from)).unwrap();
            plan.forward(&set, &mut data).unwrap();
            assert_same(&data.to_vec().unwrap(), &in_order(&evaluations, to), &what);
            plan.inverse(&set, &mut data).unwrap();
            assert_same(&data.to_vec().unwrap(), &in_order(&coefficients, from), &what);
        }
    }
}

fn low_degree_extensions_agree<F: Mirrored>(backend: Backend) {
    let set = streams(backend, 2);
    let coefficients = [1, 2, 3].map(|seed| random::<F::Ref>(seed, 64));
    let values = coefficients.clone().map(|column| F::Ref::evaluations(column, F::Ref::of(1)));
    let padded = coefficients.map(|column| [column, vec![F::Ref::of(0); 192]].concat());
    for shift in shifts() {
        let extended = padded.clone().map(|column| F::Ref::evaluations(column, shift));
        for (layout, (from, to)) in
            [Layout::Columns(3), Layout::RowMajor(3)].iter().flat_map(|&layout| ORDERS.map(|orders| (layout, orders)))
        {
            let laid_out = |columns: &[Vec<F::Ref>; 3], order| -> Vec<F> {
                let columns = columns.each_ref().map(|column| in_order::<F>(column, order));
                match layout {
                    Layout::RowMajor(_) => (0..3 * columns[0].len()).map(|i| columns[i % 3][i / 3]).collect(),
                    _ => columns.concat(),
                }
            };
            let plan = Ntt::<F>::new(8).unwrap().with_shift(one_native(shift)).unwrap();
            let mut output = vec![F::zeroed(); 3 * 256];
            let plan = plan.with_evaluation_order(to).with_layout(layout);
            plan.extend_into(&set, 2, from, &mut output, &laid_out(&values, from)).unwrap();
            assert_same(&output, &laid_out(&extended, to), format!("{layout:?}, {from:?} to {to:?}, shift {shift:?}"));
        }
    }
}

fn sharded_transforms_agree<F: Mirrored>(backend: Backend) {
    let set = streams(backend, 4);
    let coefficients = random::<F::Ref>(1, 256);
    for shift in shifts() {
        let plan = Ntt::<F>::new(8).unwrap().with_shift(one_native(shift)).unwrap();
        let mut data = set.scatter(native::<F>(&coefficients)).unwrap();
        plan.forward_sharded(&mut data).unwrap();
        assert_same(&data.to_vec().unwrap(), native(&F::Ref::evaluations(coefficients.clone(), shift)), "forward");
        plan.inverse_sharded(&mut data, Distribution::Cyclic).unwrap();
        assert_same(&data.to_vec().unwrap(), native(&coefficients), "inverse");
    }
}

fn plans_take_any_root_shift_and_layout<F: Mirrored>(backend: Backend) {
    let set = streams(backend, 2);
    let usual = F::Ref::root(4);
    let (root, shift) = (usual * usual * usual, F::Ref::of(3));
    let plan =
        Ntt::<F>::for_len(16).unwrap().with_root(one_native(root)).unwrap().with_shift(one_native(shift)).unwrap();
    let columns = [random::<F::Ref>(1, 16), random(2, 16)];
    let points = || std::iter::successors(Some(shift), |point| Some(*point * root)).take(16);
    let expected = columns.each_ref().map(|column| points().map(|point| evaluate(column, point)).collect::<Vec<_>>());

    let interleave = |[a, b]: &[Vec<F::Ref>; 2]| a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect::<Vec<_>>();
    let mut rows = native::<F>(&interleave(&columns)).to_vec();
    plan.with_layout(Layout::RowMajor(2)).forward(&set, &mut rows).unwrap();
    assert_same(&rows, native(&interleave(&expected)), "row-major");

    let gap = vec![F::Ref::of(0); 4];
    let mut padded = DeviceVec::zeroed(&set[1], 36).unwrap();
    let strided = Layout::Strided { columns: 2, input_stride: 16, output_stride: 20 };
    plan.with_layout(strided).inverse_into(&set, &mut padded, native(&expected.concat())).unwrap();
    assert_same(&padded.to_vec().unwrap(), native(&[&columns[0][..], &gap, &columns[1]].concat()), "strided");

    let mut batch = set.scatter_items(native(&columns.concat()), 16, Distribution::Consecutive).unwrap();
    plan.with_evaluation_order(BitReversed).transform_columns(Direction::Forward, &mut batch).unwrap();
    assert_same(
        &batch.to_vec().unwrap(),
        native(&expected.each_ref().map(|column| bit_reversed(column)).concat()),
        "sharded batch",
    );
}
