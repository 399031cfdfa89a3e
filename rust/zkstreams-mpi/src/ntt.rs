//! The multi-GPU transform's local steps, around an MPI all-to-all.

use mpi::traits::Communicator;
use zkstreams::{Direction, Distribution, Error, ErrorKind, Field, Ntt, Result, Sharded};

use crate::Cluster;

impl<C: Communicator> Cluster<'_, C> {
    /// One transform, in place, over all ranks' shards in the order of the ranks. Every rank must have the same number of
    /// shards, and the rules of [`Ntt::forward_sharded`] apply to their total. `coefficients` says how those are
    /// distributed over all the shards; the evaluations are consecutive. Within a rank, `data` is just its shards end to
    /// end, so it must be marked as consecutive.
    ///
    /// After a bad argument or `OutOfMemory`, the data is as it was.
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
        let (steps, (mut spare, mut buffers)) = self.agree((|| {
            let steps = plan.steps(direction, coefficients, shards)?;
            if data.distribution() != Distribution::Consecutive {
                return Err(Error::new(
                    ErrorKind::InvalidArgument,
                    "data is cyclic within the rank, but must be consecutive",
                ));
            }
            if data.len() != plan.size() / self.ranks() || data.width() != 1 {
                let message = format!(
                    "data has length {} and width {}, not {} and 1",
                    data.len(),
                    data.width(),
                    plan.size() / self.ranks()
                );
                return Err(Error::new(ErrorKind::LengthMismatch, message));
            }
            Ok((steps, self.prepare_exchange(data)?))
        })())?;

        let run = |step, data: &mut Sharded<F>, spare: &mut Sharded<F>| {
            self.agree(spare.iter_mut().enumerate().try_for_each(|(member, (stream, output))| {
                steps.run(stream, first_shard + member, step, output, data.shard_mut(member))
            }))
        };
        // Every step fetches all the twiddles, and the first leaves its input intact.
        run(0, data, &mut spare)?;
        overwriting_input(|| {
            for step in 1..steps.count() {
                self.exchange(data, &spare, &mut buffers)?;
                run(step, data, &mut spare)?;
            }
            self.agree(data.iter_mut().zip(spare.iter()).try_for_each(|((_, own), (_, result))| own.copy_from(result)))
        })
    }
}

/// A lack of memory promises intact inputs, so in these steps it must not be called that.
fn overwriting_input(steps: impl FnOnce() -> Result<()>) -> Result<()> {
    steps().map_err(|error| match error.kind() {
        ErrorKind::OutOfMemory => {
            Error::new(ErrorKind::DeviceFailure, format!("the data may be partly overwritten: {error}"))
        }
        _ => error,
    })
}
