//! What is particular to arkworks 0.5. Its points end in a flag for infinity, which the upload applies and drops.

use ark_ec::short_weierstrass::Affine;
pub(crate) use ark_relations::r1cs::{ConstraintSynthesizer, Matrix};
use ark_relations::r1cs::{ConstraintSystem, OptimizationGoal, SynthesisError};
use zkstreams::{BasesOptions, Group, Result, Scalars, StreamSet};

use crate::{ArkField, ArkGroup, upload_bases};

pub(crate) fn infinity_offset<P: ArkGroup>() -> Option<usize> {
    Some(std::mem::offset_of!(Affine<P>, infinity))
}

pub(crate) fn native_msm<P: ArkGroup>(
    streams: &StreamSet,
    points: &[Affine<P>],
    scalars: &(impl Scalars<<P::Native as Group>::Scalar> + ?Sized),
) -> Result<zkstreams::Affine<P::Native>> {
    upload_bases(streams, points, BasesOptions::default())?.msm(streams, scalars)
}

/// The matrices and the whole assignment, as ark-groth16 makes them.
pub(crate) fn synthesize<F: ArkField>(
    circuit: impl ConstraintSynthesizer<F>,
) -> Result<(Vec<Matrix<F>>, Vec<F>), SynthesisError> {
    let system = ConstraintSystem::new_ref();
    system.set_optimization_goal(OptimizationGoal::Constraints);
    circuit.generate_constraints(system.clone())?;
    system.finalize();
    let matrices = system.to_matrices().ok_or(SynthesisError::MissingCS)?;
    let values = system.borrow().ok_or(SynthesisError::MissingCS)?;
    let assignment = [&values.instance_assignment[..], &values.witness_assignment].concat();
    Ok((vec![matrices.a, matrices.b, matrices.c], assignment))
}
