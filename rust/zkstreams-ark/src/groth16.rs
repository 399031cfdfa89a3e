//! A Groth16 prover for ark-groth16's keys. With the same randomness it gives the same proof.

mod domain;

use std::fmt;
use std::sync::OnceLock;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, UniformRand};
use ark_groth16::{Groth16, Proof, ProvingKey, VerifyingKey, prepare_verifying_key};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, Matrix, OptimizationGoal, R1CS_PREDICATE_LABEL, SynthesisError,
    SynthesisMode,
};
use ark_std::rand::Rng;
use rayon::prelude::*;
use zkstreams::Order::BitReversed;
use zkstreams::{
    Bases, BasesOptions, CudaStreams, DeviceSlice, DeviceVec, Error, ErrorKind, Ntt, PendingMsm, Result, Stream,
    StreamSet, vector,
};

use self::domain::Domain;
use crate::{ArkField, ArkGroup, ArkPairing, ark_point, native_element, native_elements, native_points};

/// How the key turns constraints into polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// ark-groth16's default, `LibsnarkReduction`.
    Arkworks,
    /// That of circom and snarkjs. It does not read the C matrix, which may be empty or absent.
    ///
    /// The key may come from snarkjs, or from arkworks with ark-circom's reduction. Except on BN254 the two use different
    /// roots of unity, and a key does not say which. So a prover computes its first proof's quotient both ways, returns
    /// the proof that the key's `vk` accepts, and keeps to those roots. While no proof has told them apart, as when the
    /// constraints do not hold, it goes on trying both.
    Circom,
}

/// The blinding scalars `r` and `s` of a proof. They must be fresh and secret.
#[derive(Clone, Copy)]
pub struct Blinding<F> {
    /// Blinds A.
    pub r: F,
    /// Blinds B.
    pub s: F,
}

/// Leaves out the secrets.
impl<F> fmt::Debug for Blinding<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blinding").finish_non_exhaustive()
    }
}

impl<F: UniformRand> Blinding<F> {
    /// Draws them as ark-groth16 does.
    pub fn random(rng: &mut impl Rng) -> Self {
        Self { r: F::rand(rng), s: F::rand(rng) }
    }
}

/// One of the key's lists of points, with streams of its own so that its MSM overlaps the others.
struct Query<P: ArkGroup> {
    streams: CudaStreams,
    bases: Bases<P::Native>,
}

impl<P: ArkGroup> Query<P> {
    fn load(streams: &StreamSet, points: &[Affine<P>], options: BasesOptions) -> Result<Self> {
        let streams = streams.create_on_same_gpus()?;
        Ok(Self { bases: Bases::upload_with(&streams, native_points(points), options)?, streams })
    }

    fn start(&self, scalars: &DeviceSlice<<P::ScalarField as ArkField>::Native>) -> Result<PendingMsm<P::Native>> {
        self.bases.start_msm(&self.streams, scalars)
    }
}

/// A proving key that is resident on a stream set. Threads may share it.
pub struct Prover<E: ArkPairing> {
    reduction: Reduction,
    /// Empty until it is certain.
    domain: OnceLock<Domain<E::ScalarField>>,
    inputs: usize,
    vk: VerifyingKey<E>,
    beta_g1: E::G1Affine,
    delta_g1: E::G1Affine,
    a: Query<E::First>,
    b_in_g1: Query<E::First>,
    b_in_g2: Query<E::Second>,
    witness: Query<E::First>,
    quotient: Query<E::First>,
}

impl<E: ArkPairing> fmt::Debug for Prover<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover")
            .field("reduction", &self.reduction)
            .field("variables", &self.a.bases.len())
            .finish_non_exhaustive()
    }
}

impl<E: ArkPairing> Prover<E> {
    /// Loads a key onto the devices of the set.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), key: &ProvingKey<E>, reduction: Reduction) -> Result<Self> {
        Self::new_with(streams, key, reduction, BasesOptions::default())
    }

    /// The same, with options that apply to each of the key's five lists of points.
    pub fn new_with(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        key: &ProvingKey<E>,
        reduction: Reduction,
        options: BasesOptions,
    ) -> Result<Self> {
        let (streams, inputs) = (streams.as_ref(), key.vk.gamma_abc_g1.len());
        for (name, len) in
            [("a_query", key.a_query.len()), ("b_g1_query", key.b_g1_query.len()), ("b_g2_query", key.b_g2_query.len())]
        {
            check_len(name, len, "the key's inputs and l_query", inputs + key.l_query.len())?;
        }
        Ok(Self {
            reduction,
            domain: OnceLock::new(),
            inputs,
            vk: key.vk.clone(),
            beta_g1: key.beta_g1,
            delta_g1: key.delta_g1,
            a: Query::load(streams, &key.a_query, options)?,
            b_in_g1: Query::load(streams, &key.b_g1_query, options)?,
            b_in_g2: Query::load(streams, &key.b_g2_query, options)?,
            witness: Query::load(streams, &key.l_query, options)?,
            quotient: Query::load(streams, &key.h_query, options)?,
        })
    }

    /// Synthesises a circuit on the host, and proves it.
    pub fn prove_circuit(
        &self,
        circuit: impl ConstraintSynthesizer<E::ScalarField>,
        blinding: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        let synthesize = || -> Result<_, SynthesisError> {
            let system = ConstraintSystem::new_ref();
            system.set_optimization_goal(OptimizationGoal::Constraints);
            system.set_mode(SynthesisMode::Prove { construct_matrices: true, generate_lc_assignments: false });
            circuit.generate_constraints(system.clone())?;
            system.finalize();
            let matrices =
                system.to_matrices()?.remove(R1CS_PREDICATE_LABEL).ok_or(SynthesisError::PredicateNotFound)?;
            Ok((matrices, [system.instance_assignment()?, system.witness_assignment()?].concat()))
        };
        let (matrices, assignment) =
            synthesize().map_err(|error| Error::new(ErrorKind::InvalidArgument, format!("circuit: {error}")))?;
        self.prove(&matrices, &assignment, blinding)
    }

    /// Proves from the matrices A, B and C and the whole assignment: one, the public inputs, then the witness. It does not
    /// check that the constraints hold.
    pub fn prove(
        &self,
        matrices: &[Matrix<E::ScalarField>],
        assignment: &[E::ScalarField],
        blinding: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        let subgroup = Ntt::for_len(self.check_shapes(matrices, assignment)?)?;
        let (domain, rival) = self.possible_domains(subgroup.size().ilog2());
        let stream = &self.quotient.streams[0];
        let values = DeviceVec::from_slice(stream, native_elements(assignment))?;
        // These four run while the host evaluates the matrices.
        let b_in_g2 = self.b_in_g2.start(&values)?;
        let a = self.a.start(&values)?;
        let b_in_g1 = self.b_in_g1.start(&values)?;
        let witness = self.witness.start(&values[self.inputs..])?;
        let start_quotient = |domain| {
            let scalars = self.quotient_scalars(stream, matrices, assignment, subgroup, domain)?;
            self.quotient.start(&scalars[..self.quotient.bases.len()])
        };
        let quotient = start_quotient(domain)?;

        let Blinding { r, s } = blinding;
        let a = self.delta_g1 * r + self.vk.alpha_g1 + ark_point::<E::First>(a.wait()?);
        let b = self.vk.delta_g2 * s + self.vk.beta_g2 + ark_point::<E::Second>(b_in_g2.wait()?);
        // The term s * delta of B in G1 cancels against C's own -r * s * delta.
        let unblinded_b = self.beta_g1 + ark_point::<E::First>(b_in_g1.wait()?);
        let c_without_quotient = a * s + unblinded_b * r + ark_point::<E::First>(witness.wait()?);
        let proof_with = |quotient| {
            let c = c_without_quotient + ark_point::<E::First>(quotient);
            Proof { a: a.into_affine(), b: b.into_affine(), c: c.into_affine() }
        };
        let proof = proof_with(quotient.wait()?);
        let Some(rival) = rival else { return Ok(proof) };
        let rival_proof = proof_with(start_quotient(rival)?.wait()?);
        Ok(self.choose([(domain, proof), (rival, rival_proof)], assignment))
    }

    /// The key's domain, or the two that it may be.
    fn possible_domains(&self, log_size: u32) -> (Domain<E::ScalarField>, Option<Domain<E::ScalarField>>) {
        if let Some(&known) = self.domain.get() {
            return (known, None);
        }
        let only = match self.reduction {
            Reduction::Arkworks => Domain::libsnark(log_size),
            Reduction::Circom => match (Domain::ark_circom(log_size), Domain::snarkjs(log_size)) {
                (Some(ark_circom), snarkjs) if ark_circom != snarkjs => return (ark_circom, Some(snarkjs)),
                (_, snarkjs) => snarkjs,
            },
        };
        (*self.domain.get_or_init(|| only), None)
    }

    /// Returns the proof that verifies, and remembers its domain. If neither does, the constraints do not hold, and the
    /// first is as good as the second.
    fn choose(&self, candidates: [(Domain<E::ScalarField>, Proof<E>); 2], assignment: &[E::ScalarField]) -> Proof<E> {
        let [(_, first), (_, second)] = &candidates;
        // Equal proofs say nothing about the key, even if they verify: a zero quotient is zero in any domain. Proofs that
        // differ do so in C alone, so at most one of them verifies.
        if first != second
            && let Some(inputs) = assignment.get(1..self.inputs)
        {
            let vk = prepare_verifying_key(&self.vk);
            for (domain, proof) in &candidates {
                if Groth16::<E>::verify_proof(&vk, proof, inputs).unwrap_or(false) {
                    self.domain.get_or_init(|| *domain);
                    return proof.clone();
                }
            }
        }
        first.clone()
    }

    /// Returns the size of the domain.
    fn check_shapes(&self, matrices: &[Matrix<E::ScalarField>], assignment: &[E::ScalarField]) -> Result<usize> {
        check_len("assignment", assignment.len(), "the key", self.a.bases.len())?;
        let used = if self.reduction == Reduction::Circom { 2 } else { 3 };
        if !(used..=3).contains(&matrices.len()) {
            check_len("matrices", matrices.len(), "a constraint system", 3)?;
        }
        for (name, matrix) in ["matrix B", "matrix C"].iter().zip(&matrices[1..used]) {
            check_len(name, matrix.len(), "matrix A", matrices[0].len())?;
        }
        let size = (matrices[0].len() + self.inputs).next_power_of_two();
        let needed = if self.reduction == Reduction::Circom { size } else { size - 1 };
        let what = format!("{} constraints under the {:?} reduction", matrices[0].len(), self.reduction);
        check_len("the key's h_query", self.quotient.bases.len(), &what, needed).map(|()| size)
    }

    /// The coefficients of (a * b - c) / z, or for circom the values of a * b - c on the domain's coset.
    fn quotient_scalars(
        &self,
        stream: &Stream,
        matrices: &[Matrix<E::ScalarField>],
        assignment: &[E::ScalarField],
        subgroup: Ntt<<E::ScalarField as ArkField>::Native>,
        domain: Domain<E::ScalarField>,
    ) -> Result<DeviceVec<<E::ScalarField as ArkField>::Native>> {
        let size = subgroup.size();
        let mut rows = Vec::new();
        let mut upload = |index: usize| {
            // Nothing would read the values. And while this thread waited for rayon it could take on another job, which
            // the deprecated `dry_run` would catch.
            if stream.is_rehearsed() {
                return DeviceVec::zeroed(stream, size);
            }
            evaluate_rows(&matrices[index], assignment, &mut rows).map_err(|(row, variable)| {
                let (name, len) = (["A", "B", "C"][index], assignment.len());
                Error::new(
                    ErrorKind::InvalidArgument,
                    format!("row {row} of matrix {name} names variable {variable}, but the key has {len}"),
                )
            })?;
            let mut column = DeviceVec::zeroed(stream, size)?;
            column[..rows.len()].copy_from(native_elements(&rows)).map(|()| column)
        };
        let (mut a, mut b) = (upload(0)?, upload(1)?);
        // One more row for each input keeps the inputs' polynomials independent.
        a[matrices[0].len()..][..self.inputs].copy_from(native_elements(&assignment[..self.inputs]))?;

        let subgroup = subgroup.with_root(native_element(domain.root))?;
        let coset = subgroup.with_shift(native_element(domain.shift))?;
        let (mut c, coset) = if self.reduction == Reduction::Circom {
            let mut product = DeviceVec::from_slice(stream, &a)?;
            vector::mul(stream, &mut product, &b)?;
            (product, coset)
        } else {
            (upload(2)?, coset.with_evaluation_order(BitReversed))
        };
        for column in [&mut a, &mut b, &mut c] {
            subgroup.inverse(stream, column)?;
            coset.forward(stream, column)?;
        }
        if self.reduction == Reduction::Circom {
            vector::mul_sub_scale(stream, &mut a, &b, &c, native_element(E::ScalarField::ONE))?;
        } else {
            let vanishing = domain.shift.pow([size as u64]) - E::ScalarField::ONE;
            vector::mul_sub_scale(stream, &mut a, &b, &c, native_element(E::ScalarField::ONE / vanishing))?;
            coset.inverse(stream, &mut a)?;
        }
        Ok(a)
    }
}

/// The matrix times the assignment, or a row and the variable in it that does not exist.
fn evaluate_rows<F: Field>(matrix: &Matrix<F>, assignment: &[F], values: &mut Vec<F>) -> Result<(), (usize, usize)> {
    if values.len() != matrix.len() {
        rayon::iter::repeat_n(F::ZERO, matrix.len()).collect_into_vec(values);
    }
    values.par_iter_mut().zip(matrix).enumerate().try_for_each(|(row, (value, terms))| {
        *value = <F as AdditiveGroup>::ZERO;
        for &(coefficient, variable) in terms {
            *value += coefficient * assignment.get(variable).ok_or((row, variable))?;
        }
        Ok(())
    })
}

fn check_len(name: &str, len: usize, what: &str, needed: usize) -> Result<()> {
    if len == needed {
        return Ok(());
    }
    Err(Error::new(ErrorKind::LengthMismatch, format!("{name} has length {len}, but should have {needed} for {what}")))
}
