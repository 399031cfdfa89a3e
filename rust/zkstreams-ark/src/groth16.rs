//! A Groth16 prover for ark-groth16's keys. With the same randomness it gives the same proof.

use std::sync::{Mutex, OnceLock};
use std::{fmt, panic, thread};

use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, UniformRand};
use ark_groth16::{Groth16, Proof, ProvingKey, VerifyingKey, prepare_verifying_key};
use ark_std::rand::Rng;
use zkstreams::groth16::{self as native, KeyOptions, Matrices, Points, Roots, Setup, Solved, Term, Trust};
use zkstreams::{BasesOptions, Error, ErrorKind, Result, StreamSet};

use crate::layout::record_layout;
use crate::version::{ConstraintSynthesizer, Matrix, synthesize};
use crate::{
    ArkField, ArkGroup, ArkPairing, ark_elements_mut, ark_point, native_element, native_elements, native_point,
};

type NativeField<E> = <<E as ark_ec::pairing::Pairing>::ScalarField as ArkField>::Native;
type NativeKey<E> =
    native::ProvingKey<<<E as ArkPairing>::First as ArkGroup>::Native, <<E as ArkPairing>::Second as ArkGroup>::Native>;

/// How the key turns constraints into polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// ark-groth16's default, `LibsnarkReduction`.
    Arkworks,
    /// That of circom and snarkjs. It does not read the C matrix, which may be empty or absent.
    ///
    /// The key may come from snarkjs, or from arkworks with ark-circom's reduction. Except on BN254 the two use different
    /// roots of unity, and a key does not say which. So a prover computes its first proof both ways, returns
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

/// The lengths of a key, which matrices and assignments must fit.
#[derive(Clone, Copy, Debug)]
struct Shape {
    reduction: Reduction,
    inputs: usize,
    variables: usize,
    quotient_points: usize,
}

impl Shape {
    fn of<E: ArkPairing>(key: &ProvingKey<E>, reduction: Reduction) -> Result<Self> {
        let inputs = key.vk.gamma_abc_g1.len();
        let variables = inputs + key.l_query.len();
        for (name, len) in
            [("a_query", key.a_query.len()), ("b_g1_query", key.b_g1_query.len()), ("b_g2_query", key.b_g2_query.len())]
        {
            check_len(name, len, "the key's inputs and l_query", variables)?;
        }
        Ok(Self { reduction, inputs, variables, quotient_points: key.h_query.len() })
    }

    fn points_for_domain(self, size: usize) -> usize {
        if self.reduction == Reduction::Circom { size } else { size - 1 }
    }

    /// Returns the matrices that the reduction reads.
    fn checked<F>(self, matrices: &[Matrix<F>]) -> Result<&[Matrix<F>]> {
        let used = if self.reduction == Reduction::Circom { 2 } else { 3 };
        if !(used..=3).contains(&matrices.len()) {
            check_len("matrices", matrices.len(), "a constraint system", 3)?;
        }
        for (name, matrix) in ["matrix B", "matrix C"].iter().zip(&matrices[1..used]) {
            check_len(name, matrix.len(), "matrix A", matrices[0].len())?;
        }
        let needed = self.points_for_domain((matrices[0].len() + self.inputs).next_power_of_two());
        let what = format!("{} constraints under the {:?} reduction", matrices[0].len(), self.reduction);
        check_len("the key's h_query", self.quotient_points, &what, needed).map(|()| &matrices[..used])
    }

    fn unknown_variable(self, matrix: usize, row: usize, variable: usize) -> Error {
        let (name, len) = (["A", "B", "C"][matrix], self.variables);
        let message = format!("row {row} of matrix {name} names variable {variable}, but the key has {len}");
        Error::new(ErrorKind::InvalidArgument, message)
    }

    /// With one more row of A for each input, which keeps the inputs' polynomials independent.
    fn terms<F: ArkField>(self, matrices: &[Matrix<F>]) -> Result<Vec<Term<F::Native>>> {
        let matrices = self.checked(matrices)?;
        let rows = matrices[0].len();
        if u32::try_from(self.variables.max(rows + self.inputs)).is_err() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "resident matrices have fewer than 2^32 rows and variables",
            ));
        }
        let term = |matrix: usize, row: usize, variable: usize, coefficient| Term {
            matrix: matrix as u32,
            row: row as u32,
            variable: variable as u32,
            coefficient: native_element(coefficient),
        };
        let mut terms = Vec::with_capacity(self.inputs + matrices.iter().flatten().map(Vec::len).sum::<usize>());
        terms.extend((0..self.inputs).map(|input| term(0, rows + input, input, F::ONE)));
        for (index, matrix) in matrices.iter().enumerate() {
            for (row, entries) in matrix.iter().enumerate() {
                for &(coefficient, variable) in entries {
                    if variable >= self.variables {
                        return Err(self.unknown_variable(index, row, variable));
                    }
                    terms.push(term(index, row, variable, coefficient));
                }
            }
        }
        Ok(terms)
    }
}

/// A proving key that is resident on a stream set. Threads may share it.
pub struct Prover<E: ArkPairing> {
    shape: Shape,
    has_matrices: bool,
    /// Empty until it is certain.
    roots: OnceLock<Roots>,
    vk: VerifyingKey<E>,
    key: NativeKey<E>,
}

impl<E: ArkPairing> fmt::Debug for Prover<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover")
            .field("reduction", &self.shape.reduction)
            .field("variables", &self.shape.variables)
            .finish_non_exhaustive()
    }
}

impl<E: ArkPairing> Prover<E> {
    /// Loads a key onto the devices of the set. Each proof then multiplies the matrices on the host.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), key: &ProvingKey<E>, reduction: Reduction) -> Result<Self> {
        Self::new_with(streams, key, reduction, BasesOptions::default())
    }

    /// Loads a key with options that apply to each of its five lists of points.
    pub fn new_with(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        key: &ProvingKey<E>,
        reduction: Reduction,
        options: BasesOptions,
    ) -> Result<Self> {
        Self::load(streams.as_ref(), key, Shape::of(key, reduction)?, &[], options)
    }

    /// Loads a key and the matrices A, B and C of its circuit, so that [`Self::prove_assignment`] uploads nothing else.
    ///
    /// # Errors
    /// `LengthMismatch` unless the matrices fit the key, and `InvalidArgument` if they name a variable that it lacks.
    pub fn with_matrices(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        key: &ProvingKey<E>,
        reduction: Reduction,
        matrices: &[Matrix<E::ScalarField>],
        options: BasesOptions,
    ) -> Result<Self> {
        let shape = Shape::of(key, reduction)?;
        Self::load(streams.as_ref(), key, shape, &shape.terms(matrices)?, options)
    }

    /// Synthesises a circuit on the host, and proves it.
    pub fn prove_circuit(
        &self,
        circuit: impl ConstraintSynthesizer<E::ScalarField>,
        blinding: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        let (matrices, assignment) =
            synthesize(circuit).map_err(|error| Error::new(ErrorKind::InvalidArgument, format!("circuit: {error}")))?;
        self.prove(&matrices, &assignment, blinding)
    }

    /// Proves from the matrices A, B and C and the whole assignment: one, the public inputs, then the witness. It does not
    /// check that the constraints hold. A prover with resident matrices uses those, and only the shape of these.
    pub fn prove(
        &self,
        matrices: &[Matrix<E::ScalarField>],
        assignment: &[E::ScalarField],
        blinding: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        check_len("assignment", assignment.len(), "the key", self.shape.variables)?;
        let matrices = self.shape.checked(matrices)?;
        if self.has_matrices {
            return self.prove_assignment(assignment, blinding);
        }
        let constraints = matrices[0].len();
        let mut solver = |vectors: [&mut [NativeField<E>]; 3]| {
            let vectors = vectors.map(ark_elements_mut::<E::ScalarField>);
            vectors[0][constraints..].copy_from_slice(&assignment[..self.shape.inputs]);
            matrices.iter().zip(vectors).enumerate().try_for_each(|(index, (matrix, values))| {
                evaluate_rows(matrix, assignment, values)
                    .map_err(|(row, variable)| self.shape.unknown_variable(index, row, variable))
            })
        };
        self.under_the_keys_roots(assignment, |roots| {
            self.run(assignment, Solved::Meanwhile(constraints + self.shape.inputs, &mut solver), roots, blinding)
        })
    }

    /// Proves from the whole assignment alone. It does not check that the constraints hold.
    ///
    /// # Errors
    /// `InvalidArgument` unless the prover was made by [`Self::with_matrices`], and `LengthMismatch` unless the assignment
    /// fits the key.
    pub fn prove_assignment(
        &self,
        assignment: &[E::ScalarField],
        blinding: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        if !self.has_matrices {
            let cause = "this prover has no matrices: make it with `with_matrices`, or give them to `prove`";
            return Err(Error::new(ErrorKind::InvalidArgument, cause));
        }
        self.under_the_keys_roots(assignment, |roots| self.run(assignment, Solved::ByKey, roots, blinding))
    }

    fn load(
        streams: &StreamSet,
        key: &ProvingKey<E>,
        shape: Shape,
        terms: &[Term<NativeField<E>>],
        options: BasesOptions,
    ) -> Result<Self> {
        // A key for the other reduction is refused by its first proof, which can name the number of constraints.
        let sizes = (0..usize::BITS).map(|log_size| shape.points_for_domain(1 << log_size));
        let fitting = sizes.take_while(|&points| points <= shape.quotient_points).last().unwrap_or(0);
        let setup = Setup {
            reduction: match shape.reduction {
                Reduction::Arkworks => native::Reduction::Coefficients,
                Reduction::Circom => native::Reduction::OddValues,
            },
            roots: Roots::OfGenerator,
            alpha: native_point(key.vk.alpha_g1),
            beta_in_g1: native_point(key.beta_g1),
            beta_in_g2: native_point(key.vk.beta_g2),
            delta_in_g1: native_point(key.delta_g1),
            delta_in_g2: native_point(key.vk.delta_g2),
            a: list_of(&key.a_query),
            b_in_g1: list_of(&key.b_g1_query),
            b_in_g2: list_of(&key.b_g2_query),
            witness: list_of(&key.l_query),
            quotient: list_of(&key.h_query[..fitting]),
            matrices: Matrices::from_terms(terms),
        };
        // arkworks checks a key when it reads one.
        let options = KeyOptions::default().with_bases(options).with_trust(Trust::Trusted);
        let roots = if shape.reduction == Reduction::Circom && !generator_is_smallest_non_residue::<E::ScalarField>() {
            OnceLock::new()
        } else {
            Roots::OfGenerator.into()
        };
        let loaded = native::ProvingKey::load(streams, &setup, options)?;
        Ok(Self { shape, has_matrices: !terms.is_empty(), roots, vk: key.vk.clone(), key: loaded })
    }

    fn run(
        &self,
        assignment: &[E::ScalarField],
        solved: Solved<'_, NativeField<E>>,
        roots: Roots,
        Blinding { r, s }: Blinding<E::ScalarField>,
    ) -> Result<Proof<E>> {
        let blinding = native::Blinding { r: native_element(r), s: native_element(s) };
        let proof = self.key.prove_under(roots, native_elements(assignment), solved, blinding)?;
        Ok(Proof { a: ark_point(proof.a), b: ark_point(proof.b), c: ark_point(proof.c) })
    }

    /// While the roots are unknown, returns the proof that verifies and remembers its roots. If neither does, the
    /// constraints do not hold, and the first is as good as the second.
    fn under_the_keys_roots(
        &self,
        assignment: &[E::ScalarField],
        mut prove: impl FnMut(Roots) -> Result<Proof<E>>,
    ) -> Result<Proof<E>> {
        if let Some(&known) = self.roots.get() {
            return prove(known);
        }
        let (first, second) = (prove(Roots::OfGenerator)?, prove(Roots::OfSmallestNonResidue)?);
        // Equal proofs say nothing about the key, even if they verify: a zero quotient is zero in any domain. Proofs that
        // differ do so in C alone, so at most one of them verifies.
        if first != second
            && let Some(inputs) = assignment.get(1..self.shape.inputs)
        {
            let vk = prepare_verifying_key(&self.vk);
            for (roots, proof) in [(Roots::OfGenerator, &first), (Roots::OfSmallestNonResidue, &second)] {
                if Groth16::<E>::verify_proof(&vk, proof, inputs).unwrap_or(false) {
                    self.roots.get_or_init(|| roots);
                    return Ok(proof.clone());
                }
            }
        }
        Ok(first)
    }
}

fn list_of<P: ArkGroup>(points: &[Affine<P>]) -> Points<'_, P::Native> {
    // SAFETY: the coordinates and the flag are fields, and so are initialised.
    unsafe { Points::from_structs(points, record_layout::<P>()) }
}

fn generator_is_smallest_non_residue<F: ArkField>() -> bool {
    (2u64..).map(F::from).find(|number| number.legendre().is_qnr()) == Some(F::GENERATOR)
}

/// The matrix times the assignment, or a row and the variable in it that does not exist.
///
/// It takes as many threads as rayon would, but plain ones. A thread of rayon's that waited here could take up another
/// proof on this key, and that one might wait for this one's memory.
fn evaluate_rows<F: Field>(matrix: &Matrix<F>, assignment: &[F], values: &mut [F]) -> Result<(), (usize, usize)> {
    const ROWS_PER_TASK: usize = 1 << 12;
    let tasks = Mutex::new(
        (0..).step_by(ROWS_PER_TASK).zip(matrix.chunks(ROWS_PER_TASK).zip(values.chunks_mut(ROWS_PER_TASK))),
    );
    let work = || {
        std::iter::from_fn(|| tasks.lock().ok()?.next()).try_for_each(|(first, (rows, values))| {
            (first..).zip(rows.iter().zip(values)).try_for_each(|(row, (terms, value))| {
                *value = <F as AdditiveGroup>::ZERO;
                for &(coefficient, variable) in terms {
                    *value += coefficient * assignment.get(variable).ok_or((row, variable))?;
                }
                Ok(())
            })
        })
    };
    thread::scope(|scope| {
        // If the system has no more threads to give, fewer do the work.
        let helpers = (1..rayon::current_num_threads().min(matrix.len() / ROWS_PER_TASK))
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, work).ok());
        let helpers: Vec<_> = helpers.collect();
        let own = work();
        helpers
            .into_iter()
            .try_for_each(|helper| helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
            .and(own)
    })
}

fn check_len(name: &str, len: usize, what: &str, needed: usize) -> Result<()> {
    if len == needed {
        return Ok(());
    }
    Err(Error::new(ErrorKind::LengthMismatch, format!("{name} has length {len}, but should have {needed} for {what}")))
}
