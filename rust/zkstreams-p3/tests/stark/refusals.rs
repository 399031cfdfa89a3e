//! What cannot be proved is an error that says why.

use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_koala_bear::{KoalaBear, default_koalabear_poseidon2_16, default_koalabear_poseidon2_24};
use p3_matrix::dense::RowMajorMatrix;
use p3_poseidon2::{ExternalLayerConstants, Poseidon2};
use testkit::streams;
use zkstreams::fri::{fold, reduce_openings};
use zkstreams::{Backend, CudaStreams, DeviceVec, ErrorKind, KoalaBearExt4, Ntt, Result};
use zkstreams_p3::{Prover, ResidentPcs};

use crate::airs::{Fibonacci, Powers};
use crate::configs::{PLAIN, Settings, VARIED, koalabear, resident};

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.err().expect("an error");
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

#[test]
fn other_permutations_and_parameters() {
    let set = streams(Backend::Cpu, 1);
    fn ones<const WIDTH: usize>() -> ExternalLayerConstants<KoalaBear, WIDTH> {
        ExternalLayerConstants::new(vec![[KoalaBear::ONE; WIDTH]; 4], vec![[KoalaBear::ONE; WIDTH]; 4])
    }
    let (config, fri) = koalabear::setup_with(
        PLAIN,
        Poseidon2::new(ones(), vec![KoalaBear::ONE; 20]),
        default_koalabear_poseidon2_24(),
    );
    assert_refused(ResidentPcs::new(&set, &config, &fri), ErrorKind::Unsupported, "config's challenger");
    let (config, fri) = koalabear::setup_with(
        PLAIN,
        default_koalabear_poseidon2_16(),
        Poseidon2::new(ones(), vec![KoalaBear::ONE; 20]),
    );
    assert_refused(ResidentPcs::new(&set, &config, &fri), ErrorKind::Unsupported, "config's Merkle trees");

    let (config, fri) = koalabear::setup(PLAIN);
    for other in [
        FriParameters { num_queries: 8, ..fri.clone() },
        FriParameters { max_log_arity: 5, ..fri.clone() },
        FriParameters { batch_proof_of_work_bits: 1, ..fri.clone() },
    ] {
        assert_refused(ResidentPcs::new(&set, &config, &other), ErrorKind::InvalidArgument, "`fri` is not");
    }
    let wide = FriParameters { max_log_arity: 17, ..fri.clone() };
    assert_refused(ResidentPcs::new(&set, &config, &wide), ErrorKind::Unsupported, "at most 16");
    let hopeless = FriParameters { query_proof_of_work_bits: 31, ..fri.clone() };
    assert_refused(ResidentPcs::new(&set, &config, &hopeless), ErrorKind::InvalidArgument, "31 bits");
    let with_cap = |height| koalabear::setup(Settings { max_log_arity: 3, cap_heights: [0, height], ..PLAIN });
    assert_refused(ResidentPcs::new(&set, &with_cap(2).0, &with_cap(1).1), ErrorKind::InvalidArgument, "`fri` is not");
    let none = FriParameters { num_queries: 0, ..fri };
    assert_refused(ResidentPcs::new(&set, &config, &none), ErrorKind::InvalidArgument, "at least 1");
}

#[test]
fn traces_that_do_not_fit_the_air() {
    let setup = koalabear::setup(VARIED[2]);
    let prover = Prover::new(resident(&setup, Backend::Cpu, 2), &Fibonacci).unwrap();
    let zeros = |rows, width| RowMajorMatrix::new(vec![KoalaBear::ZERO; rows * width], width);
    let public = [KoalaBear::ZERO; 3];
    assert_refused(prover.prove(&zeros(8, 3), &public), ErrorKind::LengthMismatch, "width is 3, but the AIR's is 2");
    assert_refused(prover.prove(&zeros(8, 2), &public[1..]), ErrorKind::LengthMismatch, "public values is 2");
    assert_refused(prover.prove(&zeros(12, 2), &public), ErrorKind::LengthMismatch, "12 rows");
    assert_refused(prover.prove(&zeros(0, 2), &public), ErrorKind::LengthMismatch, "0 rows");
    assert_refused(prover.prove(&zeros(4, 2), &public), ErrorKind::InvalidArgument, "final polynomial of 4");
    p3_uni_stark::verify(&setup.0, &Fibonacci, &prover.prove(&zeros(8, 2), &public).unwrap(), &public).unwrap();

    let air = Powers { rows: 16, degree: 2 };
    let prover = Prover::new(resident(&setup, Backend::Cpu, 1), &air).unwrap();
    assert_refused(prover.prove(&zeros(8, 2), &[]), ErrorKind::LengthMismatch, "preprocessed columns is 16");
}

#[test]
fn steps_of_fri_on_a_domain_in_natural_order() {
    let set = streams(Backend::Cpu, 1);
    let zeros = |length| DeviceVec::<KoalaBearExt4>::zeroed(&set[0], length).unwrap();
    let (natural, challenge) = (Ntt::new(3).unwrap(), [KoalaBearExt4::default()]);
    assert_refused(fold(&mut zeros(4), &zeros(8), &natural, &challenge), ErrorKind::Unsupported, "bit-reversed");
    assert_refused(reduce_openings(&mut zeros(8), &natural, &[], &challenge), ErrorKind::Unsupported, "bit-reversed");
}

/// On a device that no other test uses, since a limit holds for the process. The limits stop the proof in each phase.
#[test]
fn a_proof_that_does_not_fit_says_what_it_needs() {
    let (set, (config, fri)) = (CudaStreams::new(Backend::Cpu, [20]).unwrap(), koalabear::setup(PLAIN));
    let air = Powers { rows: 1 << 10, degree: 2 };
    let prover = Prover::new(ResidentPcs::new(&set, &config, &fri).unwrap(), &air).unwrap();
    let trace = air.trace::<KoalaBear>();
    set[0].trim_memory().unwrap();
    let (held, needed) = (set[0].memory_usage().unwrap().used, prover.memory_needed(&trace, &[]).unwrap()[0]);
    for eighths in 0..8 {
        set[0].set_memory_limit(Some(held + needed / 8 * eighths)).unwrap();
        assert_refused(prover.prove(&trace, &[]), ErrorKind::OutOfMemory, "the proof needs");
        set[0].trim_memory().unwrap();
    }
    set[0].set_memory_limit(Some(held + needed)).unwrap();
    let proof = prover.prove(&trace, &[]).unwrap();
    p3_uni_stark::verify_with_preprocessed(&config, &air, &proof, &[], prover.preprocessed_key()).unwrap();
}
