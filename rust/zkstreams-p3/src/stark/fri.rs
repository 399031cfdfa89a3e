//! FRI's rounds and queries, with Plonky3's transcript.

use std::mem::{self, ManuallyDrop};

use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::PrimeCharacteristicRing;
use p3_fri::{BatchMultiOpening, CommitPhaseMultiStep, FriProof, FriShape, ProverTranscript};
use p3_util::reverse_slice_index_bits;
use zkstreams::fri::{fold, fold_and_add};
use zkstreams::merkle::{Paths, Tree};
use zkstreams::stark::Commitment;
use zkstreams::{Matrix, Ntt, Order, Result, Sharded};

use super::challenger::Grinder;
use super::config::{Base, Config, FriMmcs, OpeningProof, SpongeMmcs, Wide};
use super::{ResidentPcs, Round};
use crate::{native_element, p3_elements};

/// Each leaf has the values that fold into one.
type Layer<SC> = Tree<Base<SC>, Matrix<Sharded<Wide<SC>>>>;

/// `reduced` has the reduced openings of each height, the shortest first.
pub(super) fn prove<SC: Config>(
    pcs: &ResidentPcs<SC>,
    rounds: &[Round<'_, SC>],
    mut reduced: Vec<Sharded<Wide<SC>>>,
    batch_pow_witness: SC::Val,
    grinder: &mut Grinder<'_, SC>,
) -> Result<OpeningProof<SC>> {
    let log_heights: Vec<usize> = reduced.iter().rev().map(|values| values.len().ilog2() as usize).collect();
    let shape = FriShape::new(&pcs.fri, &log_heights, log_heights[0]);
    let log_arities = shape.log_arities.clone();
    // This transcript cannot be aborted, and panics if it is dropped unfinished. So an error leaks its few bytes.
    let mut transcript = ManuallyDrop::new(ProverTranscript::<_, SC::Val, SC::Extension>::new(grinder, shape));

    let mut folded = reduced.remove(reduced.len() - 1);
    let (mut layers, mut commits, mut witnesses) = (vec![], vec![], vec![]);
    for log_arity in log_arities {
        let domain = Ntt::for_len(folded.len())?.with_evaluation_order(Order::BitReversed);
        let next = pcs.new_layer(folded.len() >> log_arity)?;
        let leaves = Matrix::row_major(mem::replace(&mut folded, next), 1 << log_arity);
        let layer: Layer<SC> = Tree::new(pcs.merkle(pcs.fri_cap_height), leaves)?;
        let cap = SC::Mmcs::cap(p3_elements(&layer.cap()?));
        let (beta, witness) = transcript.commit_round(cap.clone());
        let (values, beta) = (layer.matrices().elements(), [native_element(beta)]);
        match reduced.pop_if(|shorter| shorter.len() == folded.len()) {
            Some(shorter) => fold_and_add(&mut folded, values, &domain, &beta, &shorter)?,
            None => fold(&mut folded, values, &domain, &beta)?,
        }
        layers.push(layer);
        commits.push(cap);
        witnesses.push(witness.unwrap_or(SC::Val::ZERO));
    }

    let mut last = p3_elements::<SC::Extension>(&folded.to_vec()?)[..pcs.fri.final_poly_len()].to_vec();
    reverse_slice_index_bits(&mut last);
    let final_poly = Radix2Dit::<SC::Val>::default().idft_algebra(last);
    let (queries, query_witness) = transcript.query_phase(&final_poly);
    ManuallyDrop::into_inner(transcript).finish();

    let height = 1 << log_heights[0];
    let rounds = if pcs.is_rehearsed() { &[] } else { rounds };
    Ok(FriProof {
        batch_pow_witness,
        commit_phase_commits: commits,
        commit_pow_witnesses: witnesses,
        input_openings: rounds
            .iter()
            .map(|round| open_input::<SC>(round.0, &queries, height))
            .collect::<Result<_>>()?,
        commit_phase_openings: layers
            .iter()
            .map(|layer| open_layer::<SC>(layer, &queries, height))
            .collect::<Result<_>>()?,
        final_poly,
        query_pow_witness: query_witness.unwrap_or(SC::Val::ZERO),
    })
}

/// The queries are among `height` rows. These are their places among fewer.
fn scaled(queries: &[usize], height: usize, fewer: usize) -> Vec<usize> {
    queries.iter().map(|query| query / (height / fewer)).collect()
}

fn open_input<SC: Config>(
    commitment: &Commitment<Base<SC>>,
    queries: &[usize],
    height: usize,
) -> Result<BatchMultiOpening<SC::Val, SC::Mmcs>> {
    let tree = commitment.tree();
    let opening = tree.open(&scaled(queries, height, tree.height()), Paths::Pruned)?;
    let mut rest = p3_elements::<SC::Val>(&opening.rows);
    let mut next_row = |width| {
        let row;
        (row, rest) = rest.split_at(width);
        row.to_vec()
    };
    let opened_values =
        queries.iter().map(|_| commitment.extensions().map(|matrix| next_row(matrix.width())).collect()).collect();
    Ok(BatchMultiOpening { opened_values, opening_proof: SC::Mmcs::paths(p3_elements(&opening.siblings)) })
}

fn open_layer<SC: Config>(
    layer: &Layer<SC>,
    queries: &[usize],
    height: usize,
) -> Result<CommitPhaseMultiStep<SC::Extension, FriMmcs<SC>>> {
    let arity = layer.matrices().width();
    let opening = layer.open(&scaled(queries, height, layer.height()), Paths::Pruned)?;
    // The verifier has the queried value already.
    let without_queried = |(leaf, queried): (&[SC::Extension], usize)| {
        let place = queried % arity;
        [&leaf[..place], &leaf[place + 1..]].concat()
    };
    let leaves = p3_elements::<SC::Extension>(&opening.rows).chunks(arity);
    let sibling_values = leaves.zip(scaled(queries, height, layer.height() * arity)).map(without_queried).collect();
    Ok(CommitPhaseMultiStep { sibling_values, opening_proof: SC::Mmcs::paths(p3_elements(&opening.siblings)) })
}
