//! Sharded vectors and matrices in every layout. Where they must equal the calls on one device, the conformance suite
//! holds those to their references.

use ark_bn254::g1::Config;
use testkit::{KnownBases, Reference, native, on_every_backend, one_native, random, streams};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::bn254::Fr;
use zkstreams::vector::{self, sharded};
use zkstreams::{
    BabyBear, BabyBearExt4, Backend, Bases, BasesOptions, DeviceVec, Direction, Distribution, ErrorKind, Field, Major,
    Ntt, Placement, Result, Sharded, ShardedMatrix, Sharding, Split, U256,
};

use crate::assert_fails;

on_every_backend!(
    shardings_describe_and_move_vectors,
    operations_equal_those_on_one_device,
    mixed_products_take_shards,
    a_transforms_output_feeds_an_msm,
    a_matrix_goes_from_a_trace_to_rows_and_their_neighbours
);

fn shards<T: zkstreams::Pod>(vector: &Sharded<T>) -> Vec<Vec<T>> {
    vector.iter().map(|(_, shard)| shard.to_vec().unwrap()).collect()
}

fn shardings_describe_and_move_vectors(backend: Backend) {
    let set = streams(backend, 3);
    let data: Vec<u16> = (0..14).collect();
    let striped = Sharding::with_runs(&set, [2, 0, 1]).unwrap().scatter_items(&data, 2).unwrap();
    assert_eq!((striped.distribution(), striped.to_vec().unwrap()), (Distribution::Striped, data.clone()));
    assert_eq!(shards(&striped)[2], [4, 5, 10, 11]);
    assert_eq!(striped.sharding().unwrap().runs(), [2, 0, 1]);
    let cyclic = striped.redistribute(&Sharding::cyclic(&set[..2]).unwrap()).unwrap();
    assert_eq!((cyclic.distribution(), &shards(&cyclic)[1][..]), (Distribution::Cyclic, &[2, 3, 6, 7, 10, 11][..]));

    let vecs = |lists: &[&[u8]]| {
        lists.iter().zip(set.iter().rev()).map(|(list, stream)| DeviceVec::from_slice(stream, *list).unwrap()).collect()
    };
    let uneven = Sharded::from_vecs(vecs(&[&[1, 2, 3], &[], &[4]]), 1).unwrap();
    assert_eq!(uneven.streams()[0].ordinal(), set[2].ordinal());
    assert_eq!(uneven.sharding().unwrap().runs(), [3, 0, 1]);
    let exchanged = uneven.all_to_all_uneven(&[[0, 2, 1], [0, 0, 0], [0, 1, 0]]).unwrap();
    assert_eq!(shards(&exchanged), [vec![], vec![1, 2, 4], vec![3]]);

    assert_fails(uneven.all_to_all_uneven(&[[0, 2, 1], [0; 3], [0; 3]]), ErrorKind::LengthMismatch, &["counts[2]"]);
    assert_fails(Sharding::with_runs(&set, [1, 1]), ErrorKind::LengthMismatch, &["2 runs", "3 streams"]);
    assert_fails(Sharding::with_runs(&set, [0; 3]), ErrorKind::InvalidArgument, &["zero"]);
    assert_fails(set.scatter_items(&data, 1, Distribution::Striped), ErrorKind::InvalidArgument, &["Sharding"]);
    let refused = Sharded::from_vecs(vecs(&[&[1, 2], &[3]]), 2).unwrap_err();
    assert_eq!((refused.error.kind(), refused.value.len()), (ErrorKind::LengthMismatch, 2));
}

fn operations_equal_those_on_one_device(backend: Backend) {
    let set = streams(backend, 3);
    let (one, (a, b)) = (&set[0], (random(1, 16), random(2, 16)));
    let (x, y) = (native::<Fr>(&b)[0], native::<Fr>(&b)[1]);
    let run = |sharding: &Sharding| -> Result<()> {
        let (mut whole, other) = (DeviceVec::from_slice(one, native(&a))?, DeviceVec::from_slice(one, native(&b))?);
        let (mut ours, theirs) = (sharding.scatter(&whole)?, sharding.scatter(&other)?);
        assert_eq!(sharded::dot(&ours, &theirs)?.wait()?, one_native(testkit::dot(&a, &b)));
        assert_eq!(sharded::sum(&ours)?.wait()?, one_native(a.iter().sum()));
        macro_rules! both {
            ($($name:ident($($argument:expr),*) / ($($on_one:expr),*)),*) => {$(
                sharded::$name(&mut ours $(, $argument)*)?;
                vector::$name(one, &mut whole $(, $on_one)*)?;
                assert_eq!(ours.to_vec()?, whole.to_vec()?, stringify!($name));
            )*};
        }
        both!(
            add(&theirs) / (&other),
            mul(&theirs) / (&other),
            sub(&theirs) / (&other),
            scale(x) / (x),
            mul_sub_scale(&theirs, &theirs, y) / (&other, &other, y),
            mul_by_powers(x, y, BitReversed) / (x, y, BitReversed),
            batch_inverse() / (),
            bit_reverse() / (1)
        );
        assert_eq!(sharded::evaluate(&ours, x)?.wait()?, vector::evaluate(one, &whole, x)?);
        assert_eq!(sharded::divide_by_linear(&mut ours, y)?.wait()?, vector::divide_by_linear(one, &mut whole, y)?);
        let mut plain = ours.zeroed_alike::<U256>()?;
        sharded::from_montgomery_into(&mut plain, &ours)?;
        sharded::add_into(&mut ours, &theirs, &theirs)?;
        assert_eq!(ours.to_vec()?[5], native::<Fr>(&b)[5] + native::<Fr>(&b)[5]);
        sharded::to_montgomery_into(&mut ours, &plain)?;
        assert_eq!(ours.to_vec()?, whole.to_vec()?);

        let mut transposed = DeviceVec::zeroed(one, 16)?;
        vector::transpose_into(one, &mut transposed, &whole, 2)?;
        assert_eq!(sharded::transpose(&sharding.scatter_items(&whole, 2)?)?.to_vec()?, transposed.to_vec()?);
        Ok(())
    };
    for runs in [[9, 0, 7], [1, 1, 1], [2, 3, 1]] {
        run(&Sharding::with_runs(&set, runs).unwrap()).unwrap();
    }
    let mut consecutive = set.scatter(native::<Fr>(&a)).unwrap();
    let cyclic = Sharding::cyclic(&set).unwrap().scatter(native(&b)).unwrap();
    assert_fails(sharded::add(&mut consecutive, &cyclic), ErrorKind::InvalidArgument, &["redistribute"]);
    assert_fails(consecutive.all_reduce(), ErrorKind::LengthMismatch, &["5", "6"]);
    let thirds = set.scatter(native::<Fr>(&a[..15])).unwrap();
    let sums: Vec<_> = (0..5).map(|i| a[i] + a[5 + i] + a[10 + i]).collect();
    assert_eq!(thirds.reduce_scatter().unwrap().to_vec().unwrap(), native(&sums));
}

fn mixed_products_take_shards(backend: Backend) {
    let sharding = Sharding::cyclic(&streams(backend, 2)).unwrap();
    let (values, factor) = ([1, 2, 3].map(BabyBear::from_u64), BabyBearExt4::generator());
    let base = sharding.scatter(&values).unwrap();
    let (mut scaled, mut cubed) = (base.zeroed_alike().unwrap(), base.zeroed_alike().unwrap());
    sharded::scale_base_into(&mut scaled, &base, factor).unwrap();
    sharded::mul_by_base(&mut scaled, &base).unwrap();
    sharded::mul_by_base_into(&mut cubed, &scaled, &base).unwrap();
    assert_eq!(cubed.to_vec().unwrap(), values.map(|value| factor * value * value * value));
}

fn a_transforms_output_feeds_an_msm(backend: Backend) {
    let set = streams(backend, 2);
    let known = KnownBases::<Config>::new(&set[0], 64);
    let coefficients = random::<ark_bn254::Fr>(1, 64);
    let values = Reference::evaluations(coefficients.clone(), Reference::of(1));
    let mut poly = set.scatter(native::<Fr>(&values)).unwrap();
    Ntt::new(6).unwrap().inverse_sharded(&mut poly, Distribution::Cyclic).unwrap();
    for placement in [Placement::Cyclic, Placement::Consecutive, Placement::Sharded, Placement::Replicated] {
        let bases = Bases::upload_with(&set, &known.points, BasesOptions::default().with_placement(placement)).unwrap();
        let dealt = poly.redistribute(&bases.sharding().unwrap()).unwrap();
        assert_eq!(
            [&poly, &dealt].map(|scalars| bases.msm(&set, scalars).unwrap()),
            [known.expected(0, &coefficients); 2]
        );
    }
}

fn a_matrix_goes_from_a_trace_to_rows_and_their_neighbours(backend: Backend) {
    let set = streams(backend, 3);
    let coefficients = random::<ark_bn254::Fr>(1, 5 * 4);
    let on_domain_of = |size: usize| -> Vec<_> {
        let padded = |column: &[_]| [column, &vec![Reference::of(0); size - 4]].concat();
        coefficients.chunks(4).flat_map(|column| Reference::evaluations(padded(column), Reference::of(1))).collect()
    };
    let run = || -> Result<()> {
        let mut matrix = set.scatter_matrix(native::<Fr>(&coefficients), 5, Major::Column, Split::ByColumns)?;
        assert_eq!((matrix.rows(), matrix.range(1)), (4, 2..4));
        Ntt::new(2)?.transform_matrix(Direction::Forward, &mut matrix)?;
        assert_eq!(matrix.to_vec(Major::Column)?, native(&on_domain_of(4)));
        let rows = Ntt::new(3)?.extend_matrix(1, Natural, &matrix)?.reshard(Major::Row, Split::ByRows)?;
        let extended = on_domain_of(8);
        let row = |row: usize| -> Vec<Fr> { (0..5).map(|column| one_native(extended[8 * column + row])).collect() };
        assert_eq!(shards(rows.shards())[2], [row(6), row(7)].concat());
        assert_eq!(shards(rows.rows_after(1)?.shards()), [row(3), row(6), row(0)]);
        assert_eq!(shards(rows.rows_before(1)?.shards()), [row(7), row(2), row(5)]);
        let again = ShardedMatrix::from_shards(rows.into_shards(), Major::Row, Split::ByRows)?;
        assert_eq!(again.to_vec(Major::Column)?, native(&extended));

        assert_fails(matrix.rows_after(1), ErrorKind::InvalidArgument, &["split by columns"]);
        assert_fails(matrix.copy_from_matrix(&again), ErrorKind::LengthMismatch, &["4 x 5", "8 x 5"]);
        assert_fails(Ntt::new(3)?.extend_matrix(2, Natural, &matrix), ErrorKind::LengthMismatch, &["4 rows", "2"]);
        assert_fails(
            set.scatter_matrix(&[0u8; 7], 2, Major::Row, Split::ByRows),
            ErrorKind::LengthMismatch,
            &["7", "2"],
        );
        assert!(ShardedMatrix::<u8>::zeroed(&set, 0, 3, Major::Row, Split::ByColumns)?.to_vec(Major::Row)?.is_empty());
        Ok(())
    };
    run().unwrap();
}
