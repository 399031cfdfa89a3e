//! What is particular to arkworks 0.6. Its points are their coordinates alone, so slices of them can be cast.

use ark_ec::short_weierstrass::Affine;
pub(crate) use ark_relations::gr1cs::{ConstraintSynthesizer, Matrix};
use ark_relations::gr1cs::{ConstraintSystem, OptimizationGoal, R1CS_PREDICATE_LABEL, SynthesisError, SynthesisMode};
use zkstreams::{Group, Result, Scalars, StreamSet};

use crate::layout::{cast, cast_mut};
use crate::{ArkField, ArkGroup};

/// The same points, without a copy.
pub fn native_points<P: ArkGroup>(points: &[Affine<P>]) -> &[zkstreams::Affine<P::Native>] {
    // SAFETY: the macros of `layout` check that x comes before y and c0 before c1; equal sizes leave no room for padding.
    unsafe { cast(points) }
}

/// As [`native_points`], so that a call can write them.
pub fn native_points_mut<P: ArkGroup>(points: &mut [Affine<P>]) -> &mut [zkstreams::Affine<P::Native>] {
    // SAFETY: as in `native_points`, and any bits are a value of either type.
    unsafe { cast_mut(points) }
}

/// The same points, without a copy.
pub fn ark_points<P: ArkGroup>(points: &[zkstreams::Affine<P::Native>]) -> &[Affine<P>] {
    // SAFETY: as in `native_points`, and any bits are a value of either type.
    unsafe { cast(points) }
}

#[allow(clippy::extra_unused_type_parameters, reason = "the other version needs it")]
pub(crate) fn infinity_offset<P: ArkGroup>() -> Option<usize> {
    None
}

pub(crate) fn native_msm<P: ArkGroup>(
    streams: &StreamSet,
    points: &[Affine<P>],
    scalars: &(impl Scalars<<P::Native as Group>::Scalar> + ?Sized),
) -> Result<zkstreams::Affine<P::Native>> {
    zkstreams::msm(streams, native_points(points), scalars)
}

/// The matrices and the whole assignment, as ark-groth16 makes them.
pub(crate) fn synthesize<F: ArkField>(
    circuit: impl ConstraintSynthesizer<F>,
) -> Result<(Vec<Matrix<F>>, Vec<F>), SynthesisError> {
    let system = ConstraintSystem::new_ref();
    system.set_optimization_goal(OptimizationGoal::Constraints);
    system.set_mode(SynthesisMode::Prove { construct_matrices: true, generate_lc_assignments: false });
    circuit.generate_constraints(system.clone())?;
    system.finalize();
    let matrices = system.to_matrices()?.remove(R1CS_PREDICATE_LABEL).ok_or(SynthesisError::PredicateNotFound)?;
    Ok((matrices, [system.instance_assignment()?, system.witness_assignment()?].concat()))
}
