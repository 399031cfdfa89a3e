//! The work that is checked and timed on each number of devices.

use std::time::Instant;

use zkstreams::bls12_381::{Fr, G1Affine};
use zkstreams::{
    Arithmetic, Bases, DeviceVec, Distribution, Field, Major, Ntt, Order, Replicated, Result, Split, Stream, StreamSet,
    fixed_base, msm, vector,
};

/// Data on the first device, and what that device alone makes of it.
pub struct Inputs {
    on_host: Vec<Fr>,
    on_device: DeviceVec<Fr>,
    points: DeviceVec<G1Affine>,
    plan: Ntt<Fr>,
    evaluations: Vec<Fr>,
    commitment: G1Affine,
}

impl Inputs {
    pub fn new(first: &Stream, log_len: u32) -> Result<Self> {
        let mut on_device = DeviceVec::from_slice(first, &vec![Fr::one(); 1 << log_len])?;
        // Distinct, and of full width.
        vector::mul_by_powers(first, &mut on_device, Fr::one(), Fr::generator(), Order::Natural)?;
        let (on_host, plan) = (on_device.to_vec()?, Ntt::new(log_len)?.with_evaluation_order(Order::BitReversed));
        let points = fixed_base(first, &G1Affine::generator(), &on_device)?;
        let mut evaluations = on_host.clone();
        plan.forward(first, &mut evaluations)?;
        Ok(Self { commitment: msm(first, &points, &on_device)?, on_host, on_device, points, plan, evaluations })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.on_host[..])
    }
}

pub struct Outcome {
    pub ms: f64,
    pub is_right: bool,
}

pub enum Unit {
    /// The bytes of the whole vector over the time.
    Bandwidth,
    SpeedUp,
}

pub struct Job {
    pub name: &'static str,
    pub unit: Unit,
    /// Gives nothing for a number of devices that the job cannot use.
    pub run: fn(&StreamSet, &Inputs) -> Result<Option<Outcome>>,
}

pub const JOBS: [Job; 12] = [
    Job { name: "Scatter from the host", unit: Unit::Bandwidth, run: scatter_from_host },
    Job { name: "Gather to the host", unit: Unit::Bandwidth, run: gather_to_host },
    Job { name: "Broadcast from the host", unit: Unit::Bandwidth, run: broadcast_from_host },
    Job { name: "Broadcast from a device", unit: Unit::Bandwidth, run: broadcast_from_device },
    Job { name: "Cyclic scatter", unit: Unit::Bandwidth, run: cyclic_scatter },
    Job { name: "All-gather", unit: Unit::Bandwidth, run: all_gather },
    Job { name: "All-to-all", unit: Unit::Bandwidth, run: all_to_all },
    Job { name: "Columns to rows", unit: Unit::Bandwidth, run: columns_to_rows },
    Job { name: "Reduce-scatter", unit: Unit::Bandwidth, run: reduce_scatter },
    Job { name: "All-reduce", unit: Unit::Bandwidth, run: all_reduce },
    Job { name: "MSM", unit: Unit::SpeedUp, run: sharded_msm },
    Job { name: "NTT", unit: Unit::SpeedUp, run: sharded_ntt },
];

/// The best of a few runs after the first, whose result is checked.
fn measure<T>(
    streams: &StreamSet,
    mut run: impl FnMut() -> Result<T>,
    is_right: impl FnOnce(T) -> Result<bool>,
) -> Result<Option<Outcome>> {
    let is_right = is_right(run()?)?;
    let mut ms = f64::INFINITY;
    for _ in 0..3 {
        streams.synchronize()?;
        let start = Instant::now();
        run().and_then(|_| streams.synchronize())?;
        ms = ms.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Some(Outcome { ms, is_right }))
}

fn all_equal(replicas: &Replicated<Fr>, expected: &[Fr]) -> Result<bool> {
    let mut seen = vec![Fr::zero(); expected.len()];
    replicas
        .iter()
        .try_fold(true, |so_far, (_, replica)| replica.copy_to(&mut seen).map(|()| so_far && seen == expected))
}

fn scatter_from_host(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    measure(streams, || streams.scatter(&inputs.on_host), |shards| Ok(shards.to_vec()? == inputs.on_host))
}

fn gather_to_host(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let (shards, mut gathered) = (streams.scatter(&inputs.on_device)?, inputs.evaluations.clone());
    let outcome = measure(streams, || shards.gather(&mut gathered), |()| Ok(true))?;
    Ok(outcome.map(|outcome| Outcome { is_right: gathered == inputs.on_host, ..outcome }))
}

fn broadcast_from_host(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    measure(streams, || streams.broadcast(&inputs.on_host), |replicas| all_equal(&replicas, &inputs.on_host))
}

fn broadcast_from_device(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    measure(streams, || streams.broadcast(&inputs.on_device), |replicas| all_equal(&replicas, &inputs.on_host))
}

fn cyclic_scatter(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let scatter = || streams.scatter_items(&inputs.on_device, 1, Distribution::Cyclic);
    measure(streams, scatter, |shards| Ok(shards.to_vec()? == inputs.on_host))
}

fn all_gather(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let shards = streams.scatter(&inputs.on_device)?;
    measure(streams, || shards.all_gather(), |replicas| all_equal(&replicas, &inputs.on_host))
}

fn all_to_all(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let members = streams.len();
    let block = inputs.on_host.len() / members / members;
    let blocks: Vec<_> = inputs.on_host.chunks(block).take(members * members).collect();
    let expected: Vec<_> = (0..blocks.len()).map(|i| blocks[i % members * members + i / members]).collect();
    let shards = streams.scatter(&inputs.on_device[..block * blocks.len()])?;
    measure(streams, || shards.all_to_all(), |exchanged| Ok(exchanged.to_vec()? == expected.concat()))
}

fn columns_to_rows(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let matrix = streams.scatter_matrix(&inputs.on_host, 64, Major::Row, Split::ByColumns)?;
    measure(streams, || matrix.reshard(Major::Row, Split::ByRows), |rows| Ok(rows.shards().to_vec()? == inputs.on_host))
}

/// Equal parts of the vector, one on each device, and their sum by the first device.
fn addends(streams: &StreamSet, inputs: &Inputs) -> Result<(zkstreams::Sharded<Fr>, Vec<Fr>)> {
    let len = inputs.on_host.len() / streams.len();
    let all = &inputs.on_device[..len * streams.len()];
    let mut sum = DeviceVec::zeroed(&streams[0], len)?;
    all.chunks(len).try_for_each(|addend| vector::add(&streams[0], &mut sum, addend))?;
    Ok((streams.scatter(all)?, sum.to_vec()?))
}

fn reduce_scatter(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let (shards, expected) = addends(streams, inputs)?;
    measure(streams, || shards.reduce_scatter(), |sum| Ok(sum.to_vec()? == expected))
}

fn all_reduce(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let (shards, expected) = addends(streams, inputs)?;
    measure(streams, || shards.all_reduce(), |replicas| all_equal(&replicas, &expected))
}

fn sharded_msm(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    let bases = Bases::upload(streams, &inputs.points)?;
    let scalars = bases.sharding()?.scatter(&inputs.on_device)?;
    measure(streams, || bases.msm(streams, &scalars), |sum| Ok(sum == inputs.commitment))
}

/// Half of a transform and its inverse, since each needs the other's layout.
fn sharded_ntt(streams: &StreamSet, inputs: &Inputs) -> Result<Option<Outcome>> {
    if !streams.len().is_power_of_two() {
        return Ok(None);
    }
    let (plan, mut data) = (inputs.plan, streams.scatter(&inputs.evaluations)?);
    let mut run = |forward: bool| match (streams.len(), forward) {
        (1, true) => plan.forward(streams, data.shard_mut(0)),
        (1, false) => plan.inverse(streams, data.shard_mut(0)),
        (_, true) => plan.forward_sharded(&mut data),
        (_, false) => plan.inverse_sharded(&mut data, Distribution::Cyclic),
    };
    let outcome = measure(streams, || run(false).and_then(|()| run(true)), |()| Ok(true))?;
    run(false)?;
    let is_right = data.to_vec()? == inputs.on_host;
    Ok(outcome.map(|outcome| Outcome { ms: outcome.ms / 2.0, is_right }))
}
