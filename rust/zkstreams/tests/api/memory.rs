use std::panic::{self, AssertUnwindSafe};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use testkit::{on_every_backend, streams};
use zkstreams::bn254::Fr;
use zkstreams::{
    Available, Backend, CudaStreams, DeviceSlice, DeviceVec, Distribution, ErrorKind, Field, GlobalPointer, ManagedVec,
    Ntt, PinnedVec, Reach, Segment, SegmentPart, Sharded, rehearse, vector,
};

use crate::assert_fails;

on_every_backend!(
    views_behave_like_slices,
    empty_things_work,
    too_much_is_an_error,
    every_kind_is_an_operand,
    segments_adopt_and_allocate,
    a_segments_contents_can_be_shards
);

fn views_behave_like_slices(backend: Backend) {
    let set = streams(backend, 1);
    let config = Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let inputs = (prop::collection::vec(any::<u16>(), 0..40), 0..45usize, 0..45usize, 1..12usize);
    let read = |slice: &DeviceSlice<u16>| slice.to_vec().unwrap();
    let property = |(mut model, start, end, size): (Vec<u16>, usize, usize, usize)| {
        let mut vec = DeviceVec::from_slice(&set[0], &model).unwrap();
        prop_assert_eq!(vec.get(start..end).map(read), model.get(start..end).map(<[_]>::to_vec));
        prop_assert_eq!(vec.get(start..=end).map(read), model.get(start..=end).map(<[_]>::to_vec));
        prop_assert_eq!(vec.get_mut(start..).map(|tail| read(tail)), model.get(start..).map(<[_]>::to_vec));
        prop_assert!(vec.chunks(size).rev().map(read).eq(model.chunks(size).rev()));

        let mid = start.min(model.len());
        let ((low, high), (model_low, model_high)) = (vec.split_at_mut(mid), model.split_at_mut(mid));
        for (chunk, model_chunk) in low.chunks_mut(size).zip(model_low.chunks_mut(size)).step_by(2) {
            chunk.fill_zero().unwrap();
            model_chunk.fill(0);
        }
        let shared = low.len().min(high.len());
        high[..shared].copy_from(&low[mid - shared..]).unwrap();
        model_high[..shared].copy_from_slice(&model_low[mid - shared..]);
        prop_assert_eq!(read(&vec), model);
        Ok(())
    };
    TestRunner::new(config).run(&inputs, property).unwrap();

    let vec = DeviceVec::<u8>::zeroed(&set[0], 3).unwrap();
    assert!(panic::catch_unwind(AssertUnwindSafe(|| vec[2..4].len())).is_err());
}

fn empty_things_work(backend: Backend) {
    let set = streams(backend, 2);
    let mut none = DeviceVec::<Fr>::zeroed(&set[0], 0).unwrap();
    let some = DeviceVec::<Fr>::zeroed(&set[1], 8).unwrap();
    vector::add(&set[0], &mut none, some.split_at(8).1).unwrap();
    vector::add(&set[0], &mut none, &some[0..0]).unwrap();
    assert_eq!(vector::evaluate(&set[0], &none, Fr::generator()), Ok(Fr::default()));
    assert!(set.scatter(&none).unwrap().to_vec().unwrap().is_empty());
    assert!(PinnedVec::<u64>::from_vec(&set[0], Vec::new()).unwrap().as_slice().unwrap().is_empty());
    assert!(ManagedVec::<u64>::zeroed(&set[0], 0).unwrap().as_mut_slice().unwrap().is_empty());
}

fn too_much_is_an_error(backend: Backend) {
    let set = streams(backend, 1);
    let memory = set[0].properties().unwrap().memory_bytes;
    assert_fails(DeviceVec::<u8>::zeroed(&set[0], memory + 1), ErrorKind::OutOfMemory, &[&(memory + 1).to_string()]);
    assert_fails(DeviceVec::<u64>::zeroed(&set[0], usize::MAX), ErrorKind::OutOfMemory, &["overflow"]);
    let mut vec = DeviceVec::from_slice(&set[0], &[1u8, 2]).unwrap();
    assert_fails(vec.copy_from(&[0; 3]), ErrorKind::LengthMismatch, &["2", "3"]);
    assert_eq!(vec.to_vec().unwrap(), [1, 2]);
}

fn every_kind_is_an_operand(backend: Backend) {
    let set = streams(backend, 1);
    let stream = &set[0];
    let values = |value| vec![Fr::from_u64(value); 1000];
    let callers = values(2);
    let address = callers.as_ptr();
    let mut pinned = PinnedVec::from_vec(stream, callers).unwrap();
    let mut managed = ManagedVec::from_slice(stream, &values(3)).unwrap();
    let device = DeviceVec::from_slice(stream, &values(5)).unwrap();
    vector::mul(stream, &mut managed, &device).unwrap();
    vector::mul(stream, &mut pinned, &managed).unwrap();
    managed.prefetch_to_host(stream).unwrap();
    managed.as_mut_slice().unwrap().fill(Fr::default());
    assert_eq!(pinned.as_slice().unwrap(), values(30));

    assert_eq!(
        [&*device, &*pinned, &*managed].map(|slice| slice.reach_from(stream).unwrap()),
        [Reach::Local, Reach::Bus, Reach::Migration]
    );
    assert!(matches!(device.make_available(stream), Ok(Available::Borrowed(_))));
    assert!(
        matches!(pinned.make_available(stream), Ok(Available::Copied(copy)) if copy.to_vec().unwrap() == values(30))
    );
    pinned.copy_from(&device).unwrap();
    let returned = pinned.into_vec().unwrap();
    assert_eq!((returned.as_ptr(), &returned), (address, &values(5)));
}

fn segments_adopt_and_allocate(backend: Backend) {
    let set = streams(backend, 2);
    let taken = DeviceVec::<u8>::zeroed(&set[1], 64).unwrap();
    // SAFETY: the memory is valid, and is refused before anything uses it.
    let registered = unsafe { SegmentPart::adopted(taken.as_ptr().cast_mut().cast(), 64) };
    assert_fails(
        Segment::new(&set, [SegmentPart::allocated(64), registered]),
        ErrorKind::InvalidArgument,
        &["member 1"],
    );
    assert_fails(Segment::new(&set, [SegmentPart::allocated(64)]), ErrorKind::LengthMismatch, &["1", "2"]);

    let mut segment = Segment::new(&set, [64, 256].map(SegmentPart::allocated)).unwrap();
    assert_eq!(segment.contents::<u32>(0).unwrap().to_vec().unwrap(), [0; 16]);
    segment.allocate::<u8>(1, 1, 1).unwrap();
    let poly = segment.allocate::<Fr>(1, 2, 1).unwrap();
    poly.copy_from(&[3, 1].map(Fr::from_u64)).unwrap();
    Ntt::new(1).unwrap().forward(&set, poly).unwrap();
    let pointer = segment.global_pointer(&poly[1..]).unwrap();
    assert_eq!(pointer, GlobalPointer { member: 1, offset: 48 });
    assert_eq!(segment.ordinal_of(pointer), Ok(set[1].ordinal()));
    // SAFETY: `poly` is not used again.
    assert_eq!(unsafe { segment.slice_at::<Fr>(pointer, 1) }.unwrap().to_vec().unwrap(), [Fr::from_u64(2)]);
    assert_fails(segment.contents::<u8>(1), ErrorKind::InvalidArgument, &["member 1"]);
}

fn a_segments_contents_can_be_shards(backend: Backend) {
    let set = streams(backend, 2);
    let uneven = Segment::new(&set, [64, 128].map(SegmentPart::allocated)).unwrap();
    let refused = Sharded::<Fr>::from_segment(uneven, 1, Distribution::Consecutive).unwrap_err();
    assert_eq!((refused.error.kind(), refused.value.streams().len()), (ErrorKind::LengthMismatch, 2));

    let mut segment = Segment::new(&set, [64, 64].map(SegmentPart::allocated)).unwrap();
    segment.contents(0).unwrap()[..1].copy_from(&[Fr::from_u64(3)]).unwrap();
    let mut sharded = Sharded::<Fr>::from_segment(segment, 1, Distribution::Cyclic).unwrap();
    Ntt::new(2).unwrap().forward_sharded(&mut sharded).unwrap();
    assert_eq!(sharded.to_vec().unwrap(), [Fr::from_u64(3); 4]);
}

#[test]
fn memory_of_another_device_is_made_available_by_a_copy() {
    let set = CudaStreams::cpu(2).unwrap();
    let vec = DeviceVec::from_slice(&set[0], &[1u8, 2]).unwrap();
    let available = vec.make_available(&set[1]).unwrap();
    assert!(matches!(available, Available::Copied(_)) && available.reach_from(&set[1]) == Ok(Reach::Local));
    assert_eq!(available.to_vec().unwrap(), [1, 2]);
}

/// On devices that no other test uses, since the account is the whole device's.
#[test]
fn usage_limits_and_rehearsals_agree() {
    let set = CudaStreams::new(Backend::Cpu, [100, 101]).unwrap();
    let data = vec![0u64; 1001];
    let needed = rehearse(&set, |set| set.scatter(&data)).unwrap();
    assert_eq!(needed, [4008, 4000]);
    assert_eq!(set[0].memory_usage().unwrap().peak, 0);

    set[1].set_memory_limit(Some(3999)).unwrap();
    assert_fails(set.scatter(&data), ErrorKind::OutOfMemory, &["4000", "3999"]);
    set[1].set_memory_limit(Some(4000)).unwrap();
    let sharded = set.scatter(&data).unwrap();
    assert_eq!(set.iter().map(|stream| stream.memory_usage().unwrap().used).collect::<Vec<_>>(), needed);
    assert_fails(
        vector::batch_inverse(&set[1], &mut DeviceVec::<Fr>::zeroed(&set[0], 1).unwrap()),
        ErrorKind::WrongDevice,
        &["100", "101"],
    );
    drop(sharded);
    assert_eq!(set[0].memory_usage().unwrap().used, 0);

    assert!(panic::catch_unwind(AssertUnwindSafe(|| rehearse::<()>(&set, |_| panic!("inside a rehearsal")))).is_err());
    assert_eq!(DeviceVec::from_slice(&set[0], &[1u8]).unwrap().to_vec().unwrap(), [1]);
}
