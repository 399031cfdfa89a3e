//! Sizes that only a GPU runs in reasonable time. `run-tests --large` includes them.

use std::thread;

use testkit::{
    KnownBases, Mirrored, MirroredGroup, Reference, assert_same, bit_reversed, native, one_native, random, streams,
};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{
    Affine, BabyBear, Backend, Bases, BasesOptions, BasesView, CudaStreams, DeviceSlice, DeviceVec, Layout, Ntt,
    Placement, bn254, vector,
};
use zkstreams_ark::{ArkGroup, native_elements};

fn gpu(count: usize) -> CudaStreams {
    streams(Backend::Cuda, count)
}

/// Three columns: the input times 1, 2 and 3, so that one reference transform checks all of them.
fn check_size<F: Mirrored>(set: &CudaStreams, log_size: u32) {
    let (stream, size) = (&set[0], 1 << log_size);
    let shift = F::Ref::of(if log_size.is_multiple_of(2) { 1 } else { 7 });
    let coefficients = random::<F::Ref>(log_size.into(), size);
    let evaluations = F::Ref::evaluations(coefficients.clone(), shift);
    let plan = Ntt::<F>::new(log_size).unwrap().with_shift(one_native(shift)).unwrap();
    let in_both_orders = |values: &[F::Ref]| {
        [values, &bit_reversed(values)].map(|values| DeviceVec::from_slice(stream, native::<F>(values)).unwrap())
    };
    let sides = [in_both_orders(&coefficients), in_both_orders(&evaluations)];

    let laid_out = |column: &DeviceSlice<F>, layout| {
        let (columns, stride) = match layout {
            Layout::Strided { columns, input_stride, .. } => (columns, input_stride),
            Layout::RowMajor(columns) | Layout::Columns(columns) => (columns, size),
            _ => unreachable!(),
        };
        let mut batch = DeviceVec::zeroed(stream, columns * stride).unwrap();
        for (factor, place) in (1..).zip(batch.chunks_mut(stride)) {
            place[..size].copy_from(column).unwrap();
            vector::scale(stream, &mut place[..size], F::from_u64(factor)).unwrap();
        }
        if let Layout::RowMajor(_) = layout {
            let by_columns = DeviceVec::from_slice(stream, &batch).unwrap();
            vector::transpose_into(stream, &mut batch, &by_columns, size).unwrap();
        }
        batch
    };
    let point = one_native(random::<F::Ref>(99, 1)[0]);
    let strided = Layout::Strided { columns: 3, input_stride: size + 5, output_stride: size + 5 };
    for layout in [Layout::Columns(1), strided, Layout::RowMajor(3)] {
        for (from, input, output) in (0..8).map(|bits| (bits >> 2, bits >> 1 & 1, bits & 1)) {
            let mut orders = [input, output].map(|order| [Natural, BitReversed][order]);
            orders.rotate_left(from);
            let plan = plan.with_layout(layout).with_coefficient_order(orders[0]).with_evaluation_order(orders[1]);
            let what = format!(
                "{} 2^{log_size} {layout:?} from side {from}, orders {input} {output}",
                std::any::type_name::<F>()
            );
            let (mut data, expected) =
                (laid_out(&sides[from][input], layout), laid_out(&sides[1 - from][output], layout));
            if from == 0 { plan.forward(set, &mut data) } else { plan.inverse(set, &mut data) }.unwrap();
            if layout == Layout::Columns(1) && (from, input) == (0, 0) || log_size <= 18 {
                assert_same(&data.to_vec().unwrap(), &expected.to_vec().unwrap(), what);
            } else {
                // The difference, as a polynomial, is zero at a random point: that saves downloading gigabytes.
                vector::sub(stream, &mut data, &expected).unwrap();
                assert_eq!(vector::evaluate(stream, &data, point), Ok(F::from_u64(0)), "{what}");
                assert_ne!(vector::evaluate(stream, &expected, point), Ok(F::from_u64(0)), "{what}");
            }
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_ntt_of_every_size_order_and_layout() {
    thread::scope(|scope| {
        macro_rules! check {
            ($identifier:ident, $name:literal, $field:ty) => {
                scope.spawn(|| (0..=24).for_each(|log_size| check_size::<$field>(&gpu(1), log_size)));
            };
        }
        testkit::for_each_transform_field!(check);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_ntt_of_a_batch_past_2_to_32_elements() {
    const ROWS: usize = 1 << 20;
    const COLUMNS: usize = (1 << 12) + 3;
    let set = gpu(1);
    let coefficients = random::<<BabyBear as Mirrored>::Ref>(1, ROWS);
    let expected = bit_reversed(&Reference::evaluations(coefficients.clone(), Reference::of(1)));
    let plan = Ntt::<BabyBear>::for_len(ROWS).unwrap().with_evaluation_order(BitReversed);
    let mut batch = DeviceVec::zeroed(&set[0], ROWS * COLUMNS).unwrap();
    let mut rows = DeviceVec::zeroed(&set[0], ROWS * COLUMNS).unwrap();
    let last = ROWS * (COLUMNS - 1)..;
    batch[last.clone()].copy_from(native(&coefficients)).unwrap();
    vector::transpose_into(&set[0], &mut rows, &batch, ROWS).unwrap();

    plan.with_layout(Layout::Columns(COLUMNS)).forward(&set, &mut batch).unwrap();
    assert_same(&batch[last.clone()].to_vec().unwrap(), native(&expected), "column-major");
    plan.with_layout(Layout::RowMajor(COLUMNS)).forward(&set, &mut rows).unwrap();
    batch.fill_zero().unwrap();
    vector::transpose_into(&set[0], &mut batch, &rows, COLUMNS).unwrap();
    assert_same(&batch[last].to_vec().unwrap(), native(&expected), "row-major");
}

/// Past what the reference transforms quickly, a few values are compared with Horner's rule.
#[test]
#[ignore = "needs a GPU"]
fn gpu_extension_and_sharded_ntt_of_2_to_26_points() {
    type R = ark_bn254::Fr;
    const LOG_SIZE: u32 = 26;
    let set = gpu(8);
    let plan = Ntt::<bn254::Fr>::new(LOG_SIZE).unwrap().with_shift(one_native(R::of(7))).unwrap();
    let coefficients = random::<R>(1, plan.size() / 4);
    let mut extended = DeviceVec::zeroed(&set[0], plan.size()).unwrap();
    extended[..coefficients.len()].copy_from(native(&coefficients)).unwrap();
    let mut sharded = set.scatter(&extended).unwrap();
    plan.forward_sharded(&mut sharded).unwrap();
    Ntt::new(LOG_SIZE - 2).unwrap().forward(&set, &mut extended[..coefficients.len()]).unwrap();
    plan.extend(&set, 2, Natural, &mut extended).unwrap();
    let shard_len = plan.size() / 8;
    for index in [1, 12_345_678, plan.size() - 1] {
        let point = R::of(7) * ark_ff::Field::pow(&R::root(LOG_SIZE), [index as u64]);
        let expected = [one_native(testkit::evaluate(&coefficients, point))];
        assert_eq!(extended[index..][..1].to_vec().unwrap(), expected);
        assert_eq!(sharded.shard(index / shard_len)[index % shard_len..][..1].to_vec().unwrap(), expected);
    }
}

fn check_msm<P: ArkGroup<ScalarField: Reference>>() {
    const LEN: usize = (1 << 21) + 77;
    let set = gpu(3);
    let known = KnownBases::<P>::new(&set[0], LEN);
    let sharded =
        Bases::upload_with(&set, &known.points, BasesOptions::default().with_placement(Placement::Sharded)).unwrap();
    let uniform = random::<P::ScalarField>(1, LEN);
    let of = <P::ScalarField as Reference>::of;
    let skewed = [
        vec![uniform[0]; LEN],
        (0..LEN).map(|i| [of(0), of(1), -of(1), of(i as u64 % 256), uniform[i]][i % 5]).collect(),
    ];
    for scalars in skewed.iter().chain([&uniform]) {
        let (expected, scalars) = (Ok(known.expected(0, scalars)), native_elements(scalars));
        let plain = BasesView::shared(&known.points);
        assert_eq!(plain.msm(&set[0], &DeviceVec::from_slice(&set[0], scalars).unwrap()), expected);
        assert_eq!(plain.with_scratch_limit(200 << 20).msm(&set, scalars), expected);
        assert_eq!(sharded.msm(&set, &set.scatter(scalars).unwrap()), expected);
    }
    // A length between each power of two and the next meets every window width.
    for len in (16..21).flat_map(|log| [1 << log, (3 << (log - 1)) + 1]) {
        assert_eq!(
            zkstreams::msm(&set[0], &known.points[..len], native_elements(&uniform[..len])),
            Ok(known.expected(0, &uniform[..len]))
        );
    }
    Bases::upload(&set, &known.points[..1 << 17]).unwrap().validate().unwrap();
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_msm_in_every_group_and_distribution() {
    macro_rules! check {
        ($identifier:ident, $name:literal, $group:ty) => {
            check_msm::<<$group as MirroredGroup>::Ref>();
        };
    }
    testkit::for_each_group!(check);
}

/// The bases repeat a block, and block j of the scalars is j + 1 times the first.
#[test]
#[ignore = "needs a GPU"]
fn gpu_msm_of_2_to_28_points() {
    const BLOCK: usize = 1 << 22;
    let set = gpu(1);
    let known = KnownBases::<ark_bn254::g1::Config>::new(&set[0], BLOCK);
    let first = random::<ark_bn254::Fr>(1, BLOCK);
    let first_on_device = DeviceVec::from_slice(&set[0], native_elements(&first)).unwrap();
    let mut points = DeviceVec::<Affine<bn254::G1>>::zeroed(&set[0], 1 << 28).unwrap();
    let mut scalars = DeviceVec::zeroed(&set[0], 1 << 28).unwrap();
    for ((factor, points), scalars) in (1..).zip(points.chunks_mut(BLOCK)).zip(scalars.chunks_mut(BLOCK)) {
        points.copy_from(&known.points).unwrap();
        scalars.copy_from(&first_on_device).unwrap();
        vector::scale(&set[0], scalars, zkstreams::Field::from_u64(factor)).unwrap();
    }
    let summed: Vec<_> = first.iter().map(|scalar| *scalar * ark_bn254::Fr::of((1..=64).sum())).collect();
    assert_eq!(zkstreams::msm(&set, &points, &scalars), Ok(known.expected(0, &summed)));
}
