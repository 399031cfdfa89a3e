//! Proofs on a library whose CPU backend is the strict driver of `tests/support`, which `make test` provides. A lost
//! device cannot be undone, so every such case gets a process.

mod circuit;

use std::env;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ark_bn254::Bn254;
use ark_groth16::{Groth16, Proof, ProvingKey};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use circuit::{Chain, synthesized};
use libloading::os::unix::Library;
use zkstreams::{BasesOptions, CudaStreams, DeviceVec, ErrorKind, Placement, Result};
use zkstreams_ark::groth16::{Blinding, Prover, Reduction};
use zkstreams_sys as sys;

const CIRCUIT: Chain = Chain(2);
const CALLS_VARIABLE: &str = "CALLS_BEFORE_THE_DEVICE_IS_LOST";

fn control<T: Copy>(name: &str) -> T {
    // SAFETY: the callers give the signatures of tests/faulty/strict_library.cpp.
    *unsafe { Library::this().get(format!("zks_strict_{name}").as_bytes()) }
        .expect("the strict library should be loaded")
}

struct Fixture {
    streams: CudaStreams,
    key: ProvingKey<Bn254>,
    expected: Proof<Bn254>,
    /// The process has one driver, which the tests take in turn.
    _turn: MutexGuard<'static, ()>,
}

impl Fixture {
    fn new() -> Self {
        static DRIVER: Mutex<()> = Mutex::new(());
        let turn = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
        let key = Groth16::<Bn254>::generate_random_parameters_with_reduction(CIRCUIT, &mut StdRng::seed_from_u64(2))
            .unwrap();
        let expected =
            Groth16::<Bn254>::create_random_proof_with_reduction(CIRCUIT, &key, &mut StdRng::seed_from_u64(1)).unwrap();
        Self { streams: CudaStreams::cpu(2).unwrap(), key, expected, _turn: turn }
    }

    fn prover(&self) -> Prover<Bn254> {
        let sharded = BasesOptions::default().with_placement(Placement::Sharded);
        Prover::new_with(&self.streams, &self.key, Reduction::Arkworks, sharded).unwrap()
    }

    fn prover_with_matrices(&self) -> Result<Prover<Bn254>> {
        let sharded = BasesOptions::default().with_placement(Placement::Sharded);
        Prover::with_matrices(&self.streams, &self.key, Reduction::Arkworks, &synthesized(CIRCUIT).0, sharded)
    }

    fn prove(&self, prover: &Prover<Bn254>) -> Result<()> {
        let proof = prover.prove_circuit(CIRCUIT, Blinding::random(&mut StdRng::seed_from_u64(1)))?;
        assert_eq!(proof, self.expected, "a wrong proof");
        Ok(())
    }

    /// Gives the outcome, or `None` if the proof makes fewer calls than that.
    fn prove_with_fault(&self, prover: &Prover<Bn254>, calls: usize, status: sys::zks_status) -> Option<Result<()>> {
        control::<extern "C" fn(usize, sys::zks_status)>("fail_after")(calls, status);
        let outcome = self.prove(prover);
        control::<extern "C" fn() -> bool>("disarm")().then_some(outcome)
    }

    fn blocks_held(&self) -> usize {
        self.streams.iter().for_each(|stream| stream.trim_memory().unwrap());
        control::<extern "C" fn() -> usize>("device_blocks")()
    }
}

#[test]
#[ignore = "needs the strict library"]
fn strict_a_recoverable_fault_leaves_the_prover_usable() {
    let fixture = Fixture::new();
    sweep_proofs(&fixture, &fixture.prover());
    sweep_proofs(&fixture, &fixture.prover_with_matrices().unwrap());
}

#[test]
#[ignore = "needs the strict library"]
fn strict_a_fault_while_loading_a_key_leaves_nothing() {
    let fixture = Fixture::new();
    let baseline = fixture.blocks_held();
    for status in [sys::ZKS_OUT_OF_MEMORY, sys::ZKS_DEVICE_FAILURE] {
        for calls in 0.. {
            control::<extern "C" fn(usize, sys::zks_status)>("fail_after")(calls, status);
            let loaded = fixture.prover_with_matrices();
            let was_reached = control::<extern "C" fn() -> bool>("disarm")();
            match loaded {
                // If a list found no room, it streams.
                Ok(prover) => fixture.prove(&prover).unwrap(),
                Err(error) => assert!(matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::DeviceFailure)),
            }
            assert_eq!(fixture.blocks_held(), baseline, "a fault after {calls} calls leaked");
            if !was_reached {
                assert!(calls > 20);
                break;
            }
        }
    }
    assert!(!control::<extern "C" fn() -> bool>("saw_misuse")());
}

fn sweep_proofs(fixture: &Fixture, prover: &Prover<Bn254>) {
    // The first proof uploads the lists of variables.
    fixture.prove(prover).unwrap();
    let baseline = fixture.blocks_held();
    for status in [sys::ZKS_OUT_OF_MEMORY, sys::ZKS_DEVICE_FAILURE] {
        let mut errors = 0;
        for calls in 0.. {
            let Some(outcome) = fixture.prove_with_fault(prover, calls, status) else { break };
            if let Err(error) = outcome {
                assert!(matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::DeviceFailure), "{error}");
                errors += 1;
            }
            fixture.prove(prover).unwrap();
            assert_eq!(fixture.blocks_held(), baseline, "a fault after {calls} calls leaked");
        }
        assert!(errors > 50, "only {errors} faults were reported");
    }
    assert!(!control::<extern "C" fn() -> bool>("saw_misuse")());
}

#[test]
#[ignore = "needs the strict library"]
fn strict_the_five_msms_of_a_proof_overlap() {
    let fixture = Fixture::new();
    let prover = Prover::new(&fixture.streams, &fixture.key, Reduction::Arkworks).unwrap();
    let first = control::<extern "C" fn() -> usize>("work_enqueued")();
    fixture.prove(&prover).unwrap();
    assert_eq!(control::<extern "C" fn(usize) -> usize>("concurrent_kernels")(first), 5);
}

#[test]
#[ignore = "needs the strict library"]
fn strict_after_a_lost_device_every_call_says_to_restart() {
    const FINISHED: &str = "the proof makes fewer calls";
    let Ok(calls) = env::var(CALLS_VARIABLE) else {
        for calls in 0.. {
            let mut child = Command::new(env::current_exe().unwrap());
            child.args(["--ignored", "--nocapture", "after_a_lost_device"]).env(CALLS_VARIABLE, calls.to_string());
            let output = child.output().unwrap();
            assert!(output.status.success(), "after {calls} calls: {}", String::from_utf8_lossy(&output.stderr));
            if String::from_utf8_lossy(&output.stdout).contains(FINISHED) {
                return assert!(calls > 50);
            }
        }
        unreachable!();
    };
    let fixture = Fixture::new();
    let (prover, vec) = (fixture.prover(), DeviceVec::from_slice(&fixture.streams[0], &[1u8]).unwrap());
    let Some(outcome) = fixture.prove_with_fault(&prover, calls.parse().unwrap(), sys::ZKS_MUST_RESTART) else {
        return println!("{FINISHED}");
    };
    // A fault while dropping the last scratch comes too late to spoil the proof.
    let later = [
        fixture.prove(&prover),
        vec.to_vec().map(drop),
        fixture.streams[0].memory_usage().map(drop),
        CudaStreams::cpu(1).map(drop),
    ];
    for error in outcome.err().into_iter().chain(later.map(Result::unwrap_err)) {
        assert_eq!(error.kind(), ErrorKind::MustRestart, "{error}");
    }
    assert!(fixture.prove(&prover).unwrap_err().to_string().contains("must restart"));
}
