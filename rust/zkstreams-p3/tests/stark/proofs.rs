//! Whole proofs equal the stock prover's, byte for byte, and the stock verifier accepts them.

use p3_baby_bear::{BabyBear, GenericPoseidon2LinearLayersBabyBear};
use p3_field::PrimeCharacteristicRing;
use p3_keccak_air::KeccakAir;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_poseidon2::{ExternalLayerConstants, Poseidon2};
use p3_poseidon2_air::{Poseidon2Air, RoundConstants};
use p3_uni_stark::{prove_with_preprocessed, setup_preprocessed, verify_with_preprocessed};
use testkit::{on_every_backend, random, streams};
use zkstreams::{Backend, DeviceVec, Major, Split};
use zkstreams_p3::{Phase, Poseidon2Constants, Prover, ResidentPcs, native_elements};

use crate::airs::{Fibonacci, Powers};
use crate::configs::{PLAIN, Settings, VARIED, babybear, goldilocks, koalabear, on_one_thread, resident};

on_every_backend!(
    fibonacci_in_every_field,
    preprocessed_and_periodic_columns_of_any_degree,
    keccak,
    poseidon2_with_the_callers_constants,
    a_trace_in_any_layout
);

/// A macro, since the stock prover's bounds would fill a page. It compares with what each `$pcs` gives.
macro_rules! check {
    ($config:expr, $air:expr, $trace:expr, $public:expr, $all_pcs:expr) => {{
        let (config, air, trace, public) = ($config, $air, $trace, $public);
        let preprocessed = setup_preprocessed(config, air, trace.height().ilog2() as usize).unwrap();
        let data = preprocessed.as_ref().map(|(data, _)| data);
        let expected = on_one_thread(|| prove_with_preprocessed(config, air, trace.clone(), public, data).unwrap());
        for pcs in $all_pcs {
            let what = format!("{} rows on {} streams", trace.height(), pcs.streams().len());
            let prover = Prover::new(pcs, air).unwrap();
            let proof = prover.prove(trace, public).unwrap();
            assert!(postcard::to_allocvec(&proof).unwrap() == postcard::to_allocvec(&expected).unwrap(), "{what}");
            verify_with_preprocessed(config, air, &proof, public, prover.preprocessed_key()).expect(&what);
        }
    }};
}

macro_rules! in_every_field {
    ($module:ident => $body:block) => {{
        {
            use babybear as $module;
            $body
        }
        {
            use koalabear as $module;
            $body
        }
        {
            use goldilocks as $module;
            $body
        }
    }};
}

fn smallest_log_rows(settings: Settings) -> usize {
    if settings.log_final_poly_len > 0 { settings.log_final_poly_len + 1 } else { 0 }
}

fn fibonacci_in_every_field(backend: Backend) {
    in_every_field!(field => {
        for settings in VARIED {
            let setup = field::setup(settings);
            for log_rows in [0, 1, 2, 7].map(|more| smallest_log_rows(settings) + more) {
                let (trace, public) = Fibonacci::trace::<field::Val>(1 << log_rows);
                check!(&setup.0, &Fibonacci, &trace, &public, [1, 3, 8].map(|count| resident(&setup, backend, count)));
            }
        }
    });
}

fn preprocessed_and_periodic_columns_of_any_degree(backend: Backend) {
    in_every_field!(field => {
        // The quotient's domain is smaller than the extension, as large, and larger.
        for (settings, degree, rows) in [(VARIED[2], 1, 8), (VARIED[1], 4, 64), (PLAIN, 7, 32), (PLAIN, 2, 1), (PLAIN, 3, 2)] {
            let (setup, air) = (field::setup(settings), Powers { rows, degree });
            check!(&setup.0, &air, &air.trace::<field::Val>(), &[], [1, 3, 8].map(|count| resident(&setup, backend, count)));
        }
    });
}

fn keccak(backend: Backend) {
    let (setup, air) = (koalabear::setup(Settings { pow_bits: 9, ..PLAIN }), KeccakAir {});
    for hashes in if backend == Backend::Cuda { [1, 80] } else { [1, 2] } {
        let trace = air.generate_random_trace_rows::<KoalaBear>(hashes, 0);
        check!(&setup.0, &air, &trace, &[], [1, 3, 8].map(|count| resident(&setup, backend, count)));
    }
}

fn poseidon2_with_the_callers_constants(backend: Backend) {
    let values = random::<BabyBear>(1, 256);
    let (rounds, internal) = (values.as_chunks::<16>().0, &values[200..]);
    let nodes =
        Poseidon2::new(ExternalLayerConstants::new(rounds[..3].into(), rounds[3..6].into()), internal[..9].into());
    let constants = [Poseidon2Constants::new(&rounds[..3], &internal[..9], &rounds[3..6])];
    let (config, fri) = babybear::setup_with(VARIED[1], p3_baby_bear::default_babybear_poseidon2_24(), nodes);
    let pcs = |count| ResidentPcs::with_constants(&streams(backend, count), &config, &fri, &constants).unwrap();

    let [initial, terminal] = [6, 10].map(|first| std::array::from_fn(|round| rounds[first + round]));
    let air = Poseidon2Air::<BabyBear, GenericPoseidon2LinearLayersBabyBear, 16, 7, 1, 4, 13>::new(
        RoundConstants::new(initial, std::array::from_fn(|round| internal[round]), terminal),
    );
    for rows in [1, 32] {
        let spread = |count| pcs(count).with_spread(zkstreams::stark::Spread::OverAll);
        check!(&config, &air, &air.generate_random_trace_rows(rows, 0), &[], [pcs(3), spread(1), spread(3), spread(8)]);
    }
}

fn a_trace_in_any_layout(backend: Backend) {
    let setup = koalabear::setup(PLAIN);
    let (trace, public) = Fibonacci::trace::<KoalaBear>(64);
    for count in [1, 2, 3] {
        let set = streams(backend, count);
        let prover = Prover::new(resident(&setup, backend, count), &Fibonacci).unwrap();
        let bytes = |proof: zkstreams::Result<_>| postcard::to_allocvec(&proof.unwrap()).unwrap();
        let mut phases = vec![];
        let expected = bytes(prover.prove_with_progress(&trace, &public, |phase| phases.push(phase)));
        assert_eq!(phases, [Phase::Trace, Phase::Quotient, Phase::Opening]);
        let scattered = set.scatter_matrix(native_elements(&trace.values), 2, Major::Row, Split::ByRows).unwrap();
        for major in [Major::Row, Major::Column] {
            for split in [Split::ByRows, Split::ByColumns] {
                let matrix = scattered.reshard(major, split).unwrap();
                assert!(bytes(prover.prove(&matrix, &public)) == expected, "{major:?} {split:?} on {count}");
            }
        }
        let columns = trace.transpose();
        let upload = |column| DeviceVec::from_slice(&set[count - 1], native_elements(column)).unwrap();
        assert!(bytes(prover.prove(&columns.row_slices().map(upload).collect::<Vec<_>>(), &public)) == expected);

        let wrong = [public[0], public[1], public[2] + KoalaBear::ONE];
        let proof = prover.prove(&trace, &wrong).unwrap();
        assert!(verify_with_preprocessed(&setup.0, &Fibonacci, &proof, &wrong, None).is_err());
    }
}
