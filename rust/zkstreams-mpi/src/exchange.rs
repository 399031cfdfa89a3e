//! The all-to-all between ranks, in rounds through two host buffers.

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

    /// Shards like these, and the two buffers.
    pub(crate) fn prepare_exchange<T: Pod>(&self, data: &Sharded<T>) -> Result<(Sharded<T>, [Vec<T>; 2])> {
        let items = data.len() / data.width();
        let blocks = data.streams().len().pow(2) * self.ranks();
        if !items.is_multiple_of(blocks) {
            let message = format!("an exchange needs a multiple of {blocks} items on each rank, not {items}");
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let piece = (self.exchange_bytes / size_of::<T>()).min(data.len()) / blocks;
        let buffer = || {
            bytemuck::try_zeroed_vec(piece.max(1) * blocks)
                .map_err(|()| Error::new(ErrorKind::OutOfMemory, "the host has no room for the exchange"))
        };
        Ok((Sharded::zeroed(data.streams(), items, data.width(), data.distribution())?, [buffer()?, buffer()?]))
    }

    /// Block j of shard i becomes block i of shard j, a piece of every block in each round. Both buffers are ordered by
    /// the other rank, then the receiving member, then the sending one.
    pub(crate) fn exchange<T: Pod>(
        &self,
        to: &mut Sharded<T>,
        from: &Sharded<T>,
        [sent, received]: &mut [Vec<T>; 2],
    ) -> Result<()> {
        let members = from.streams().len();
        let shards = members * self.ranks();
        let (block, piece) = (from.shard(0).len() / shards, sent.len() / shards / members);
        let mut unpacked = Ok(());
        for offset in (0..block).step_by(piece) {
            let len = piece.min(block - offset);
            let mut slots = sent.chunks_mut(piece).enumerate();
            self.agree(unpacked.and_then(|()| {
                slots.try_for_each(|(slot, buffer)| {
                    from.shard(slot % members)[slot / members * block + offset..][..len].copy_to(&mut buffer[..len])
                })
            }))?;
            self.communicator
                .all_to_all_into(bytemuck::cast_slice::<_, u8>(sent), bytemuck::cast_slice_mut::<_, u8>(received));
            unpacked = received.chunks(piece).enumerate().try_for_each(|(slot, buffer)| {
                let sender = slot / members / members * members + slot % members;
                to.shard_mut(slot / members % members)[sender * block + offset..][..len].copy_from(&buffer[..len])
            });
        }
        self.agree(unpacked)
    }
}
