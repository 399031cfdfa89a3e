//! The multi-GPU transform's local steps, around an MPI all-to-all.

use mpi::traits::{Communicator, CommunicatorCollectives};
use zkstreams::{Direction, Distribution, Error, ErrorKind, Field, Ntt, Result, Sharded};

use crate::Cluster;

impl<C: Communicator> Cluster<'_, C> {
    /// One transform, in place, over all ranks' shards in the order of the ranks. Every rank must have the same number of
    /// shards, and the rules of [`Ntt::forward_sharded`] apply to their total. `coefficients` says how those are
    /// distributed over all the shards; the evaluations are consecutive.
    ///
    /// A bad argument or a lack of memory is found before the data changes.
    pub fn ntt<F: Field>(
        &self,
        plan: &Ntt<F>,
        direction: Direction,
        coefficients: Distribution,
        data: &mut Sharded<F>,
    ) -> Result<()> {
        let members = data.streams().len();
        let shards = members * self.ranks();
        self.check_alike(
            "the transform",
            &format!("{members} {} {direction:?} {coefficients:?} {plan:?}", self.exchange_bytes),
        )?;
        let first_shard = self.communicator.rank() as usize * members;
        let (steps, mut spare, mut buffers) = self.agree((|| {
            let steps = plan.steps(direction, coefficients, shards)?;
            if data.len() != plan.size() / self.ranks() || data.width() != 1 {
                let message = format!(
                    "data has length {} and width {}, not {} and 1",
                    data.len(),
                    data.width(),
                    plan.size() / self.ranks()
                );
                return Err(Error::new(ErrorKind::LengthMismatch, message));
            }
            let spare = Sharded::zeroed(data.streams(), data.len(), 1, data.distribution())?;
            let piece =
                (self.exchange_bytes / size_of::<F>() / shards / members).clamp(1, plan.size() / shards / shards);
            let buffer = || {
                bytemuck::try_zeroed_vec::<F>(piece * shards * members)
                    .map_err(|()| Error::new(ErrorKind::OutOfMemory, "the host has no room for the exchange"))
            };
            Ok((steps, spare, [buffer()?, buffer()?]))
        })())?;

        // Every step fetches all the twiddles, and the first leaves its input intact.
        for step in 0..steps.count() {
            if step > 0 {
                self.exchange(data, &spare, &mut buffers)?;
            }
            let mut outputs = spare.iter_mut().enumerate();
            self.agree(outputs.try_for_each(|(member, (stream, output))| {
                steps.run(stream, first_shard + member, step, output, data.shard_mut(member))
            }))?;
        }
        std::mem::swap(data, &mut spare);
        Ok(())
    }

    /// Block j of shard i becomes block i of shard j, a piece of every block in each round. Both buffers are ordered by
    /// the other rank, then the receiving member, then the sending one.
    fn exchange<F: Field>(
        &self,
        to: &mut Sharded<F>,
        from: &Sharded<F>,
        [sent, received]: &mut [Vec<F>; 2],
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
