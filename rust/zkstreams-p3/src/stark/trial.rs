//! A config keeps its permutations and parameters private. So they are found, or checked, by using it on a little data.

use p3_commit::{Mmcs, Pcs};
use p3_field::{Field, PrimeField64, TwoAdicField};
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use zkstreams::{DeviceVec, Error, ErrorKind, Result};

use super::ResidentPcs;
use super::config::{Cap, Config, Duplex, FriMmcs, SpongeMmcs};
use crate::native_elements;

const MAX_CAP_HEIGHT: usize = 16;
/// Of the arity, and of the blowup and the final polynomial's length together.
const MAX_LOG_FACTOR: usize = 16;

/// Plonky3 would panic on most of these.
pub(super) fn check_ranges<SC: Config>(config: &SC, fri: &FriParameters<FriMmcs<SC>>) -> Result<()> {
    if fri.log_blowup == 0 || fri.num_queries == 0 || fri.max_log_arity == 0 {
        let message = "FRI needs a log_blowup, a num_queries and a max_log_arity of at least 1";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    if fri.max_log_arity.max(fri.log_blowup.saturating_add(fri.log_final_poly_len)) > MAX_LOG_FACTOR {
        let message = format!("max_log_arity, and log_blowup + log_final_poly_len, may be at most {MAX_LOG_FACTOR}");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let of_fri = fri.batch_proof_of_work_bits.max(fri.commit_proof_of_work_bits).max(fri.query_proof_of_work_bits);
    let (bits, most) = (of_fri.max(config.ood_proof_of_work_bits()), SC::Val::ORDER_U64.ilog2() as usize);
    if bits > most {
        let message = format!("a proof of work has {bits} bits, but the field allows at most {most}");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

fn some_matrix<F: Field>(log_rows: usize, width: usize) -> RowMajorMatrix<F> {
    RowMajorMatrix::new((0..width << log_rows).map(F::from_usize).collect(), width)
}

fn stock_cap<SC: Config>(config: &SC, matrix: RowMajorMatrix<SC::Val>) -> Result<Cap<SC>> {
    let domain = config.pcs().natural_domain_for_degree(matrix.values.len() / matrix.width);
    let committed = config.pcs().commit([(domain, matrix)]);
    committed.map(|(cap, _)| cap).map_err(|error| Error::new(ErrorKind::InvalidArgument, format!("{error:?}")))
}

/// Of the traces' trees and of FRI's. A cap grows with its tree until it has its full height.
pub(super) fn cap_heights<SC: Config>(config: &SC, fri: &FriParameters<FriMmcs<SC>>) -> Result<(usize, usize)> {
    let full_height = |cap_of: &dyn Fn(usize) -> Result<Cap<SC>>| {
        let mut length = 0;
        for log_rows in 0..=MAX_CAP_HEIGHT + 1 {
            if std::mem::replace(&mut length, SC::Mmcs::cap_length(&cap_of(log_rows)?)) == length {
                return Ok(length.ilog2() as usize);
            }
        }
        Err(Error::new(ErrorKind::Unsupported, format!("the config's cap_height is more than {MAX_CAP_HEIGHT}")))
    };
    let of_traces = full_height(&|log_rows| stock_cap(config, some_matrix(log_rows, 1)))?;
    let of_layers = full_height(&|log_rows| Ok(fri.mmcs.commit_matrix(some_matrix(log_rows, 1)).0))?;
    Ok((of_traces, of_layers))
}

pub(super) fn check<SC: Config>(pcs: &ResidentPcs<SC>, cap_height: usize) -> Result<()> {
    // Rehearsed calls give no results to compare.
    if pcs.is_rehearsed() {
        return Ok(());
    }
    let other_permutation = |part: &str| {
        let cure = "give its round constants to `ResidentPcs::with_constants`";
        Error::new(
            ErrorKind::Unsupported,
            format!("the permutation of the config's {part}: if it is Poseidon2, {cure}"),
        )
    };
    let mut challenger = pcs.config.initialise_challenger();
    let state = some_matrix::<SC::Val>(0, SC::Duplex::SHAPE.width as usize).values;
    let mut permuted = DeviceVec::from_slice(&pcs.streams()[0], native_elements(&state))?;
    pcs.hashes.challenger.permute(&mut permuted)?;
    let expected = challenger.permuted(&state);
    if crate::p3_elements::<SC::Val>(&permuted.to_vec()?) != expected {
        return Err(other_permutation("challenger is not the expected one"));
    }

    // The first layer of FRI is then higher than its cap.
    let log_rows = (cap_height + pcs.fri.max_log_arity).clamp(pcs.fri.log_final_poly_len, MAX_LOG_FACTOR) + 1;
    let log_rows = log_rows.min(SC::Val::TWO_ADICITY - pcs.fri.log_blowup);
    let matrix = some_matrix(log_rows, 3);
    let domain = pcs.config.pcs().natural_domain_for_degree(1 << log_rows);
    let (cap, commitment) = pcs.commit([(domain, &matrix)])?;
    if cap != stock_cap(&pcs.config, matrix)? {
        return Err(other_permutation("Merkle trees is not the expected one, or its log_blowup is not that of `fri`"));
    }

    let point = SC::Extension::GENERATOR;
    let (mut values, proof) = pcs.open(&[(&commitment, vec![vec![point]])], &mut challenger)?;
    let claim = (cap, vec![(domain, vec![(point, values[0][0].remove(0))])]);
    pcs.config.pcs().verify(vec![claim.into()], &proof, &mut pcs.config.initialise_challenger()).map_err(|error| {
        let message = format!("`fri` is not what the config was made with, which rejects a trial opening: {error:?}");
        Error::new(ErrorKind::InvalidArgument, message)
    })
}
