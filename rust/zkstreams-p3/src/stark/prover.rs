//! The steps of `p3_uni_stark::prove_with_preprocessed`, with its transcript.

use std::fmt;
use std::sync::OnceLock;

use p3_air::Air;
use p3_air::symbolic::{AirLayout, SymbolicAirBuilder};
use p3_commit::OpenedValues as RoundValues;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{PrimeCharacteristicRing, TwoAdicField};
use p3_matrix::Matrix;
use p3_uni_stark::{
    Commitments, OpenedValues, PreprocessedOpenedValues, PreprocessedVerifierKey, Proof, StarkProverTranscript,
    StarkShape, get_log_num_quotient_chunks_for_domain,
};
use zkstreams::expression::Expression;
use zkstreams::stark::{Commitment, Quotient};
use zkstreams::{Error, ErrorKind, Result, rehearse};

use super::challenger::Grinder;
use super::config::{Base, Cap, Config, Wide};
use super::constraints::compile_quotient;
use super::{ResidentPcs, Round, Trace};
use crate::{native_element, native_elements};

/// The parts of a proof, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Uploading, extending and hashing the trace.
    Trace,
    /// Evaluating the constraints, and committing to the quotient.
    Quotient,
    /// Evaluating the columns, FRI, grinding and the queries.
    Opening,
}

/// Proves traces of one AIR. It keeps the compiled constraints and the preprocessed columns from proof to proof, and
/// several threads may use it at once.
pub struct Prover<'a, SC: Config, A> {
    pcs: ResidentPcs<SC>,
    air: &'a A,
    layout: AirLayout,
    quotient: Expression<Wide<SC>>,
    preprocessed: Option<(PreprocessedVerifierKey<SC>, Commitment<Base<SC>>)>,
    /// By the trace's height, on which the degree of a periodic column depends. Finding one evaluates the AIR.
    log_chunks: Vec<OnceLock<usize>>,
}

impl<SC: Config, A> fmt::Debug for Prover<'_, SC, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover").field("pcs", &self.pcs).field("layout", &self.layout).finish_non_exhaustive()
    }
}

impl<'a, SC: Config, A> Prover<'a, SC, A>
where
    A: Air<SymbolicAirBuilder<SC::Val>> + Air<SymbolicAirBuilder<SC::Val, SC::Extension>>,
{
    /// Compiles the AIR's constraints, and commits to its preprocessed columns.
    ///
    /// # Errors
    /// `Unsupported` for an AIR that the stock prover refuses too: one with boundary I/O or a permutation argument.
    /// `LengthMismatch` if it lacks the periodic or preprocessed columns that it declares.
    pub fn new(pcs: ResidentPcs<SC>, air: &'a A) -> Result<Self> {
        if !air.public_boundary_io().is_empty() {
            return Err(Error::new(ErrorKind::Unsupported, "the AIR has boundary I/O, which a uni-STARK lacks"));
        }
        let mut layout = AirLayout::from_air::<SC::Val>(air);
        let periodic = air.periodic_columns().len();
        check_length("the number of periodic columns", periodic, "the AIR's", layout.num_periodic_columns)?;
        let columns = air.preprocessed_trace().filter(|columns| columns.width > 0);
        let width = columns.as_ref().map_or(0, |columns| columns.width);
        if columns.is_none() {
            check_length("the preprocessed trace's width", width, "the AIR's", layout.preprocessed_width)?;
        }
        // As for the stock prover, what counts is the width that is committed.
        layout.preprocessed_width = width;
        let preprocessed = columns.map(|columns| {
            let domain = trace_domain::<SC>(columns.height())?;
            let (commitment, resident) = pcs.commit([(domain, &columns)])?;
            Ok::<_, Error>((PreprocessedVerifierKey { width, degree_bits: domain.log_size(), commitment }, resident))
        });
        Ok(Self {
            preprocessed: preprocessed.transpose()?,
            quotient: compile_quotient::<SC, A>(air, layout)?,
            log_chunks: vec![OnceLock::new(); SC::Val::TWO_ADICITY + 1],
            pcs,
            air,
            layout,
        })
    }

    /// What `verify_with_preprocessed` needs, if the AIR has preprocessed columns.
    pub fn preprocessed_key(&self) -> Option<&PreprocessedVerifierKey<SC>> {
        self.preprocessed.as_ref().map(|(key, _)| key)
    }

    /// The proof that the stock prover gives when it grinds on one thread. Nothing checks that the constraints hold.
    ///
    /// # Errors
    /// `LengthMismatch` unless the trace and the public values fit the AIR, and the height is a power of two.
    /// `OutOfMemory`, with the bytes that the proof needs, if it does not fit the devices.
    pub fn prove(&self, trace: &(impl Trace<SC::Val> + ?Sized), public_values: &[SC::Val]) -> Result<Proof<SC>> {
        self.prove_with_progress(trace, public_values, |_| ())
    }

    /// As [`prove`](Self::prove), and calls `finished` once the devices have finished each phase.
    ///
    /// # Errors
    /// Those of [`prove`](Self::prove).
    pub fn prove_with_progress(
        &self,
        trace: &(impl Trace<SC::Val> + ?Sized),
        public_values: &[SC::Val],
        mut finished: impl FnMut(Phase),
    ) -> Result<Proof<SC>> {
        self.prove_on(&self.pcs, trace, public_values, &mut finished).map_err(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return error;
            }
            let Ok(needs) = self.memory_needed(trace, public_values) else { return error };
            let bytes = needs.into_iter().max().unwrap_or(0);
            Error::new(ErrorKind::OutOfMemory, format!("the proof needs {bytes} bytes on a device: {error}"))
        })
    }

    /// For each stream, the bytes that a proof of this trace takes on its device when memory is plentiful.
    ///
    /// # Errors
    /// Those of [`prove`](Self::prove), but for a lack of memory.
    pub fn memory_needed(
        &self,
        trace: &(impl Trace<SC::Val> + ?Sized),
        public_values: &[SC::Val],
    ) -> Result<Vec<usize>> {
        rehearse(self.pcs.streams(), |streams| self.prove_on(&self.pcs.on(streams)?, trace, public_values, &mut |_| ()))
    }

    fn prove_on(
        &self,
        pcs: &ResidentPcs<SC>,
        trace: &(impl Trace<SC::Val> + ?Sized),
        public_values: &[SC::Val],
        finished: &mut dyn FnMut(Phase),
    ) -> Result<Proof<SC>> {
        let values = trace.values()?;
        check_length("the trace's width", values.width(), "the AIR's", self.layout.main_width)?;
        check_length("the number of public values", public_values.len(), "the AIR's", self.layout.num_public_values)?;
        if let Some(key) = self.preprocessed_key() {
            check_length(
                "the trace's height",
                values.rows(),
                "that of the preprocessed columns",
                1 << key.degree_bits,
            )?;
        }
        let domain = trace_domain::<SC>(values.rows())?;
        let periodic = self.air.periodic_columns();
        if let Some(period) = periodic.iter().find(|period| period.is_empty() || domain.size() % period.len() != 0) {
            let message = format!("a period of {} does not divide the trace's {} rows", period.len(), domain.size());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let committed = pcs.commit([(domain, trace)])?;
        finished(Phase::Trace);

        let (log_rows, chunks) = (domain.log_size(), 1 << self.log_chunks(domain));
        let (preprocessed, ood_bits) = (self.layout.preprocessed_width, pcs.config.ood_proof_of_work_bits());
        let shape = StarkShape::new::<SC::Val, A>(self.air, preprocessed, log_rows, log_rows, chunks, false, ood_bits);
        Grinder::run(pcs, &mut pcs.config.initialise_challenger(), |grinder| {
            let mut transcript = StarkProverTranscript::new(grinder, shape);
            let proof = self.prove_committed(pcs, domain, committed, public_values, &mut transcript, finished);
            if proof.is_ok() {
                transcript.finish()
            } else {
                transcript.abort()
            }
            proof
        })
    }

    fn prove_committed(
        &self,
        pcs: &ResidentPcs<SC>,
        domain: TwoAdicMultiplicativeCoset<SC::Val>,
        (trace_cap, trace): (Cap<SC>, Commitment<Base<SC>>),
        public_values: &[SC::Val],
        transcript: &mut StarkProverTranscript<'_, Grinder<'_, SC>, SC::Val, SC::Extension>,
        finished: &mut dyn FnMut(Phase),
    ) -> Result<Proof<SC>> {
        let preprocessed = self.preprocessed.as_ref().map(|(_, commitment)| commitment);
        let preprocessed_cap = self.preprocessed_key().map(|key| key.commitment.clone());
        let alpha = transcript.constraint_phase(trace_cap.clone(), preprocessed_cap, public_values);
        let periodic = self.air.periodic_columns();
        let request = Quotient {
            expression: &self.quotient,
            traces: &[&trace].into_iter().chain(preprocessed).collect::<Vec<_>>(),
            periodic: &periodic.iter().map(|period| native_elements(period)).collect::<Vec<_>>(),
            public_values: native_elements(public_values),
            challenges: &[native_element(alpha)],
            log_chunks: self.log_chunks(domain) as u32,
        };
        let quotient = Commitment::of_quotient(pcs.streams(), pcs.scheme(), &request)?;
        let quotient_cap = pcs.cap(&quotient)?;
        finished(Phase::Quotient);

        let (zeta, ood_witness) = transcript.ood_phase(quotient_cap.clone(), None);
        let points = |next_row_columns: Vec<usize>| {
            let next = (!next_row_columns.is_empty()).then(|| zeta * domain.subgroup_generator());
            vec![[zeta].into_iter().chain(next).collect()]
        };
        let mut rounds: Vec<Round<'_, SC>> = vec![
            (&trace, points(self.air.main_next_row_columns())),
            (&quotient, vec![vec![zeta]; quotient.extensions().len()]),
        ];
        rounds.extend(preprocessed.map(|columns| (columns, points(self.air.preprocessed_next_row_columns()))));
        let values = pcs.evaluate(&rounds)?;
        let opening_proof = transcript.delegate(|grinder| pcs.prove_values(&rounds, &values, grinder))?;
        finished(Phase::Opening);

        Ok(Proof {
            commitments: Commitments { trace: trace_cap, quotient_chunks: quotient_cap, random: None },
            opened_values: by_role(&values),
            opening_proof,
            degree_bits: domain.log_size(),
            ood_pow_witness: ood_witness.unwrap_or(SC::Val::ZERO),
        })
    }

    fn log_chunks(&self, domain: TwoAdicMultiplicativeCoset<SC::Val>) -> usize {
        let find = || get_log_num_quotient_chunks_for_domain::<SC::Val, A>(self.air, self.layout, domain, 0);
        *self.log_chunks[domain.log_size()].get_or_init(find)
    }
}

fn check_length(name: &str, length: usize, whose: &str, expected: usize) -> Result<()> {
    if length == expected {
        return Ok(());
    }
    Err(Error::new(ErrorKind::LengthMismatch, format!("{name} is {length}, but {whose} is {expected}")))
}

fn trace_domain<SC: Config>(rows: usize) -> Result<TwoAdicMultiplicativeCoset<SC::Val>> {
    let domain = rows.is_power_of_two().then(|| TwoAdicMultiplicativeCoset::new(SC::Val::ONE, rows.ilog2() as usize));
    domain.flatten().ok_or_else(|| {
        let message = format!("a trace has {rows} rows, but needs a power of two up to 2^{}", SC::Val::TWO_ADICITY);
        Error::new(ErrorKind::LengthMismatch, message)
    })
}

/// The rounds are the trace, the quotient and perhaps the preprocessed columns.
fn by_role<EF: Clone>(rounds: &RoundValues<EF>) -> OpenedValues<EF> {
    let (trace, preprocessed) = (&rounds[0][0], rounds.get(2).map(|round| &round[0]));
    OpenedValues {
        trace_local: trace[0].clone(),
        trace_next: trace.get(1).cloned(),
        preprocessed: preprocessed
            .map(|at| PreprocessedOpenedValues { local: at[0].clone(), next: at.get(1).cloned() }),
        quotient_chunks: rounds[1].iter().map(|chunk| chunk[0].clone()).collect(),
        random: None,
    }
}
