//! The commit and open steps of a `TwoAdicFriPcs`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use p3_commit::OpenedValues;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_fri::{FriParameters, PcsProverTranscript, PcsShape};
use zkstreams::fri::{Claim, reduce_openings};
use zkstreams::hash::{Hash, Shape};
use zkstreams::polynomial::evaluate_from_coset;
use zkstreams::stark::{Commitment, Extension, Scheme, Spread};
use zkstreams::{CudaStreams, Error, ErrorKind, Matrix, Ntt, Order, Result, Sharded, StreamSet, merkle};

use super::challenger::Grinder;
use super::config::{Base, Cap, Config, Duplex, FriMmcs, OpeningProof, SpongeMmcs, Wide};
use super::{Poseidon2Constants, Poseidon2Field, Trace, fri, trial};
use crate::{native_element, native_elements, native_elements_mut, p3_elements};

/// One commitment, and for each of its matrices the points at which to open it.
pub type Round<'a, SC> = (&'a Commitment<Base<SC>>, Vec<Vec<<SC as Config>::Extension>>);

pub(super) struct Hashes<F> {
    sponge: Hash<F>,
    compression: Hash<F>,
    pub(super) challenger: Hash<F>,
}

/// A config's polynomial commitment scheme, with its data on a stream set. Its commitments and proofs equal the config's
/// own, and the config's `verify` takes them.
pub struct ResidentPcs<SC: Config> {
    streams: CudaStreams,
    spread: Spread,
    pub(super) config: SC,
    pub(super) fri: FriParameters<FriMmcs<SC>>,
    pub(super) hashes: Arc<Hashes<Base<SC>>>,
    cap_height: usize,
    pub(super) fri_cap_height: usize,
}

impl<SC: Config> fmt::Debug for ResidentPcs<SC> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentPcs").field("streams", &self.streams).finish_non_exhaustive()
    }
}

impl<SC: Config> ResidentPcs<SC> {
    /// For a config of Plonky3's default permutations. A config does not give its FRI parameters back, so `fri` must be
    /// the ones that it was made with.
    ///
    /// # Errors
    /// Those of [`with_constants`](Self::with_constants).
    pub fn new(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        config: &SC,
        fri: &FriParameters<FriMmcs<SC>>,
    ) -> Result<Self> {
        Self::with_constants(streams, config, fri, &[])
    }

    /// For permutations with other round constants, one set for each width, which all permutations of that width must
    /// share. A width without any has the default ones.
    ///
    /// # Errors
    /// `Unsupported` if the config's permutations are not Poseidon2 with those constants, and `InvalidArgument` if `fri`
    /// is not the config's. A small trial opening shows both.
    pub fn with_constants(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        config: &SC,
        fri: &FriParameters<FriMmcs<SC>>,
        constants: &[Poseidon2Constants<SC::Val>],
    ) -> Result<Self> {
        trial::check_ranges(config, fri)?;
        let defaults = SC::Val::default_constants();
        let hash = |shape: Shape| {
            // With no constants of that width, the library's error names the widths that it has.
            let found = constants.iter().chain(&defaults).find(|set| set.width == shape.width as usize);
            Hash::poseidon2(shape, found.unwrap_or(&defaults[0]).rounds())
        };
        let hashes = Hashes {
            sponge: hash(SC::Mmcs::SPONGE)?,
            compression: hash(SC::Mmcs::COMPRESSION)?,
            challenger: hash(SC::Duplex::SHAPE)?,
        };
        let (cap_height, fri_cap_height) = trial::cap_heights(config, fri)?;
        let pcs = Self {
            streams: streams.as_ref().try_clone()?,
            spread: Spread::default(),
            config: config.clone(),
            fri: fri.clone(),
            hashes: Arc::new(hashes),
            cap_height,
            fri_cap_height,
        };
        trial::check(&pcs, cap_height.max(fri_cap_height)).map(|()| pcs)
    }

    /// Says which streams get rows. By default, only those that pay.
    #[must_use]
    pub fn with_spread(self, spread: Spread) -> Self {
        Self { spread, ..self }
    }

    /// The set that it works on.
    pub fn streams(&self) -> &StreamSet {
        &self.streams
    }

    /// For commitments that are made with zkstreams' own calls, such as [`Commitment::of_quotient`].
    pub fn scheme(&self) -> Scheme<'_, Base<SC>> {
        Scheme { merkle: self.merkle(self.cap_height), log_blowup: self.fri.log_blowup as u32, spread: self.spread }
    }

    /// Commits to matrices of values on their domains, and waits for the cap.
    ///
    /// # Errors
    /// `LengthMismatch` unless each matrix has a row for each point, and those of [`Commitment::new`].
    pub fn commit<'a, T: Trace<SC::Val> + ?Sized + 'a>(
        &self,
        matrices: impl IntoIterator<Item = (TwoAdicMultiplicativeCoset<SC::Val>, &'a T)>,
    ) -> Result<(Cap<SC>, Commitment<Base<SC>>)> {
        let mut all = vec![];
        for (domain, matrix) in matrices {
            let values = matrix.values()?.with_shift(native_element(domain.shift()));
            if values.rows() != domain.size() {
                let (index, rows, points) = (all.len(), values.rows(), domain.size());
                let message = format!("matrix {index} has {rows} rows, but its domain has {points} points");
                return Err(Error::new(ErrorKind::LengthMismatch, message));
            }
            all.push(values);
        }
        let commitment = Commitment::new(&self.streams, self.scheme(), &all)?;
        Ok((self.cap(&commitment)?, commitment))
    }

    /// Waits for the cap of a commitment.
    ///
    /// # Errors
    /// Only those of a failed device.
    pub fn cap(&self, commitment: &Commitment<Base<SC>>) -> Result<Cap<SC>> {
        Ok(SC::Mmcs::cap(p3_elements(&commitment.tree().cap()?)))
    }

    /// Evaluates the matrices at their points, and proves those values. Each grinding gives its smallest witness.
    ///
    /// # Errors
    /// `LengthMismatch` unless each matrix has a list of points, and `InvalidArgument` for a matrix that is no longer
    /// than FRI's final polynomial. After an error the challenger is of no use.
    pub fn open(
        &self,
        rounds: &[Round<'_, SC>],
        challenger: &mut SC::Duplex,
    ) -> Result<(OpenedValues<SC::Extension>, OpeningProof<SC>)> {
        Grinder::run(self, challenger, |grinder| {
            let values = self.evaluate(rounds)?;
            let proof = self.prove_values(rounds, &values, grinder)?;
            Ok((values, proof))
        })
    }

    /// Evaluating and opening a commitment work on its own streams, which may be real ones, so a rehearsal leaves them out.
    /// They take less scratch than the reduced openings do.
    pub(super) fn is_rehearsed(&self) -> bool {
        self.streams[0].is_rehearsed()
    }

    /// The same scheme on other streams.
    pub(super) fn on(&self, streams: &StreamSet) -> Result<Self> {
        let (config, fri, hashes) = (self.config.clone(), self.fri.clone(), self.hashes.clone());
        Ok(Self { streams: streams.try_clone()?, config, fri, hashes, ..*self })
    }

    pub(super) fn merkle(&self, cap_height: usize) -> merkle::Scheme<'_, Base<SC>> {
        merkle::Scheme { sponge: &self.hashes.sponge, compression: &self.hashes.compression, cap_height }
    }

    /// Room for a layer of FRI, whose shards have whole leaves of any arity.
    pub(super) fn new_layer(&self, length: usize) -> Result<Sharded<Wide<SC>>> {
        const BYTES_PER_MEMBER: usize = 32 << 20;
        let paying = match self.spread {
            Spread::WhereItPays => length * size_of::<Wide<SC>>() / BYTES_PER_MEMBER,
            Spread::OverAll => length,
        };
        let members = &self.streams[..paying.clamp(1, self.streams.len())];
        let leaf = 1 << self.fri.max_log_arity.min(length.ilog2() as usize);
        Sharded::zeroed(members, length / leaf, leaf, zkstreams::Distribution::Consecutive)
    }

    pub(super) fn evaluate(&self, rounds: &[Round<'_, SC>]) -> Result<OpenedValues<SC::Extension>> {
        if rounds.is_empty() {
            return Err(Error::new(ErrorKind::InvalidArgument, "there is no commitment to open"));
        }
        let evaluate_round = |(commitment, points): &Round<'_, SC>| {
            let matrices = commitment.extensions();
            if matrices.len() != points.len() {
                let message =
                    format!("a commitment has {} matrices but {} lists of points", matrices.len(), points.len());
                return Err(Error::new(ErrorKind::LengthMismatch, message));
            }
            matrices.zip(points).map(|(matrix, points)| self.evaluate_matrix(matrix, points)).collect()
        };
        rounds.iter().map(evaluate_round).collect()
    }

    fn evaluate_matrix(
        &self,
        extension: Matrix<&Extension<Base<SC>>>,
        points: &[SC::Extension],
    ) -> Result<Vec<Vec<SC::Extension>>> {
        let rows = extension.rows() >> self.fri.log_blowup;
        if self.fri.log_final_poly_len > 0 && rows <= self.fri.final_poly_len() {
            let length = self.fri.final_poly_len();
            let message = format!("a matrix has {rows} rows, but needs more than FRI's final polynomial of {length}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let mut values = SC::Extension::zero_vec(points.len() * extension.width());
        if !self.is_rehearsed() {
            let (columns, domain) = (extension.first_rows(rows), Self::coset(rows)?);
            evaluate_from_coset(native_elements_mut(&mut values), &columns, &domain, native_elements(points))?;
        }
        Ok(values.chunks(extension.width()).map(<[_]>::to_vec).collect())
    }

    pub(super) fn prove_values(
        &self,
        rounds: &[Round<'_, SC>],
        values: &OpenedValues<SC::Extension>,
        grinder: &mut Grinder<'_, SC>,
    ) -> Result<OpeningProof<SC>> {
        let shape = PcsShape::from_opened_values(&self.fri, values);
        let mut transcript = PcsProverTranscript::<_, SC::Val, SC::Extension>::new(grinder, shape);
        transcript.claimed_openings(values);
        let (alpha, witness) = transcript.batch_phase();
        let proof = transcript.delegate(|grinder| {
            let reduced = self.reduce(rounds, values, alpha)?;
            fri::prove(self, rounds, reduced, witness.unwrap_or(SC::Val::ZERO), grinder)
        });
        transcript.finish();
        proof
    }

    /// The reduced openings of each height, the shortest first.
    fn reduce(
        &self,
        rounds: &[Round<'_, SC>],
        values: &OpenedValues<SC::Extension>,
        alpha: SC::Extension,
    ) -> Result<Vec<Sharded<Wide<SC>>>> {
        let matrices = rounds.iter().flat_map(|(commitment, points)| commitment.extensions().zip(points));
        let opened: Vec<_> = matrices.zip(values.iter().flatten().map(|values| values.concat())).collect();
        let mut by_height = BTreeMap::<_, Vec<_>>::new();
        for ((matrix, points), values) in &opened {
            let claim = Claim::new(matrix, native_elements(points), native_elements(values))?;
            by_height.entry(matrix.rows()).or_default().push(claim);
        }
        let reduce_height = |(rows, claims): (usize, Vec<_>)| {
            let mut reduced = self.new_layer(rows)?;
            reduce_openings(&mut reduced, &Self::coset(rows)?, &claims, &[native_element(alpha)]).map(|()| reduced)
        };
        by_height.into_iter().map(reduce_height).collect()
    }

    /// Where the first rows of every extension lie.
    fn coset(rows: usize) -> Result<Ntt<Base<SC>>> {
        Ok(Ntt::for_len(rows)?
            .with_shift(native_element(SC::Val::GENERATOR))?
            .with_evaluation_order(Order::BitReversed))
    }
}
