//! Run under `mpirun` by `make mpi-test`: compares the collective calls with single-process ones on the CPU backend, and
//! makes the last rank fail. The ranks work on their GPUs if there are any. `--time` also times an exchange.

use std::time::Instant;

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use zkstreams::Order::{BitReversed, Natural};
use zkstreams::bn254::{Fr, G1Affine};
use zkstreams::{
    Backend, BasesView, CudaStreams, Direction, Distribution, ErrorKind, Field, Ntt, Result, SegmentPart, Sharded,
    Stream, fixed_base, msm,
};
use zkstreams_mpi::{Cluster, gpus_of_rank, mpi};

struct Job<'a> {
    cluster: Cluster<'a, SimpleCommunicator>,
    rank: usize,
    ranks: usize,
}

fn elements(len: usize) -> Vec<Fr> {
    let mut values: Vec<_> = (0..len.next_power_of_two() as u64).map(|i| Fr::from_u64(i * i + 1)).collect();
    // A transform makes them full width.
    Ntt::for_len(values.len()).unwrap().inverse(&CudaStreams::cpu(1).unwrap(), &mut values).unwrap();
    values[..len].to_vec()
}

impl Job<'_> {
    fn is_last(&self) -> bool {
        self.rank + 1 == self.ranks
    }

    /// On this rank's GPUs in turn, or else on devices of the CPU backend.
    fn streams(&self, members: usize) -> Result<CudaStreams> {
        let local = self.cluster.local_streams()?;
        match local[0].backend() {
            Backend::Cpu => CudaStreams::cpu(members),
            _ => CudaStreams::on(local.iter().map(Stream::ordinal).cycle().take(members)),
        }
    }

    #[track_caller]
    fn assert_last_rank_failed<T>(&self, result: Result<T>, kind: ErrorKind) {
        let error = result.err().expect("every rank should fail");
        assert!(
            error.kind() == kind && error.to_string().starts_with(&format!("rank {}: ", self.ranks - 1)),
            "{error}"
        );
    }

    fn msm(&self) -> Result<()> {
        let streams = self.streams(2)?;
        let scalars = elements(1000);
        let points = fixed_base(&streams[0], &G1Affine::generator(), &elements(1001)[1..])?.to_vec()?;
        streams[0].trim_memory()?;
        let own = 1000 * self.rank / self.ranks..1000 * (self.rank + 1) / self.ranks;
        let (bases, own_scalars) = (BasesView::shared(&points[own.clone()]), &scalars[own]);
        let short = &own_scalars[usize::from(self.is_last())..];
        self.assert_last_rank_failed(self.cluster.msm(&streams, bases, short), ErrorKind::LengthMismatch);
        streams[0].set_memory_limit(self.is_last().then_some(100))?;
        self.assert_last_rank_failed(self.cluster.msm(&streams, bases, own_scalars), ErrorKind::OutOfMemory);
        streams[0].set_memory_limit(None)?;
        assert_eq!(self.cluster.msm(&streams, bases, own_scalars)?, msm(&CudaStreams::cpu(1)?, &points, &scalars)?);
        streams[0].trim_memory()?;
        assert_eq!(streams[0].memory_usage()?.used, 0);
        Ok(())
    }

    /// This rank's shards of a vector that is divided over all ranks' shards.
    fn own_shards(&self, streams: &CudaStreams, whole: &[Fr], distribution: Distribution) -> Result<Sharded<Fr>> {
        let everyone = CudaStreams::cpu(streams.len() * self.ranks)?.scatter_items(whole, 1, distribution)?;
        let own = everyone.iter().skip(self.rank * streams.len()).take(streams.len());
        streams.scatter(&own.map(|(_, shard)| shard.to_vec()).collect::<Result<Vec<_>>>()?.concat())
    }

    fn ntt(&self, members: usize) -> Result<()> {
        let streams = self.streams(members)?;
        let coefficients = elements(1 << 10);
        let coset = Ntt::new(10)?.with_shift(Fr::generator())?;
        for (distribution, order) in [(Distribution::Cyclic, BitReversed), (Distribution::Consecutive, Natural)] {
            let plan = coset.with_evaluation_order(order);
            let mut data = self.own_shards(&streams, &coefficients, distribution)?;
            let input = data.to_vec()?;
            let run = |plan: &Ntt<Fr>, direction, data: &mut Sharded<Fr>| {
                self.cluster.ntt(plan, direction, distribution, data)
            };

            // Room for the spare shard, but not for twiddles.
            streams[0].trim_memory()?;
            let used = streams[0].memory_usage()?.used;
            streams[0].set_memory_limit(self.is_last().then_some(2 * used))?;
            self.assert_last_rank_failed(run(&plan, Direction::Forward, &mut data), ErrorKind::OutOfMemory);
            streams[0].set_memory_limit(None)?;
            if self.ranks > 1 {
                let own_plan = if self.is_last() { Ntt::new(10)? } else { plan };
                self.assert_last_rank_failed(run(&own_plan, Direction::Forward, &mut data), ErrorKind::InvalidArgument);
            }
            streams[0].trim_memory()?;
            assert!(streams[0].memory_usage()?.used == used && data.to_vec()? == input);

            let mut evaluations = coefficients.clone();
            plan.forward(&CudaStreams::cpu(1)?, &mut evaluations)?;
            run(&plan, Direction::Forward, &mut data)?;
            assert!(data.to_vec()? == self.own_shards(&streams, &evaluations, Distribution::Consecutive)?.to_vec()?);
            run(&plan, Direction::Inverse, &mut data)?;
            assert!(data.to_vec()? == input);
        }
        Ok(())
    }

    /// Each rank sends more than MPI can count in one call. A word's value is its position, which shows where it came from.
    fn large_exchange(&self, world: &SimpleCommunicator) -> Result<()> {
        const WORDS: usize = (9 << 28) / size_of::<u64>();
        const PIECE: usize = 1 << 22;
        let block = WORDS / self.ranks;
        let mut data = Sharded::zeroed(&self.streams(1)?, WORDS, 1, Distribution::Consecutive)?;
        let words_from = |first: usize| (first as u64..).take(PIECE).collect::<Vec<_>>();
        for (i, piece) in data.shard_mut(0).chunks_mut(PIECE).enumerate() {
            piece.copy_from(&words_from(self.rank * WORDS + i * PIECE))?;
        }
        let exchanged = Cluster::try_new(world)?.all_to_all(&data)?;
        for (sender, from_sender) in exchanged.shard(0).chunks(block).enumerate() {
            for (i, piece) in from_sender.chunks(PIECE).enumerate() {
                assert!(piece.to_vec()? == words_from(sender * WORDS + self.rank * block + i * PIECE));
            }
        }
        Ok(())
    }

    /// Against its two parts alone, whose sum is what it would take without any overlap.
    fn time_exchange(&self, world: &SimpleCommunicator) -> Result<()> {
        const BYTES: usize = 512 << 20;
        let (cluster, streams) = (Cluster::try_new(world)?, self.streams(1)?);
        let (mut sent, mut received) = (vec![1u8; BYTES], vec![1u8; BYTES]);
        let mut data = streams.scatter(&sent)?;
        let best_ms = |run: &mut dyn FnMut() -> Result<()>| {
            (0..4).try_fold(f64::INFINITY, |best, _| {
                world.barrier();
                let start = Instant::now();
                run().and_then(|()| streams.synchronize())?;
                world.barrier();
                Ok::<_, zkstreams::Error>(best.min(start.elapsed().as_secs_f64() * 1e3))
            })
        };
        let whole = best_ms(&mut || cluster.all_to_all(&data).map(drop))?;
        let copies = best_ms(&mut || data.gather(&mut sent).and_then(|()| data.copy_from(&received)))?;
        let messages = best_ms(&mut || {
            world.all_to_all_into(&sent[..], &mut received[..]);
            Ok(())
        })?;
        if self.rank == 0 {
            println!(
                "512 MiB a rank: {whole:.0} ms; the copies alone {copies:.0}, and the messages alone {messages:.0}"
            );
        }
        Ok(())
    }

    /// Even ranks adopt, which on the CPU backend takes any host memory.
    fn segments(&self) -> Result<()> {
        let streams = CudaStreams::cpu(1)?;
        streams[0].trim_memory()?;
        let mut foreign = vec![7u64; 32];
        let adopts = self.rank.is_multiple_of(2);
        let mut part = || {
            if adopts {
                // SAFETY: `foreign` outlives the segments, and nothing else uses it meanwhile.
                unsafe { SegmentPart::adopted(foreign.as_mut_ptr().cast(), 256) }
            } else {
                SegmentPart::allocated(256)
            }
        };
        let too_large = if self.is_last() { SegmentPart::allocated(1 << 60) } else { part() };
        self.assert_last_rank_failed(self.cluster.segment(&streams, [too_large]), ErrorKind::OutOfMemory);
        assert_eq!(streams[0].memory_usage()?.used, 0);
        let mut segment = self.cluster.segment(&streams, [part()])?;
        assert_eq!(segment.contents::<u64>(0)?.to_vec()?, [if adopts { 7 } else { 0 }; 32]);
        Ok(())
    }
}

/// The last rank has started MPI without threads. Every rank is told so, and the unchecked constructor still works.
fn without_threads(world: &SimpleCommunicator) -> Result<()> {
    #[allow(deprecated, reason = "released programs call it")]
    let job = Job { cluster: Cluster::new(world), rank: world.rank() as usize, ranks: world.size() as usize };
    job.assert_last_rank_failed(Cluster::try_new(world), ErrorKind::Unsupported);
    job.msm()?;
    if job.rank == 0 {
        println!("a rank at MPI_THREAD_SINGLE is reported to all");
    }
    Ok(())
}

fn main() -> Result<()> {
    assert_eq!([0, 1, 2].map(|rank| gpus_of_rank(8, rank, 3)), [0..2, 2..5, 5..8]);
    assert_eq!([0, 1, 2, 3].map(|rank| gpus_of_rank(2, rank, 4)), [0..1, 0..1, 1..2, 1..2]);

    // A rank that unwinds would wait for the others in MPI_Finalize.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    let has_flag = |flag: &str| std::env::args().any(|argument| argument == flag);
    let level = if has_flag("--single") { Threading::Single } else { Threading::Funneled };
    let (universe, _) = mpi::initialize_with_threading(level).expect("MPI should start");
    let world = universe.world();
    if has_flag("--last-rank-is-single") {
        return without_threads(&world);
    }
    // Small buffers make each exchange take several rounds, the last of them partial.
    let job = Job {
        cluster: Cluster::try_new(&world)?.with_exchange_bytes(3000),
        rank: world.rank() as usize,
        ranks: world.size() as usize,
    };
    assert!(!job.cluster.local_streams()?.is_empty());
    job.msm()?;
    job.segments()?;
    if job.ranks.is_power_of_two() {
        job.ntt(1)?;
        job.ntt(2)?;
    }
    if has_flag("--large") {
        job.large_exchange(&world)?;
    }
    if has_flag("--time") {
        job.time_exchange(&world)?;
    }
    let streams = job.streams(1)?;
    if job.rank == 0 {
        println!("{} rank(s) on {streams}: the results equal the single-process ones", job.ranks);
    }
    Ok(())
}
