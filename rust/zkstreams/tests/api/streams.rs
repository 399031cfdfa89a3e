use std::sync::OnceLock;
use std::thread;

use testkit::{on_every_backend, streams};
use zkstreams::{Backend, CudaStreams, DeviceVec, Distribution, ErrorKind, IndexList, Sharded, Stream, gpu_count};

use crate::assert_fails;

on_every_backend!(
    sets_describe_themselves,
    events_order_and_time_work,
    collectives_keep_their_layout,
    things_drop_in_any_order_and_anywhere
);

fn sets_describe_themselves(backend: Backend) {
    let set = CudaStreams::new(backend, [0, 0, 0]).unwrap();
    assert_eq!([0, 10, 11, 1000].map(|items| set.active_gpu_subset(items, 10).len()), [1, 1, 2, 3]);
    assert_eq!(set[1..].scatter(&[1u8, 2, 3]).unwrap().shard(1).len(), 1);
    let twin = set.create_on_same_gpus().unwrap();
    assert!(twin.len() == 3 && twin.iter().all(|stream| stream.backend() == backend && stream.ordinal() == 0));
    let mixed: CudaStreams =
        [&CudaStreams::cpu(1).unwrap()[0], &set[0]].into_iter().map(|stream| stream.try_clone().unwrap()).collect();
    let refusal = (backend != Backend::Cpu).then_some(ErrorKind::WrongDevice);
    assert_eq!(mixed.create_on_same_gpus().err().map(|error| error.kind()), refusal);
    assert_eq!(set[0].cuda_stream().is_null(), backend == Backend::Cpu);
    let properties = set[0].properties().unwrap();
    assert!(properties.multiprocessors > 0 && properties.memory_bytes > 0);
    assert!(set.to_string().contains(&properties.name));

    assert_fails(CudaStreams::new(backend, [0, 4096]), ErrorKind::UnknownDevice, &["4096"]);
    assert_fails(CudaStreams::new(backend, [-1]), ErrorKind::UnknownDevice, &["-1"]);
    assert_fails(CudaStreams::new(backend, []), ErrorKind::InvalidArgument, &["empty"]);
}

#[test]
fn nothing_falls_back_silently() {
    let has_gpu = gpu_count().unwrap() > 0;
    assert_eq!(CudaStreams::auto().unwrap()[0].backend(), if has_gpu { Backend::Cuda } else { Backend::Cpu });
    match CudaStreams::all() {
        Ok(set) => assert!(has_gpu && set[0].backend() == Backend::Cuda),
        Err(error) => assert!(!has_gpu && error.to_string().contains("CUDA"), "{error}"),
    }
}

fn events_order_and_time_work(backend: Backend) {
    let (main, workers) = (streams(backend, 1), streams(backend, 2));
    let start = main[0].record().unwrap();
    workers.wait_for(&main).unwrap();
    let _cleared = DeviceVec::<u64>::zeroed(&workers[1], 1 << 23).unwrap();
    let cleared = workers[1].record().unwrap();
    main.wait_for(&workers).unwrap();
    let end = main[0].record().unwrap();
    assert!(!end.duration_since(&start).unwrap().is_zero());
    assert!(cleared.is_done().unwrap(), "the join did not wait");
    workers[0].wait_for_event(&end).unwrap();
    workers.synchronize().unwrap();
}

fn collectives_keep_their_layout(backend: Backend) {
    let set = streams(backend, 3);
    let data: Vec<u16> = (0..14).collect();
    let shards = |sharded: &Sharded<u16>| sharded.iter().map(|(_, shard)| shard.to_vec().unwrap()).collect::<Vec<_>>();
    let pairs = set.scatter_items(&data, 2, Distribution::Consecutive).unwrap();
    assert_eq!(shards(&pairs), [&data[..6], &data[6..10], &data[10..]]);
    let cyclic = set.scatter_items(&DeviceVec::from_slice(&set[2], &data).unwrap(), 2, Distribution::Cyclic).unwrap();
    assert_eq!(shards(&cyclic)[1], [2, 3, 8, 9]);
    let mut whole = DeviceVec::zeroed(&set[1], 14).unwrap();
    cyclic.gather(&mut whole).unwrap();
    assert!(set.broadcast(&whole).unwrap().iter().all(|(_, replica)| replica.to_vec().unwrap() == data));
    let mut copies = set.broadcast(&[-1i32, 2]).unwrap().into_vecs();
    copies[0].cast_mut::<u32>()[1..].copy_from(&[u32::MAX - 1]).unwrap();
    assert_eq!(copies[0].to_vec().unwrap(), [-1, -2]);
    assert_eq!(copies[1].cast::<u32>().to_vec().unwrap(), [u32::MAX, 2]);
    assert_eq!(shards(&set.scatter(&[7]).unwrap()), [vec![7], vec![], vec![]]);

    let repeated = IndexList::sources(&[6, 6], 7).unwrap();
    assert_eq!(set.scatter_indexed(&whole, 2, &repeated).unwrap().to_vec().unwrap(), [12, 13, 12, 13]);
    assert_fails(IndexList::destinations(&[6, 6], 7), ErrorKind::InvalidArgument, &["indexes[1]"]);
    assert_fails(set.scatter_items(&data, 3, Distribution::Cyclic), ErrorKind::LengthMismatch, &["14", "3"]);
    assert_fails(pairs.gather(&mut [0; 13]), ErrorKind::LengthMismatch, &["destination"]);
    assert_fails(pairs.all_to_all(), ErrorKind::LengthMismatch, &["9", "7"]);
    assert_eq!(cyclic.all_gather().unwrap().replica(2).to_vec().unwrap(), data);
}

fn things_drop_in_any_order_and_anywhere(backend: Backend) {
    static KEPT_PAST_MAIN: [OnceLock<DeviceVec<u8>>; 2] = [OnceLock::new(), OnceLock::new()];
    let set = streams(backend, 2);
    let vec = DeviceVec::from_slice(&set[1], &[1u8, 2]).unwrap();
    let sharded = set.scatter(&vec).unwrap();
    KEPT_PAST_MAIN[usize::from(backend == Backend::Cuda)].set(DeviceVec::zeroed(&set[0], 1 << 20).unwrap()).unwrap();
    thread::spawn(move || drop(set)).join().unwrap();
    assert_eq!(thread::spawn(move || vec.to_vec()).join().unwrap().unwrap(), [1, 2]);
    assert_eq!(sharded.to_vec().unwrap(), [1, 2]);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_adopts_a_stream_and_keeps_backends_apart() {
    let owner = CudaStreams::on([0]).unwrap();
    // SAFETY: `owner` outlives the adopted stream and its memory.
    let adopted = unsafe { Stream::adopt(0, owner[0].cuda_stream()) }.unwrap();
    assert_eq!(adopted.cuda_stream(), owner[0].cuda_stream());
    let vec = DeviceVec::from_slice(&adopted, &[3u8]).unwrap();
    assert_eq!(vec.to_vec().unwrap(), [3]);
    assert_fails(CudaStreams::cpu(1).unwrap().scatter(&vec), ErrorKind::WrongDevice, &["GPU 0", "CPU device 0"]);
    drop((vec, adopted));
    owner.synchronize().unwrap();
}
