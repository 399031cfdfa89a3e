//! KZG commitments to a batch of polynomials, given by their evaluations, on every GPU or else on the CPU backend.

use std::error::Error;
use std::time::Instant;

use ark_bls12_381::{Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, VariableBaseMSM};
use ark_ff::UniformRand;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_std::rand::SeedableRng;
use zkstreams::{
    Affine, Backend, Bases, BasesOptions, CudaStreams, Direction, Distribution, Ntt, Placement, fixed_base,
};
use zkstreams_ark::{ark_points, native_elements};

const POLYNOMIALS: usize = 8;

fn timed<T>(label: &str, streams: &CudaStreams, step: impl FnOnce() -> zkstreams::Result<T>) -> zkstreams::Result<T> {
    let start = Instant::now();
    let value = step()?;
    streams.synchronize()?;
    println!("  {label:<28}{:>10.2} ms", start.elapsed().as_secs_f64() * 1e3);
    Ok(value)
}

fn main() -> Result<(), Box<dyn Error>> {
    let on_gpu = zkstreams::gpu_count()? > 0;
    let streams = if on_gpu { CudaStreams::all()? } else { CudaStreams::cpu(2)? };
    let log_size = if streams[0].backend() == Backend::Cuda { 18 } else { 13 };
    let size = 1 << log_size;
    println!("Devices: {streams}");
    println!("Committing to {POLYNOMIALS} polynomials of 2^{log_size} coefficients on BLS12-381");

    let mut rng = ark_std::rand::rngs::StdRng::seed_from_u64(1);
    let secret = Fr::rand(&mut rng);
    let powers: Vec<Fr> = std::iter::successors(Some(Fr::from(1)), |power| Some(*power * secret)).take(size).collect();
    let evaluations: Vec<Fr> = (0..POLYNOMIALS * size).map(|_| Fr::rand(&mut rng)).collect();

    let setup = timed("setup", &streams, || {
        fixed_base(&streams[0], &Affine::<zkstreams::bls12_381::G1>::generator(), native_elements(&powers))
    })?;
    let sharded = BasesOptions::default().with_placement(Placement::Sharded);
    let bases = timed("shard the bases", &streams, || Bases::upload_with(&streams, &setup, sharded))?;
    let mut batch = timed("scatter", &streams, || {
        streams.scatter_items(native_elements(&evaluations), size, Distribution::Consecutive)
    })?;
    timed("inverse NTT", &streams, || Ntt::new(log_size)?.transform_columns(Direction::Inverse, &mut batch))?;
    let commitments = timed("MSM", &streams, || bases.msm_batch(&streams, &batch, POLYNOMIALS))?;
    let coefficients = timed("gather", &streams, || batch.to_vec())?;

    let setup = setup.to_vec()?;
    let domain = Radix2EvaluationDomain::<Fr>::new(size).ok_or("no such domain")?;
    let (expected_coefficients, expected): (Vec<Vec<Fr>>, Vec<G1Affine>) =
        timed("the same with arkworks", &streams, || {
            let commit = |poly: Vec<Fr>| {
                let commitment = G1Projective::msm_unchecked(ark_points(&setup), &poly).into_affine();
                (poly, commitment)
            };
            Ok(evaluations.chunks(size).map(|column| commit(domain.ifft(column))).unzip())
        })?;
    if coefficients != native_elements(&expected_coefficients.concat())
        || ark_points::<ark_bls12_381::g1::Config>(&commitments) != expected
    {
        return Err("the results differ from arkworks'".into());
    }
    println!("All coefficients and commitments equal arkworks'.");
    Ok(())
}
