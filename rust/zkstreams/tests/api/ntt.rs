use testkit::{Mirrored, Reference, assert_same, bit_reversed, native, on_every_backend, one_native, random, streams};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{
    BabyBear, Backend, DeviceVec, Direction, Distribution, ErrorKind, Field, Goldilocks, Layout, Ntt, bn254, vector,
};

use crate::assert_fails;

on_every_backend!(
    a_quotient_never_leaves_the_device,
    steps_compose_into_the_sharded_transform,
    extensions_work_in_place,
    bad_plans_say_why
);

/// Computes h = (a * b - c) / (x^n - 1), and checks that identity at a random point.
fn a_quotient_never_leaves_the_device(backend: Backend) {
    type R = ark_bn254::Fr;
    const N: usize = 256;
    let set = streams(backend, 1);
    let stream = &set[0];
    let upload = |values: &[R]| DeviceVec::from_slice(stream, native::<bn254::Fr>(values)).unwrap();
    let (mut a, mut b, mut c) = (upload(&random(1, N)), upload(&random(2, N)), upload(&[R::of(0); N]));
    vector::mul_into(stream, &mut c, &a, &b).unwrap();

    let (shift, point) = (R::of(5), random::<R>(3, 1)[0]);
    let vanishing = |x: R| ark_ff::Field::pow(&x, [N as u64]) - R::of(1);
    let subgroup = Ntt::for_len(N).unwrap();
    let coset = subgroup.with_shift(one_native(shift)).unwrap();
    let [at_a, at_b, at_c] = [&mut a, &mut b, &mut c].map(|poly| {
        subgroup.inverse(stream, poly).unwrap();
        let value: R = zkstreams_ark::ark_elements(&[vector::evaluate(stream, poly, one_native(point)).unwrap()])[0];
        coset.with_evaluation_order(BitReversed).forward(stream, poly).unwrap();
        value
    });
    vector::mul_sub_scale(stream, &mut a, &b, &c, one_native(vanishing(shift).inverse_or_zero())).unwrap();
    coset.with_evaluation_order(BitReversed).inverse(stream, &mut a).unwrap();
    let expected = (at_a * at_b - at_c) * vanishing(point).inverse_or_zero();
    assert_eq!(vector::evaluate(stream, &a, one_native(point)), Ok(one_native(expected)));

    let mut plain = DeviceVec::from_slice(stream, &[9.into()]).unwrap();
    vector::to_montgomery_into(stream, &mut a[..1], &plain).unwrap();
    vector::mul_by_powers(stream, &mut a[..1], Field::from_u64(2), Field::generator(), Natural).unwrap();
    vector::from_montgomery_into(stream, &mut plain, &a[..1]).unwrap();
    assert_eq!(plain.to_vec().unwrap(), [18.into()]);
}

fn steps_compose_into_the_sharded_transform(backend: Backend) {
    let set = streams(backend, 4);
    let coefficients = random::<<Goldilocks as Mirrored>::Ref>(1, 64);
    let expected = Reference::evaluations(coefficients.clone(), Reference::of(1));
    let plan = Ntt::<Goldilocks>::new(6).unwrap();

    let steps = plan.steps(Direction::Forward, Distribution::Consecutive, 4).unwrap();
    let mut data = set.scatter(native(&coefficients)).unwrap();
    for step in 0..steps.count() {
        let mut input = if step == 0 { set.scatter(native(&coefficients)) } else { data.all_to_all() }.unwrap();
        for (shard, (stream, output)) in data.iter_mut().enumerate() {
            steps.run(stream, shard, step, output, input.shard_mut(shard)).unwrap();
        }
    }
    assert_same(&data.to_vec().unwrap(), native(&expected), "steps");

    plan.inverse_sharded(&mut data, Distribution::Cyclic).unwrap();
    assert_eq!(data.shard(1).to_vec().unwrap()[1], one_native(coefficients[5]));
    assert_fails(plan.inverse_sharded(&mut data, Distribution::Cyclic), ErrorKind::InvalidArgument, &["cyclic"]);
    plan.forward_sharded(&mut data).unwrap();
    assert_same(&data.to_vec().unwrap(), native(&expected), "sharded");
}

fn extensions_work_in_place(backend: Backend) {
    type R = <BabyBear as Mirrored>::Ref;
    let set = streams(backend, 2);
    let plan = Ntt::<BabyBear>::new(9).unwrap().with_shift(one_native(R::of(7))).unwrap();
    let coefficients = [1, 2, 3].map(|seed| random::<R>(seed, 128));
    let padded = |column: Vec<R>, with| [column, vec![R::of(with); 384]].concat();
    for (layout, order) in [(Layout::Columns(3), BitReversed), (Layout::RowMajor(3), Natural)] {
        let laid_out = |columns: [Vec<R>; 3]| match layout {
            Layout::RowMajor(_) => (0..3 * 512).map(|i| columns[i % 3][i / 3]).collect(),
            _ => columns.concat(),
        };
        let ordered = |values: Vec<R>| if order == Natural { values } else { bit_reversed(&values) };
        let input = laid_out(coefficients.clone().map(|column| padded(ordered(R::evaluations(column, R::of(1))), 5)));
        let expected = laid_out(coefficients.clone().map(|column| R::evaluations(padded(column, 0), R::of(7))));
        let mut on_host = native::<BabyBear>(&input).to_vec();
        let mut on_device = DeviceVec::from_slice(&set[1], &on_host).unwrap();
        plan.with_layout(layout).extend(&set, 2, order, &mut on_host).unwrap();
        plan.with_layout(layout).extend(&set, 2, order, &mut on_device).unwrap();
        assert_same(&on_host, native(&expected), "on the host");
        assert_same(&on_device.to_vec().unwrap(), native(&expected), "on a device");
    }
}

fn bad_plans_say_why(backend: Backend) {
    let plan = Ntt::<BabyBear>::new(3).unwrap();
    assert_fails(Ntt::<BabyBear>::for_len(12), ErrorKind::LengthMismatch, &["12", "power of two"]);
    assert_fails(plan.with_root(Ntt::new(4).unwrap().root()), ErrorKind::InvalidArgument, &["2^3", "2^4"]);
    assert_fails(plan.with_shift(BabyBear::default()), ErrorKind::InvalidArgument, &["shift"]);
    let mut data = [BabyBear::generator(); 16];
    assert_fails(plan.forward(&streams(backend, 1), &mut data), ErrorKind::LengthMismatch, &["16", "8"]);
    assert_eq!(data, [BabyBear::generator(); 16]);
    let mut dealt = streams(backend, 2).scatter_items(&data, 1, Distribution::Cyclic).unwrap();
    assert_fails(plan.transform_columns(Direction::Forward, &mut dealt), ErrorKind::LengthMismatch, &["width 1", "8"]);
    let too_many = Ntt::<BabyBear>::new(20).unwrap().steps(Direction::Forward, Distribution::Cyclic, 1024);
    assert_fails(too_many, ErrorKind::Unsupported, &["1024", "512"]);
}
