//! The `prove/groth16/` case: a whole call of the adapter, transfers included, against ark-groth16 on every core.

use ark_bn254::{Bn254, Fr, g1, g2};
use ark_ec::short_weierstrass::Affine;
use ark_groth16::{Groth16, ProvingKey, VerifyingKey};
use ark_std::rand::Rng;
use rayon::prelude::*;
use testkit::{KnownBases, Reference, random, seeded};
use zkstreams::{CudaStreams, Result, Stream};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_ark::{ArkGroup, ark_points};

use crate::Case;
use crate::timing::Measurement;

fn points<P: ArkGroup<ScalarField: Reference>>(stream: &Stream, len: usize) -> Result<Vec<Affine<P>>> {
    Ok(ark_points(&KnownBases::<P>::new(stream, len).points.to_vec()?).to_vec())
}

/// The key is random points and the constraints do not hold, which changes neither side's work. The two proofs must
/// still be equal.
pub fn prove(case: &Case) -> Result<Measurement> {
    const INPUTS: usize = 2;
    let streams = CudaStreams::on([0])?;
    let len = case.len() - 16;
    let first = points::<g1::Config>(&streams[0], 4 * case.len())?;
    let second = points::<g2::Config>(&streams[0], case.len())?;
    let part = |index: usize, len: usize| first[index * case.len()..][..len].to_vec();
    let key = ProvingKey::<Bn254> {
        vk: VerifyingKey {
            alpha_g1: first[len],
            beta_g2: second[len],
            gamma_g2: second[len + 1],
            delta_g2: second[len + 2],
            gamma_abc_g1: part(0, INPUTS),
        },
        beta_g1: first[len + 1],
        delta_g1: first[len + 2],
        a_query: part(0, len),
        b_g1_query: part(1, len),
        b_g2_query: second[..len].to_vec(),
        h_query: part(2, case.len() - 1),
        l_query: part(3, len - INPUTS),
    };
    let matrices = [1, 2, 3].map(|seed| {
        let terms = seeded(seed, 3 * len, |rng| (Fr::sample(rng), rng.gen_range(0..len)));
        terms.par_chunks(3).map(<[_]>::to_vec).collect::<Vec<_>>()
    });
    let mut assignment = random::<Fr>(4, len);
    assignment[0] = Fr::of(1);
    let blinding = Blinding { r: random(5, 1)[0], s: random(6, 1)[0] };

    let prover = Prover::new(&streams, &key, Reduction::Arkworks)?;
    let theirs = || {
        Groth16::<Bn254>::create_proof_with_reduction_and_matrices(
            &key,
            blinding.r,
            blinding.s,
            &matrices,
            INPUTS,
            len,
            &assignment,
        )
        .expect("a proof")
    };
    assert_eq!(prover.prove(&matrices, &assignment, blinding)?, theirs(), "wrong result");
    Measurement::of(&streams[0], || prover.prove(&matrices, &assignment, blinding).map(drop))?.against(|| {
        std::hint::black_box(theirs());
        Ok(())
    })
}
