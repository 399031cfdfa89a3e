//! Rehearsals beside real work, and the deprecated dry run.

use ark_bn254::g1::Config;
use rayon::prelude::*;
use testkit::{KnownBases, on_every_backend, random, streams};
use zkstreams::bn254::Fr;
use zkstreams::{
    Backend, Bases, CudaStreams, DeviceVec, Distribution, ErrorKind, Field, IndexList, ManagedVec, Ntt, PinnedVec,
    Segment, SegmentPart, rehearse,
};
use zkstreams_ark::native_elements;

use crate::assert_fails;

on_every_backend!(jobs_of_a_thread_pool_are_never_caught, nothing_of_a_rehearsal_is_usable_afterwards);

/// A thread that waits inside `par_iter` runs other jobs of the pool, real MSMs among them.
fn jobs_of_a_thread_pool_are_never_caught(backend: Backend) {
    let set = streams(backend, 1);
    let known = KnownBases::<Config>::new(&set[0], 16);
    let bases = Bases::upload(&set, &known.points).unwrap();
    let job = |job: u64| {
        let scalars = random(job, 16);
        if job % 2 == 1 {
            return assert_eq!(bases.msm(&set, native_elements(&scalars)), Ok(known.expected(0, &scalars)));
        }
        let needed = rehearse(&set, |set| {
            let part =
                |_| bases.msm(set, native_elements(&scalars)).and_then(|_| DeviceVec::<u8>::zeroed(&set[0], 1 << 40));
            (0..8).into_par_iter().map(part).collect::<Result<Vec<_>, _>>()
        });
        assert_eq!(needed.unwrap()[0] >> 40, 8, "the calls of every thread count");
    };
    rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap().install(|| (0..400).into_par_iter().for_each(job));
}

fn nothing_of_a_rehearsal_is_usable_afterwards(backend: Backend) {
    let set = streams(backend, 2);
    let mut real = DeviceVec::from_slice(&set[0], &[7u8; 3]).unwrap();
    let list = IndexList::sources(&[2, 0], 3).unwrap();
    let mut kept = None;
    rehearse(&set, |stand_ins| {
        let more = stand_ins.create_on_same_gpus()?;
        assert!(more[1].is_rehearsed() && !set[1].is_rehearsed());
        let mixed: CudaStreams = [set[0].try_clone()?, more[0].try_clone()?].into_iter().collect();
        assert_fails(mixed.synchronize(), ErrorKind::InvalidArgument, &["mixes"]);
        let imagined = DeviceVec::from_slice(&more[0], &real)?;
        assert_fails(real.copy_from(&imagined), ErrorKind::InvalidArgument, &["holds no data"]);
        stand_ins.scatter_indexed(&real, 1, &list)?;
        let (pinned, mut managed) = (PinnedVec::from_slice(&more[0], &real)?, ManagedVec::from_slice(&more[0], &real)?);
        managed.as_mut_slice()?.fill(7);
        kept = Some((more, imagined, pinned, managed));
        Ok(())
    })
    .unwrap();
    let (stand_ins, imagined, pinned, managed) = kept.unwrap();
    assert_fails(stand_ins.scatter(&[1u8]), ErrorKind::InvalidArgument, &["dry run"]);
    assert_fails(imagined.to_vec(), ErrorKind::InvalidArgument, &["dry run"]);
    assert_fails(pinned.as_slice(), ErrorKind::InvalidArgument, &["dry run"]);
    assert_fails(managed.as_slice(), ErrorKind::InvalidArgument, &["dry run"]);
    assert_eq!(set.scatter_indexed(&real, 1, &list).unwrap().to_vec().unwrap(), [7, 7]);
}

#[test]
#[allow(deprecated, reason = "it must keep working")]
fn a_dry_run_ends_even_by_a_panic() {
    let set = CudaStreams::cpu(1).unwrap();
    assert_eq!(zkstreams::dry_run(&set, || set.scatter(&[0u64; 3])), Ok(vec![24]));
    let panics = || zkstreams::dry_run::<()>(&set, || panic!("inside: {}", zkstreams::in_dry_run()));
    assert!(std::panic::catch_unwind(panics).is_err() && !zkstreams::in_dry_run());
}

#[test]
#[allow(deprecated, reason = "it must keep working")]
fn a_dry_run_leaves_real_segments_and_layouts_alone() {
    let set = CudaStreams::cpu(2).unwrap();
    let segment = Segment::new(&set[0], [SegmentPart::allocated(64)]).unwrap();
    assert_fails(zkstreams::dry_run(&set, || segment.allocate::<u8>(0, 8, 1)), ErrorKind::Unsupported, &["dry run"]);

    let values = [1, 2, 3, 4].map(Fr::from_u64);
    let mut cyclic = set.scatter_items(&values, 1, Distribution::Cyclic).unwrap();
    for _ in 0..2 {
        zkstreams::dry_run(&set, || {
            assert_eq!(cyclic.distribution(), Distribution::Cyclic);
            Ntt::new(2)?.forward_sharded(&mut cyclic)?;
            cyclic.all_gather()
        })
        .unwrap();
    }
    assert_eq!(cyclic.to_vec().unwrap(), values);
}
