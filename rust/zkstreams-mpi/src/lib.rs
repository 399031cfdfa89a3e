//! One MSM or NTT across the ranks of an MPI job, each rank driving its own streams.
//!
//! Every function here is collective: all ranks call it, in the same order. If it fails on any rank, it returns the same
//! error on all, naming the lowest such rank.
//!
//! ```no_run
//! use zkstreams::{Bases, U256, bn254::G1Affine};
//! use zkstreams_mpi::{Cluster, mpi};
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI");
//! let world = universe.world();
//! let cluster = Cluster::try_new(&world)?;
//! let streams = cluster.local_streams()?;
//! let bases = cluster.agree(Bases::upload(&streams, &[G1Affine::generator(); 4]))?; // this rank's part
//! let sum = cluster.msm(&streams, bases.slice(..), &[U256::from(1); 4])?; // of all parts, on every rank
//! # Ok::<(), zkstreams::Error>(())
//! ```

mod exchange;
mod ntt;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use std::fmt;
use zkstreams::{
    Affine, BasesView, CudaStreams, Error, ErrorKind, Group, Result, Scalars, Segment, SegmentPart, StreamSet, U256,
};
pub use {mpi, zkstreams};

/// The ordinals that one of a host's ranks takes: consecutive GPUs in even shares, or with more ranks than GPUs one GPU
/// that it shares.
pub fn gpus_of_rank(gpus: usize, local_rank: usize, local_ranks: usize) -> std::ops::Range<i32> {
    let edge = |rank: usize| (rank * gpus / local_ranks.max(1)) as i32;
    edge(local_rank)..edge(local_rank + 1).max(edge(local_rank) + i32::from(gpus > 0))
}

/// The ranks of a communicator.
pub struct Cluster<'a, C: Communicator> {
    communicator: &'a C,
    exchange_bytes: usize,
}

impl<C: Communicator> fmt::Debug for Cluster<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster")
            .field("rank", &self.communicator.rank())
            .field("ranks", &self.ranks())
            .finish_non_exhaustive()
    }
}

impl<'a, C: Communicator> Cluster<'a, C> {
    /// Checks that MPI allows threads on every rank. zkstreams starts some, though none of them calls MPI.
    ///
    /// # Errors
    /// `Unsupported` if a rank's level is below [`Threading::Funneled`], as it may be after [`mpi::initialize`].
    pub fn try_new(communicator: &'a C) -> Result<Self> {
        let cluster = Self::unchecked(communicator);
        cluster.agree(check_threading()).map(|()| cluster)
    }

    /// Does not check MPI's level of threading. This alone is not collective.
    #[deprecated(
        note = "zkstreams starts threads, which MPI allows only from `Threading::Funneled`; `try_new` checks that"
    )]
    pub fn new(communicator: &'a C) -> Self {
        Self::unchecked(communicator)
    }

    fn unchecked(communicator: &'a C) -> Self {
        Self { communicator, exchange_bytes: 256 << 20 }
    }

    /// Sets the size, at most 1 GiB, of each of the two host buffers that an exchange passes through. A round takes half
    /// of each, and there are as many rounds as are needed, so MPI's limit of 2 GiB on a message never applies.
    #[must_use]
    pub fn with_exchange_bytes(self, bytes: usize) -> Self {
        Self { exchange_bytes: bytes.min(1 << 30), ..self }
    }

    /// Divides each host's GPUs among its ranks. A host without any gives each rank a CPU device.
    pub fn local_streams(&self) -> Result<CudaStreams> {
        let host = self.communicator.split_shared(self.communicator.rank());
        self.agree(zkstreams::gpu_count().and_then(|gpus| match gpus {
            0 => CudaStreams::cpu(1),
            _ => CudaStreams::on(gpus_of_rank(gpus, host.rank() as usize, host.size() as usize)),
        }))
    }

    /// Keeps each rank's own value if all have one. Wrap local calls in it, so that no rank leaves the others waiting.
    pub fn agree<T>(&self, local: Result<T>) -> Result<T> {
        let own = if local.is_ok() { i32::MAX } else { self.communicator.rank() };
        let mut failed = 0;
        self.communicator.all_reduce_into(&own, &mut failed, SystemOperation::min());
        if failed == i32::MAX {
            return local;
        }
        let (mut header, mut message) =
            local.err().filter(|_| own == failed).map(|error| encode(&error)).unwrap_or_default();
        let root = self.communicator.process_at_rank(failed);
        root.broadcast_into(&mut header[..]);
        message.resize(header[2] as usize, 0);
        root.broadcast_into(&mut message[..]);
        Err(Error::new(
            kinds(header[1] as usize)[header[0] as usize],
            format!("rank {failed}: {}", String::from_utf8_lossy(&message)),
        ))
    }

    /// The sum of every rank's MSM of its own bases and scalars, which may be any number or none.
    pub fn msm<G: Group>(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        bases: BasesView<'_, G>,
        scalars: &(impl Scalars<G::Scalar> + ?Sized),
    ) -> Result<Affine<G>> {
        self.check_alike("the group", std::any::type_name::<G>())?;
        let own = self.agree(bases.msm(streams, scalars))?;
        let mut parts = vec![Affine::<G>::infinity(); self.ranks()];
        self.communicator.all_gather_into(bytemuck::bytes_of(&own), bytemuck::cast_slice_mut::<_, u8>(&mut parts));
        self.agree(zkstreams::msm(streams, &parts, &vec![U256::from(1); parts.len()]))
    }

    /// Makes a segment on every rank or on none. Some ranks may allocate while others adopt.
    pub fn segment(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        parts: impl IntoIterator<Item = SegmentPart>,
    ) -> Result<Segment> {
        self.agree(Segment::new(streams, parts))
    }

    fn ranks(&self) -> usize {
        self.communicator.size() as usize
    }

    /// Ranks that disagree about a call would otherwise exchange the wrong amounts, or hang.
    fn check_alike(&self, what: &str, description: &str) -> Result<()> {
        let mut own = [0u8; 1024];
        own.iter_mut().zip(description.bytes()).for_each(|(slot, byte)| *slot = byte);
        let mut first = own;
        self.communicator.process_at_rank(0).broadcast_into(&mut first[..]);
        self.agree(if own == first {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::InvalidArgument, format!("{what} differs from rank 0's")))
        })
    }
}

fn check_threading() -> Result<()> {
    if mpi::environment::threading_support() != Threading::Single {
        return Ok(());
    }
    let message = "MPI runs at MPI_THREAD_SINGLE, but zkstreams starts threads; \
                   start it with mpi::initialize_with_threading(Threading::Funneled)";
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// A kind travels as its position here.
fn kinds(index: usize) -> [ErrorKind; 11] {
    use ErrorKind::*;
    [
        Internal,
        InvalidArgument,
        LengthMismatch,
        WrongDevice,
        UnknownDevice,
        OutOfMemory,
        InvalidPoint { index },
        InvalidElement { index },
        Unsupported,
        DeviceFailure,
        MustRestart,
    ]
}

/// The kind, its index and the message's length; then the message.
fn encode(error: &Error) -> ([u64; 3], Vec<u8>) {
    let index = if let ErrorKind::InvalidPoint { index } | ErrorKind::InvalidElement { index } = error.kind() {
        index
    } else {
        0
    };
    let kind = kinds(index).iter().position(|&kind| kind == error.kind()).unwrap_or(0);
    let message = error.to_string().into_bytes();
    ([kind, index, message.len()].map(|value| value as u64), message)
}
