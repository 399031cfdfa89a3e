//! The Groth16 prover, in the library's own types. `zkstreams-ark` feeds it arkworks' keys.

mod setup;

use std::any::Any;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::{fmt, ptr};

use bytemuck::Zeroable;
use zkstreams_sys as sys;

pub use self::setup::{KeyOptions, Matrices, Points, Reduction, Setup, Term, Trust};
use crate::error::{check, output, zeroed_vec};
use crate::handle::Owned;
use crate::memory::raw_spans;
use crate::{Affine, Destination, Error, ErrorKind, Group, Result, Scalars, Source, StreamSet};

/// The number whose powers a key's roots of unity are. A key does not record it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Roots {
    /// The field's generator, as in arkworks and gnark.
    OfGenerator,
    /// The smallest non-residue, as in snarkjs. On BN254 that is the generator.
    OfSmallestNonResidue,
}

impl Roots {
    fn raw(self) -> sys::zks_groth16_roots {
        match self {
            Self::OfGenerator => sys::ZKS_GROTH16_ROOTS_OF_GENERATOR,
            Self::OfSmallestNonResidue => sys::ZKS_GROTH16_ROOTS_OF_NON_RESIDUE,
        }
    }
}

/// Constraint `i` lies at `root^i`, and the quotient is evaluated at `shift * root^i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain<F> {
    /// Of the domain's order.
    pub root: F,
    /// Outside the domain.
    pub shift: F,
}

/// The domain that the prover takes for a key of `2^log_size` rows.
///
/// # Errors
/// If the field has no root of that order.
pub fn domain<G1: Group>(log_size: u32, reduction: Reduction, roots: Roots) -> Result<Domain<G1::Scalar>> {
    let [mut root, mut shift] = [sys::zks_element::default(); 2];
    // SAFETY: two valid outputs.
    check(unsafe { sys::zks_groth16_domain(G1::ID, log_size, reduction.raw(), roots.raw(), &mut root, &mut shift) })?;
    Ok(Domain { root: bytemuck::cast(root.limbs), shift: bytemuck::cast(shift.limbs) })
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

/// The three points of a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Proof<G1: Group, G2: Group> {
    /// A.
    pub a: Affine<G1>,
    /// B.
    pub b: Affine<G2>,
    /// C.
    pub c: Affine<G1>,
}

/// Fills the vectors A, B and C.
pub type Solver<'a, F> = &'a mut dyn FnMut([&mut [F]; 3]) -> Result<()>;

/// Each of the matrices A, B and C times the assignment. [`Reduction::OddValues`] does not read the third.
#[non_exhaustive]
pub enum Solved<'a, F> {
    /// The key has the matrices, and the devices multiply them.
    ByKey,
    /// As gnark's solver leaves them.
    Vectors([&'a [F]; 3]),
    /// The solver is given vectors of this many zeros, and runs while the devices work on the assignment. It must not
    /// prove with the same key, nor wait in a pool of threads that might, as rayon's does.
    Meanwhile(usize, Solver<'a, F>),
}

/// A call of a solver from the library, through which neither an error nor a panic may pass.
struct Solving<'a, F> {
    solver: Solver<'a, F>,
    vectors: [*mut [F]; 3],
    outcome: Result<Result<()>, Box<dyn Any + Send>>,
}

/// # Safety
/// The context must be an exclusive `Solving<F>`, whose vectors nothing else uses during the call.
unsafe extern "C" fn solve<F>(context: *mut c_void) -> sys::zks_status {
    // SAFETY: the caller vouches for it.
    let solving = unsafe { &mut *context.cast::<Solving<'_, F>>() };
    // SAFETY: the caller vouches for them.
    let vectors = solving.vectors.map(|vector| unsafe { &mut *vector });
    solving.outcome = panic::catch_unwind(AssertUnwindSafe(|| (solving.solver)(vectors)));
    if matches!(solving.outcome, Ok(Ok(()))) { sys::ZKS_OK } else { sys::ZKS_INVALID_ARGUMENT }
}

/// A proving key on the devices of a stream set. Proofs from several threads overlap.
#[derive(Debug)]
pub struct ProvingKey<G1, G2> {
    handle: Owned<sys::zks_groth16_key>,
    roots: Roots,
    groups: PhantomData<(G1, G2)>,
}

impl<G1: Group, G2: Group<Scalar = G1::Scalar>> ProvingKey<G1, G2> {
    /// Uploads the matrices and the finite points. Lists that would leave a proof no room stay on the host, and stream.
    ///
    /// # Errors
    /// `LengthMismatch` unless the lists agree, `InvalidArgument` or `InvalidElement` for a bad term, `InvalidPoint` with
    /// the index in the list that the message names, and `Unsupported` unless the groups are those of a pairing.
    pub fn load(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        setup: &Setup<'_, G1, G2>,
        options: KeyOptions,
    ) -> Result<Self> {
        let in_g1 = [setup.alpha, setup.beta_in_g1, setup.delta_in_g1];
        let in_g2 = [setup.beta_in_g2, setup.delta_in_g2];
        let raw = sys::zks_groth16_setup {
            struct_size: size_of::<sys::zks_groth16_setup>(),
            g1: G1::ID,
            reduction: setup.reduction.raw(),
            constants_in_g1: in_g1.span().0,
            constants_in_g2: in_g2.span().0,
            a: setup.a.raw,
            b_in_g1: setup.b_in_g1.raw,
            b_in_g2: setup.b_in_g2.raw,
            witness: setup.witness.raw,
            quotient: setup.quotient.raw,
            terms: setup.matrices.records.span().0,
            coefficient_form: setup.matrices.form,
            trust: match options.trust {
                Trust::Checked => sys::ZKS_GROTH16_CHECKED,
                Trust::Trusted => sys::ZKS_GROTH16_TRUSTED,
            },
            table_bytes: options.bases.table_bytes,
            placement: options.bases.placement.raw(),
            reserved: 0,
        };
        // SAFETY: every span is borrowed for the call.
        let handle = output(|handle| unsafe { sys::zks_groth16_key_create(streams.as_ref().raw(), &raw, handle) })?;
        Ok(Self { handle: Owned(handle), roots: setup.roots, groups: PhantomData })
    }

    /// Proves an assignment: one, the public inputs, then the witness. It does not check that the constraints hold.
    ///
    /// # Errors
    /// `LengthMismatch` unless the assignment and the vectors fit the key, `InvalidArgument` if they are given to a key
    /// with matrices or withheld from one without, and any error of the solver.
    pub fn prove(
        &self,
        assignment: &(impl Scalars<G1::Scalar> + ?Sized),
        solved: Solved<'_, G1::Scalar>,
        blinding: Blinding<G1::Scalar>,
    ) -> Result<Proof<G1, G2>> {
        self.prove_under(self.roots, assignment, solved, blinding)
    }

    /// Proves with these roots in place of the setup's, to find out which ones a key has.
    ///
    /// # Errors
    /// Those of [`Self::prove`].
    pub fn prove_under(
        &self,
        roots: Roots,
        assignment: &(impl Scalars<G1::Scalar> + ?Sized),
        solved: Solved<'_, G1::Scalar>,
        blinding: Blinding<G1::Scalar>,
    ) -> Result<Proof<G1, G2>> {
        let (parts, form) = assignment.parts();
        if !parts.run_bytes.is_empty() {
            return Err(Error::new(ErrorKind::Unsupported, "a sharded assignment must be consecutive"));
        }
        let mut request = sys::zks_groth16_request {
            struct_size: size_of::<sys::zks_groth16_request>(),
            assignment: raw_spans(&parts.spans),
            form,
            roots: roots.raw(),
            r: sys::zks_element { limbs: bytemuck::cast(blinding.r) },
            s: sys::zks_element { limbs: bytemuck::cast(blinding.s) },
            ..Default::default()
        };
        match solved {
            Solved::ByKey => {}
            Solved::Vectors(vectors) => request.solved = vectors.map(|vector| vector.span().0),
            Solved::Meanwhile(rows, solver) => return self.prove_while_solving(request, rows, solver),
        }
        // SAFETY: every span is borrowed for the call.
        unsafe { self.run(&request) }
    }

    fn prove_while_solving(
        &self,
        request: sys::zks_groth16_request,
        rows: usize,
        solver: Solver<'_, G1::Scalar>,
    ) -> Result<Proof<G1, G2>> {
        let mut vectors = [zeroed_vec::<G1::Scalar>(rows)?, zeroed_vec(rows)?, zeroed_vec(rows)?];
        let solved = vectors.each_mut().map(|vector| vector[..].span_mut().0);
        let vectors = solved.map(|span| ptr::slice_from_raw_parts_mut(span.address.cast(), rows));
        let mut solving = Solving { solver, vectors, outcome: Ok(Ok(())) };
        let context = (&raw mut solving).cast();
        let request = sys::zks_groth16_request { solved, solve: Some(solve::<G1::Scalar>), context, ..request };
        // SAFETY: the vectors and the context outlive the call, which reads the vectors only after `solve` has returned.
        let proof = unsafe { self.run(&request) };
        solving.outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)).and(proof)
    }

    /// # Safety
    /// The request's spans and callback must be valid for the call.
    unsafe fn run(&self, request: &sys::zks_groth16_request) -> Result<Proof<G1, G2>> {
        let mut proof = Proof { a: Affine::zeroed(), b: Affine::zeroed(), c: Affine::zeroed() };
        let size = size_of_val(&proof);
        // SAFETY: the caller vouches for the request, and the output has the size given.
        check(unsafe { sys::zks_groth16_prove(self.handle.0, request, (&raw mut proof).cast(), size) }).map(|()| proof)
    }
}
