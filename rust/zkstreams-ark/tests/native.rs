//! The ways into `zkstreams::groth16` that the adapter does not take, against ark-groth16.

mod circuit;

use std::panic::{self, AssertUnwindSafe};

use ark_bn254::{Bn254, Fr};
use ark_ff::PrimeField;
use ark_groth16::Groth16;
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use circuit::{Chain, synthesized};
use rayon::prelude::*;
use testkit::{on_every_backend, streams};
use zkstreams::bn254::{self, G1, G2};
use zkstreams::groth16::{Blinding, KeyOptions, Matrices, Proof, ProvingKey, Reduction, Roots, Setup, Solved, Trust};
use zkstreams::{Backend, BasesOptions, CudaStreams, DeviceVec, ErrorKind, Placement, Result};
use zkstreams_ark::{
    groth16 as adapter, native_element, native_elements, native_integers, native_point, native_points,
};

on_every_backend!(solved_vectors_and_every_kind_of_assignment, a_solvers_panic_reaches_the_caller);

struct Fixture {
    key: ark_groth16::ProvingKey<Bn254>,
    assignment: Vec<Fr>,
    solved: [Vec<Fr>; 3],
    expected: Proof<G1, G2>,
}

impl Fixture {
    fn new(circuit: Chain) -> Self {
        let key = Groth16::<Bn254>::generate_random_parameters_with_reduction(circuit, &mut StdRng::seed_from_u64(2))
            .unwrap();
        let proof = Groth16::<Bn254>::create_proof_with_reduction(circuit, &key, Fr::from(3), Fr::from(4)).unwrap();
        let (matrices, assignment) = synthesized::<Fr>(circuit);
        let value = |terms: &Vec<(Fr, usize)>| terms.iter().map(|&(factor, index)| factor * assignment[index]).sum();
        let solved = [0, 1, 2].map(|index| {
            let inputs = assignment[..2].iter().map(|&input| if index == 0 { input } else { Fr::from(0) });
            matrices[index].iter().map(value).chain(inputs).collect()
        });
        let expected = Proof { a: native_point(proof.a), b: native_point(proof.b), c: native_point(proof.c) };
        Self { key, assignment, solved, expected }
    }

    fn load(&self, set: &CudaStreams, table_bytes: usize) -> Result<ProvingKey<G1, G2>> {
        let key = &self.key;
        let setup = Setup {
            reduction: Reduction::Coefficients,
            roots: Roots::OfGenerator,
            alpha: native_point(key.vk.alpha_g1),
            beta_in_g1: native_point(key.beta_g1),
            beta_in_g2: native_point(key.vk.beta_g2),
            delta_in_g1: native_point(key.delta_g1),
            delta_in_g2: native_point(key.vk.delta_g2),
            a: native_points(&key.a_query).into(),
            b_in_g1: native_points(&key.b_g1_query).into(),
            b_in_g2: native_points(&key.b_g2_query).into(),
            witness: native_points(&key.l_query).into(),
            quotient: native_points(&key.h_query).into(),
            matrices: Matrices::none(),
        };
        let bases = BasesOptions::default().with_placement(Placement::Sharded).with_table_bytes(table_bytes);
        ProvingKey::load(set, &setup, KeyOptions::default().with_bases(bases).with_trust(Trust::Trusted))
    }

    fn vectors(&self) -> Solved<'_, bn254::Fr> {
        Solved::Vectors(self.solved.each_ref().map(|vector| native_elements(vector)))
    }
}

fn blinding() -> Blinding<bn254::Fr> {
    Blinding { r: native_element(Fr::from(3)), s: native_element(Fr::from(4)) }
}

fn solved_vectors_and_every_kind_of_assignment(backend: Backend) {
    let fixture = Fixture::new(Chain(50));
    let elements = native_elements(&fixture.assignment);
    let plain: Vec<_> = fixture.assignment.iter().map(|value| value.into_bigint()).collect();
    for count in [1, 3, 8] {
        let set = streams(backend, count);
        let key = fixture.load(&set, if count == 3 { 1 << 16 } else { 0 }).unwrap();
        let proofs = [
            key.prove(elements, fixture.vectors(), blinding()),
            key.prove(native_integers(&plain), fixture.vectors(), blinding()),
            key.prove(&DeviceVec::from_slice(&set[count - 1], elements).unwrap(), fixture.vectors(), blinding()),
            key.prove(&set.scatter(native_integers(&plain)).unwrap(), fixture.vectors(), blinding()),
        ];
        assert_eq!(proofs.map(Result::unwrap), [fixture.expected; 4]);
        assert_eq!(key.prove(elements, Solved::ByKey, blinding()).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
}

fn a_solvers_panic_reaches_the_caller(backend: Backend) {
    let fixture = Fixture::new(Chain(5));
    let (key, elements) = (fixture.load(&streams(backend, 2), 0).unwrap(), native_elements(&fixture.assignment));
    let prove = || key.prove(elements, Solved::Meanwhile(7, &mut |_| panic::resume_unwind(Box::new(5))), blinding());
    assert_eq!(panic::catch_unwind(AssertUnwindSafe(prove)).unwrap_err().downcast_ref(), Some(&5));
    assert_eq!(key.prove(elements, fixture.vectors(), blinding()).unwrap(), fixture.expected);
}

/// On devices that no other test uses, since a limit holds for the process.
#[test]
fn short_of_memory_lists_stream_and_proofs_take_turns() {
    const CIRCUIT: Chain = Chain(8190);
    const POINT_BYTES: usize = 8192 * (4 * 64 + 128);
    let fixture = Fixture::new(CIRCUIT);
    // The least scratch of an MSM on the CPU backend grows with the threads.
    zkstreams::cap_host_threads(2).unwrap();
    for (ordinals, limit) in [(20..21, 3072 << 10), (21..24, 2304 << 10)] {
        let set = CudaStreams::new(Backend::Cpu, ordinals).unwrap();
        set.iter().for_each(|stream| stream.set_memory_limit(Some(limit)).unwrap());
        assert_eq!(fixture.load(&set, 1 << 20).unwrap_err().kind(), ErrorKind::OutOfMemory);
        let key = fixture.load(&set, 0).unwrap();
        assert!(set.iter().map(|stream| stream.memory_usage().unwrap().used).sum::<usize>() < POINT_BYTES / 3 * 2);
        let proof = key.prove(native_elements(&fixture.assignment), fixture.vectors(), blinding());
        assert_eq!(proof.unwrap(), fixture.expected);
    }

    let set = CudaStreams::new(Backend::Cpu, [20]).unwrap();
    let prover = adapter::Prover::new(&set, &fixture.key, adapter::Reduction::Arkworks).unwrap();
    let matrices = synthesized(CIRCUIT).0;
    (0..3).into_par_iter().for_each(|_| {
        let proof = prover.prove(&matrices, &fixture.assignment, adapter::Blinding { r: Fr::from(3), s: Fr::from(4) });
        assert_eq!(native_point(proof.unwrap().c), fixture.expected.c);
    });
}
