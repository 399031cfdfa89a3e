//! Pending results and events on an executor that the library knows nothing of.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use ark_bn254::g1::Config;
use futures_executor::block_on;
use testkit::{KnownBases, native, on_every_backend, random, streams};
use zkstreams::bn254::Fr;
use zkstreams::{Backend, BasesView, DeviceVec, Priority, vector};

on_every_backend!(every_kind_of_result_is_awaited, only_the_latest_waker_is_woken_and_only_once);

fn every_kind_of_result_is_awaited(backend: Backend) {
    let set = streams(backend, 2);
    let urgent = set.create_with_priority(Priority::High).unwrap();
    let known = KnownBases::<Config>::new(&set[0], 300);
    let scalars = random(1, 300);
    let (ours, expected) = (native::<Fr>(&scalars), known.expected(0, &scalars));
    let bases = BasesView::shared(&known.points);
    let task = async {
        let (one, batch) = (bases.start_msm(&set, ours)?, bases.start_msm_batch(&urgent, ours, 1)?);
        assert_eq!((batch.await?, one.await?), (vec![expected], expected));
        let sum = vector::sharded::sum(&set.scatter(ours)?)?;
        assert_eq!(sum.on_device().to_vec()?, [sum.await?]);
        let mut vec = DeviceVec::from_slice(&set[1], ours)?;
        let before = vec.start_to_vec()?;
        vec.fill_zero()?;
        set[1].record()?.await?;
        assert_eq!(before.await?, ours);
        Ok::<_, zkstreams::Error>(())
    };
    fn can_change_threads<F: Future + Send>(task: F) -> F {
        task
    }
    block_on(can_change_threads(task)).unwrap();
}

struct Named(&'static str, mpsc::Sender<&'static str>);

impl Wake for Named {
    fn wake(self: Arc<Self>) {
        self.1.send(self.0).unwrap();
    }
}

fn only_the_latest_waker_is_woken_and_only_once(backend: Backend) {
    let set = streams(backend, 1);
    let mut data = DeviceVec::<Fr>::zeroed(&set[0], 1 << if backend == Backend::Cpu { 14 } else { 22 }).unwrap();
    // A busy host may let the work finish before both polls, so it is doubled until it does not.
    for repeats in (0..).map(|doublings| 1 << doublings) {
        let (sender, woken) = mpsc::channel();
        (0..repeats).for_each(|_| vector::batch_inverse(&set[0], &mut data).unwrap());
        let mut event = pin!(set[0].record().unwrap());
        let mut poll_as =
            |name| event.as_mut().poll(&mut Context::from_waker(&Waker::from(Arc::new(Named(name, sender.clone())))));
        if poll_as("first").is_pending() && poll_as("second").is_pending() {
            assert_eq!(woken.recv(), Ok("second"));
            assert_eq!(poll_as("third"), Poll::Ready(Ok(())));
            return assert!(woken.try_recv().is_err());
        }
        // A callback may still come, and needs its receiver.
        std::mem::forget(woken);
    }
}
