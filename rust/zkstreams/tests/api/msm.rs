use std::panic::{self, AssertUnwindSafe};
use std::{mem, thread};

use ark_bls12_381::g1::Config;
use ark_bls12_381::{Fr, G1Projective};
use ark_ec::VariableBaseMSM;
use ark_ff::PrimeField;
use testkit::{KnownBases, Reference, native, on_every_backend, random, streams};
use zkstreams::small_msm::SmallMsms;
use zkstreams::{
    Affine, Backend, Bases, BasesOptions, BasesView, Bit, DeviceVec, ErrorKind, Ntt, PinnedVec, Placement,
    RecordLayout, bls12_381, msm,
};
use zkstreams_ark::{ark_points, native_elements, native_integers};

use crate::assert_fails;

on_every_backend!(
    every_kind_of_input_gives_arkworks_result,
    integers_count_as_they_lie,
    a_scalar_past_its_bound_is_an_error,
    pending_results_borrow_nothing,
    a_failed_msm_leaves_its_inputs,
    eight_threads_share_streams_and_bases
);

fn sharded() -> BasesOptions {
    BasesOptions::default().with_placement(Placement::Sharded)
}

fn every_kind_of_input_gives_arkworks_result(backend: Backend) {
    let set = streams(backend, 3);
    let known = KnownBases::<Config>::new(&set[0], 500);
    let points = known.points.to_vec().unwrap();
    let scalars = random::<Fr>(1, 500);
    let expected = known.expected(0, &scalars);
    assert_eq!(
        zkstreams_ark::msm(&set, ark_points::<Config>(&points), &scalars).unwrap(),
        G1Projective::msm(ark_points(&points), &scalars).unwrap()
    );

    let montgomery = native_elements(&scalars);
    let plain: Vec<_> = scalars.iter().map(|scalar| scalar.into_bigint()).collect();
    let bases = Bases::upload_with(&set, &points, sharded().with_table_bytes(1 << 18)).unwrap();
    assert_eq!(bases.msm(&set, montgomery), Ok(expected));
    assert_eq!(bases.msm(&set, native_integers(&plain)), Ok(expected));
    assert_eq!(bases.msm(&set, &set.scatter(montgomery).unwrap()), Ok(expected));
    assert_eq!(msm(&set, &known.points, &PinnedVec::from_slice(&set[0], montgomery).unwrap()), Ok(expected));
    assert_eq!(bases.slice(7..=9).msm(&set, &montgomery[..3]), Ok(known.expected(7, &scalars[..3])));
    assert!(bases.slice(500..).msm(&set, &montgomery[..0]).unwrap().is_infinity());
    let halves = vec![known.expected(0, &scalars[..250]), known.expected(250, &scalars[250..])];
    assert_eq!(BasesView::separate(&points).msm_batch(&set, montgomery, 2), Ok(halves));

    let flagged: Vec<_> =
        points.iter().enumerate().map(|(i, point)| [bytemuck::bytes_of(point), &[u8::from(i > 0)]].concat()).collect();
    let first_only = Bases::<bls12_381::G1>::upload_records(
        &set,
        &flagged.concat(),
        RecordLayout::new(97).with_infinity_offset(96),
        sharded(),
    )
    .unwrap();
    assert_eq!(first_only.msm(&set, montgomery), Ok(known.expected(0, &scalars[..1])));
    #[repr(C)]
    struct Record(bls12_381::G1Affine, bool);
    let records: Vec<_> = points.iter().enumerate().map(|(i, point)| Record(*point, i > 0)).collect();
    let layout = RecordLayout::new(size_of::<Record>()).with_infinity_offset(std::mem::offset_of!(Record, 1));
    // SAFETY: both fields are initialised.
    let padded = unsafe { Bases::<bls12_381::G1>::upload_structs(&set, &records, layout, sharded()) }.unwrap();
    assert_eq!(padded.msm(&set, montgomery), Ok(known.expected(0, &scalars[..1])));

    assert_fails(bases.msm(&set, &montgomery[1..]), ErrorKind::LengthMismatch, &["499", "500"]);
    assert_fails(bases.slice(1..501).msm(&set, montgomery), ErrorKind::LengthMismatch, &["out of range"]);
    assert_fails(bases.slice(bases.len()..0).msm(&set, &montgomery[..0]), ErrorKind::LengthMismatch, &["range"]);
}

fn integers_count_as_they_lie(backend: Backend) {
    let set = streams(backend, 3);
    let known = KnownBases::<Config>::new(&set[0], 101);
    let bases = Bases::upload_with(&set, &known.points, sharded()).unwrap();
    let mut words: Vec<u128> =
        random::<Fr>(1, 97).iter().map(|element| bytemuck::cast::<_, [u128; 2]>(element.0.0)[0]).collect();
    words.extend([0, 1, u128::MAX, 1 << 127]);
    macro_rules! check {
        ($($type:ty),*) => {$(
            let scalars: Vec<_> = words.iter().map(|word| (word >> (128 - <$type>::BITS)) as $type).collect();
            let expected = Ok(known.expected(0, &scalars.iter().map(|&scalar| Fr::from(scalar)).collect::<Vec<_>>()));
            assert_eq!(bases.msm(&set, &scalars), expected, stringify!($type));
            assert_eq!(bases.msm(&set, &set.scatter(&scalars).unwrap()), expected);
            assert_eq!(bases.msm(&set, &bases.sharding().unwrap().scatter(&scalars).unwrap()), expected);
            assert_eq!(msm(&set, &known.points, &DeviceVec::from_slice(&set[0], &scalars).unwrap()), expected);
        )*};
    }
    check!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);

    let bools: Vec<_> = words.iter().map(|word| word % 3 == 0).collect();
    let expected = known.expected(0, &bools.iter().map(|&bit| Fr::from(bit)).collect::<Vec<_>>());
    assert_eq!(bases.msm(&set, Bit::slice(&bools)), Ok(expected));
    assert_eq!(bases.slice(..).with_scalar_bits(64).msm(&set, Bit::slice(&bools)), Ok(expected));
}

fn a_scalar_past_its_bound_is_an_error(backend: Backend) {
    let set = streams(backend, 1);
    let known = KnownBases::<Config>::new(&set[0], 2);
    let within = |bits| BasesView::shared(&known.points).with_scalar_bits(bits);
    let scalars = [Fr::from(1023), Fr::from(7)];
    assert_eq!(within(10).msm(&set, native_elements(&scalars)), Ok(known.expected(0, &scalars)));
    let invalid = ErrorKind::InvalidArgument;
    assert_fails(
        within(9).msm(&set, native_elements(&scalars)),
        invalid,
        &["a scalar has 10 bits, but the bound is 9"],
    );
    assert_fails(within(7).msm(&set, &[0, i8::MIN]), invalid, &["8 bits"]);
    assert_fails(msm(&set, &known.points, bytemuck::cast_slice::<u8, Bit>(&[1, 2])), invalid, &["the bound is 1"]);
    assert_fails(within(0).msm(&set, &[0, 0]), invalid, &["1 to 256"]);
    assert_fails(within(257).msm(&set, &[0, 0]), invalid, &["1 to 256"]);
    let shared = SmallMsms::shared(&known.points).with_lengths(&[2]);
    assert_fails(shared.sums_into(&set, &mut [Affine::infinity()], &[1, 2]), invalid, &["only 256-bit"]);
}

fn pending_results_borrow_nothing(backend: Backend) {
    let set = streams(backend, 2);
    let known = KnownBases::<Config>::new(&set[0], 300);
    let bases = Bases::upload_with(&set, &known.points, sharded()).unwrap();
    let mut scalars = random::<Fr>(1, 300);
    let expected = known.expected(0, &scalars);
    let mut on_device = DeviceVec::from_slice(&set[1], native_elements(&scalars)).unwrap();
    let from_host = bases.start_msm(&set, native_elements(&scalars)).unwrap();
    let from_device = bases.start_msm(&set.create_on_same_gpus().unwrap(), &on_device).unwrap();
    mem::forget(bases.start_msm(&set, native_elements(&scalars)));
    scalars.fill(Fr::from(0));
    on_device.fill_zero().unwrap();
    drop((bases, on_device, known));
    set.synchronize().unwrap();
    assert_eq!(from_host.is_done(), Ok(true));
    assert_eq!((from_device.wait(), from_host.wait()), (Ok(expected), Ok(expected)));
}

fn a_failed_msm_leaves_its_inputs(backend: Backend) {
    let set = streams(backend, 1);
    let known = KnownBases::<Config>::new(&set[0], 64);
    let scalars = random::<Fr>(1, 64);
    let owner = DeviceVec::from_slice(&set[0], native_elements(&scalars)).unwrap();
    let view = BasesView::shared(&known.points[8..]);
    assert_fails(view.with_scratch_limit(100).msm(&set, &owner[8..]), ErrorKind::OutOfMemory, &["100"]);
    let unwinds = || {
        let _pending = view.start_msm(&set, &owner[8..]);
        panic!("with an MSM in flight");
    };
    assert!(panic::catch_unwind(AssertUnwindSafe(unwinds)).is_err());
    assert!(DeviceVec::<u8>::zeroed(&set[0], 1 << 50).is_err());
    assert_eq!(view.msm(&set, &owner[8..]), Ok(known.expected(8, &scalars[8..])));
}

fn eight_threads_share_streams_and_bases(backend: Backend) {
    let set = streams(backend, 3);
    let known = KnownBases::<Config>::new(&set[0], 128);
    let bases = Bases::upload_with(&set, &known.points, sharded()).unwrap();
    let plan = Ntt::<bls12_381::Fr>::new(7).unwrap();
    let commit = |seed: u64| {
        let coefficients = random::<Fr>(seed, 128);
        let evaluations = Fr::evaluations(coefficients.clone(), Fr::from(1));
        let mut poly = DeviceVec::zeroed(&set[seed as usize % 3], 128).unwrap();
        set.scatter(native(&evaluations)).unwrap().gather(&mut poly).unwrap();
        plan.inverse(&set, &mut poly).unwrap();
        assert_eq!(bases.msm(&set, &poly), Ok(known.expected(0, &coefficients)));
    };
    thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || (0..5).for_each(|round| commit(8 * round + thread)));
        }
    });
}
