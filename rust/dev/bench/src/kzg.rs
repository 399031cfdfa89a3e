//! The `point-ntt/` and `kzg/` cases.

use ark_bls12_381::{Fr, g1};
use ark_ec::PrimeGroup;
use ark_ec::scalar_mul::ScalarMul;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use rayon::prelude::*;
use testkit::{Ceremony, KnownBases, assert_same, random_blob};
use zkstreams::{CudaStreams, Layout, Ntt, Order, Result};
use zkstreams_ark::native_points;
use zkstreams_kzg::{Blob, KzgSettings};

use crate::Case;
use crate::timing::Measurement;

/// The points have known logarithms, so arkworks' transform of those says what every result must be.
pub fn transform_points(case: &Case) -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let KnownBases { logs, mut points } = KnownBases::<g1::Config>::new(&streams[0], case.len() * case.batch);
    let domain = Radix2EvaluationDomain::<Fr>::new(case.len()).expect("a domain");
    let bit_reversed =
        |values: Vec<Fr>| (0..values.len()).map(move |i| values[i.reverse_bits() >> (usize::BITS - case.log_len)]);
    let values: Vec<_> = logs.chunks(case.len()).flat_map(|column| bit_reversed(domain.fft(column))).collect();
    let expected = ark_bls12_381::G1Projective::generator().batch_mul(&values);

    let plan =
        Ntt::new(case.log_len)?.with_evaluation_order(Order::BitReversed).with_layout(Layout::Columns(case.batch));
    plan.forward_points(&streams, &mut points)?;
    assert_same(&points.to_vec()?, native_points(&expected), "the values");
    Measurement::of(&streams[0], || plan.forward_points(&streams, &mut points).and_then(|()| streams.synchronize()))
}

/// From the text of a setup to the tables for commitments and for cells. Loading checks the points against each other.
pub fn load() -> Result<Measurement> {
    let (streams, setup) = (CudaStreams::on([0])?, Ceremony::new(1).text());
    Measurement::of(&streams[0], || {
        let kzg = KzgSettings::parse_kzg_trusted_setup(streams.try_clone()?, &setup).expect("a setup");
        kzg.prepare_cell_proofs().expect("the tables");
        streams.synchronize()
    })
}

/// Every cell and proof is compared with c-kzg's.
pub fn cells(count: u64) -> Result<Measurement> {
    let setup = Ceremony::new(1).text();
    let kzg = KzgSettings::parse_kzg_trusted_setup(CudaStreams::on([0])?, &setup).expect("a setup");
    let theirs = c_kzg::KzgSettings::parse_kzg_trusted_setup(&setup, 0).expect("a setup");
    let blobs: Vec<_> = (0..count).map(|seed| Blob::from_bytes(&random_blob(seed)).expect("a blob")).collect();
    let ours = || kzg.compute_cells_and_kzg_proofs_batch(&blobs).expect("cells");

    let (cells, proofs) = ours();
    blobs.par_iter().enumerate().for_each(|(i, blob)| {
        let expected = theirs.compute_cells_and_kzg_proofs(&c_kzg::Blob::new(**blob)).expect("c-kzg's cells");
        assert!(cells[i].iter().map(|cell| **cell).eq(expected.0.iter().map(|cell| cell.to_bytes())), "wrong cells");
        assert!(proofs[i].iter().map(|proof| **proof).eq(expected.1.iter().map(|proof| **proof)), "wrong proofs");
    });
    Measurement::of(&kzg.streams()[0], || {
        ours();
        Ok(())
    })
}
