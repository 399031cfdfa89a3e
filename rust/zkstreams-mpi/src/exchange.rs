//! The all-to-all between ranks, in rounds through host buffers.

use std::ops::Range;
use std::{panic, thread};

use mpi::traits::{Communicator, CommunicatorCollectives};
use zkstreams::{Error, ErrorKind, Pod, Result, Sharded};

use crate::Cluster;

impl<C: Communicator> Cluster<'_, C> {
    /// [`Sharded::all_to_all`] over all ranks' shards, in the order of the ranks. All must have the same shape.
    pub fn all_to_all<T: Pod>(&self, data: &Sharded<T>) -> Result<Sharded<T>> {
        let members = data.streams().len();
        let shape = [members, data.len(), data.width(), size_of::<T>(), self.exchange_bytes];
        self.check_alike("the shape of the exchange", &format!("{shape:?}"))?;
        let (mut exchanged, mut buffers) = self.agree(self.prepare_exchange(data))?;
        self.exchange(&mut exchanged, data, &mut buffers).map(|()| exchanged)
    }

    /// Shards like these, and the buffers.
    pub(crate) fn prepare_exchange<T: Pod>(&self, data: &Sharded<T>) -> Result<(Sharded<T>, Buffers<T>)> {
        let items = data.len() / data.width();
        let blocks = data.streams().len().pow(2) * self.ranks();
        if !items.is_multiple_of(blocks) || data.iter().any(|(_, shard)| shard.len() != data.shard(0).len()) {
            let message =
                format!("an exchange needs equal shards with a multiple of {blocks} items on each rank, not {items}");
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let overlapping = (data.len() / MIN_ROUNDS).max(MIN_ROUND_BYTES / size_of::<T>());
        let piece = (self.exchange_bytes / 2 / size_of::<T>()).min(overlapping).min(data.len()) / blocks;
        let buffer = || {
            bytemuck::try_zeroed_vec(piece.max(1) * blocks)
                .map_err(|()| Error::new(ErrorKind::OutOfMemory, "the host has no room for the exchange"))
        };
        let round = || Ok::<_, Error>(Round { sent: buffer()?, received: buffer()? });
        Ok((data.zeroed_alike()?, [round()?, round()?]))
    }

    /// Block j of shard i becomes block i of shard j, a piece of every block in each round. While this thread has MPI
    /// exchange one round, another uploads the round before and downloads the round after.
    pub(crate) fn exchange<T: Pod>(
        &self,
        to: &mut Sharded<T>,
        from: &Sharded<T>,
        buffers: &mut Buffers<T>,
    ) -> Result<()> {
        let members = from.streams().len();
        let shards = members * self.ranks();
        let (block, piece) = (from.shard(0).len() / shards, buffers[0].sent.len() / shards / members);
        let rounds = block.div_ceil(piece);
        let cut = Cut { members, block, piece };
        let [mut in_flight, mut at_hand] = buffers.each_mut();
        if rounds > 0 {
            self.agree(cut.download(0, from, in_flight))?;
        }
        for round in 0..rounds {
            let copies = || {
                round.checked_sub(1).map_or(Ok(()), |previous| cut.upload(previous, at_hand, to))?;
                if round + 1 < rounds { cut.download(round + 1, from, at_hand) } else { Ok(()) }
            };
            let messages = || {
                let (sent, received) =
                    (bytemuck::cast_slice(&in_flight.sent), bytemuck::cast_slice_mut(&mut in_flight.received));
                self.communicator.all_to_all_into::<[u8], [u8]>(sent, received);
            };
            // A dry run of this thread would not follow to another.
            let is_rehearsed = from.streams()[0].is_rehearsed();
            // SAFETY: `copies` borrows only streams, and vectors whose elements it moves as plain bytes.
            self.agree(unsafe { side_by_side(!is_rehearsed && rounds > 1, copies, messages) })?;
            (in_flight, at_hand) = (at_hand, in_flight);
        }
        self.agree(rounds.checked_sub(1).map_or(Ok(()), |last| cut.upload(last, at_hand, to)))
    }
}

/// The first round's download and the last one's upload are not hidden, so there are several rounds where they are large
/// enough to pay for their calls.
const MIN_ROUNDS: usize = 8;
const MIN_ROUND_BYTES: usize = 4 << 20;

/// Both are ordered by the other rank, then the receiving member, then the sending one.
pub(crate) struct Round<T> {
    sent: Vec<T>,
    received: Vec<T>,
}

/// One for the messages, and one for the copies.
pub(crate) type Buffers<T> = [Round<T>; 2];

/// The lengths of a block, and of its piece in a round.
#[derive(Clone, Copy)]
struct Cut {
    members: usize,
    block: usize,
    piece: usize,
}

impl Cut {
    fn download<T: Pod>(self, round: usize, from: &Sharded<T>, into: &mut Round<T>) -> Result<()> {
        into.sent.chunks_mut(self.piece).enumerate().try_for_each(|(slot, buffer)| {
            let part = self.part(round, slot / self.members);
            from.shard(slot % self.members)[part.clone()].copy_to(&mut buffer[..part.len()])
        })
    }

    fn upload<T: Pod>(self, round: usize, from: &Round<T>, to: &mut Sharded<T>) -> Result<()> {
        let members = self.members;
        from.received.chunks(self.piece).enumerate().try_for_each(|(slot, buffer)| {
            let part = self.part(round, slot / members / members * members + slot % members);
            to.shard_mut(slot / members % members)[part.clone()].copy_from(&buffer[..part.len()])
        })
    }

    /// The elements of a shard that a round takes from one of its blocks.
    fn part(self, round: usize, block: usize) -> Range<usize> {
        let first = block * self.block;
        first + round * self.piece..first + self.block.min((round + 1) * self.piece)
    }
}

/// Runs `messages` on this thread, as MPI requires, and `copies` on another if that `overlaps` and can be had.
///
/// # Safety
/// `copies` must be safe to run on another thread. It cannot be required to be `Send`, since `Pod` does not imply that.
unsafe fn side_by_side(overlaps: bool, copies: impl FnMut() -> Result<()>, messages: impl FnOnce()) -> Result<()> {
    struct Sendable<F>(F);
    // SAFETY: see above.
    unsafe impl<F> Send for Sendable<F> {}
    impl<F: FnMut() -> Result<()>> Sendable<F> {
        fn run(&mut self) -> Result<()> {
            self.0()
        }
    }

    let mut copies = Sendable(copies);
    let outcome = thread::scope(|scope| {
        let helper =
            overlaps.then_some(&mut copies).map(|copies| thread::Builder::new().spawn_scoped(scope, || copies.run()));
        messages();
        helper?.ok().map(|helper| helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    });
    outcome.unwrap_or_else(|| copies.run())
}
