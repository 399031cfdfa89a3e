//! Eight threads share one stream set and one set of bases through mixed operations, and nothing grows.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use ark_bn254::{Fr, g1::Config};
use testkit::{KnownBases, Reference, bit_reversed, native, one_native, random, streams};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::{
    Backend, Bases, BasesOptions, CudaStreams, DeviceVec, Distribution, Ntt, PinnedVec, Placement, bn254, vector,
};

const THREADS: u64 = 8;

struct Shared {
    set: CudaStreams,
    known: KnownBases<Config>,
    bases: Bases<bn254::G1>,
}

impl Shared {
    fn new(set: CudaStreams, max_log_size: u32) -> Self {
        let known = KnownBases::new(&set[0], 1 << max_log_size);
        let sharded = BasesOptions::default().with_placement(Placement::Sharded);
        Self { bases: Bases::upload_with(&set, &known.points, sharded).unwrap(), set, known }
    }

    /// The seed chooses the size, the coset and the operation. Every result is checked.
    fn work(&self, seed: u64) {
        let log_size = 4 + (seed / 5) as u32 % (self.bases.len().ilog2() - 3);
        let shift = Fr::of(1 + seed % 7);
        let plan = Ntt::<bn254::Fr>::new(log_size).unwrap().with_shift(one_native(shift)).unwrap();
        let coefficients = random::<Fr>(seed, plan.size());
        let evaluations = Fr::evaluations(coefficients.clone(), shift);
        let (bases, stream) = (self.bases.slice(..plan.size()), &self.set[seed as usize % self.set.len()]);
        match seed % 5 {
            0 => {
                let mut poly = DeviceVec::zeroed(stream, plan.size()).unwrap();
                self.set.scatter(native(&evaluations)).unwrap().gather(&mut poly).unwrap();
                plan.inverse(&self.set, &mut poly).unwrap();
                assert_eq!(bases.msm(&self.set, &poly), Ok(self.known.expected(0, &coefficients)));
            }
            1 => {
                let others = self.set.create_on_same_gpus().unwrap();
                let pinned = PinnedVec::from_slice(stream, native::<bn254::Fr>(&coefficients)).unwrap();
                let pending = bases.start_msm(&others, &pinned).unwrap();
                drop(bases.start_msm(&self.set, native::<bn254::Fr>(&evaluations)));
                others[0].record().unwrap().synchronize().unwrap();
                drop((others, pinned));
                assert_eq!(pending.wait(), Ok(self.known.expected(0, &coefficients)));
            }
            2 => {
                let mut data = self.set.scatter_items(native(&coefficients), 1, Distribution::Cyclic).unwrap();
                plan.with_evaluation_order(BitReversed).forward_sharded(&mut data).unwrap();
                assert!(data.all_gather().unwrap().replica(1).to_vec().unwrap() == native(&bit_reversed(&evaluations)));
            }
            3 => {
                let mut data = native(&Fr::evaluations(coefficients, Fr::of(1))).to_vec();
                plan.extend(&self.set, 0, Natural, &mut data).unwrap();
                assert!(data == native(&evaluations));
            }
            _ => {
                let mut poly = DeviceVec::from_slice(stream, native::<bn254::Fr>(&coefficients)).unwrap();
                (0..2).for_each(|_| vector::batch_inverse(stream, &mut poly).unwrap());
                assert_eq!(
                    vector::divide_by_linear(stream, &mut poly, one_native(shift)),
                    Ok(one_native(evaluations[0]))
                );
                if seed.is_multiple_of(11) {
                    stream.trim_memory().unwrap();
                }
            }
        }
    }

    /// Returns how many operations ran.
    fn run(&self, goes_on: impl Fn(u64) -> bool + Sync) -> usize {
        let work = |thread| {
            (thread..).step_by(THREADS as usize).take_while(|&seed| goes_on(seed)).map(|seed| self.work(seed)).count()
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        })
    }

    fn bytes_held(&self) -> usize {
        self.set.iter().map(|stream| stream.trim_memory().and_then(|()| stream.memory_usage()).unwrap().used).sum()
    }
}

/// On devices that no other test uses, since the account is the whole device's.
#[test]
fn a_thousand_mixed_operations_leave_nothing_behind() {
    let shared = Shared::new(CudaStreams::new(Backend::Cpu, 200..204).unwrap(), 5);
    let baseline = shared.bytes_held();
    assert_eq!(shared.run(|seed| seed < 1000), 1000);
    assert_eq!(shared.bytes_held(), baseline);
}

fn resident_mib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB")).unwrap();
    kib.trim().parse::<usize>().unwrap() / 1024
}

fn gpu_mib() -> usize {
    let output = Command::new("nvidia-smi").args(["--query-gpu=memory.used", "--format=csv,noheader,nounits"]).output();
    String::from_utf8(output.unwrap().stdout).unwrap().lines().map(|line| line.parse::<usize>().unwrap()).sum()
}

/// The first stretch fills the staging ring, loads the kernels and grows the host's heap.
#[test]
#[ignore = "needs a GPU"]
fn gpu_soak_of_two_minutes() {
    let shared = Shared::new(streams(Backend::Cuda, 4), 16);
    let stretch = |seconds| {
        let end = Instant::now() + Duration::from_secs(seconds);
        let operations = shared.run(|_| Instant::now() < end);
        let held = (shared.bytes_held(), gpu_mib(), resident_mib());
        println!(
            "{operations} operations; {} bytes counted, {} MiB on the GPU, {} MiB on the host",
            held.0, held.1, held.2
        );
        held
    };
    let (before, after) = (stretch(30), stretch(90));
    assert_eq!(after.0, before.0);
    assert!(after.1 <= before.1 + 16 && after.2 <= before.2 + 64, "memory grew");
}
