//! The circuit that the tests prove.

use ark_ff::PrimeField;
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, Matrix, R1CS_PREDICATE_LABEL, SynthesisError,
    Variable,
};
use ark_relations::lc;

/// Knows a start from which x -> x * (x + 3) leads to the public input.
#[derive(Clone, Copy)]
pub struct Chain(pub usize);

impl Chain {
    pub fn values<F: PrimeField>(self) -> Vec<F> {
        std::iter::successors(Some(F::from(5u64)), |&x| Some(x * (x + F::from(3u64)))).take(self.0 + 1).collect()
    }
}

impl<F: PrimeField> ConstraintSynthesizer<F> for Chain {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let values = self.values::<F>();
        let mut x = system.new_witness_variable(|| Ok(values[0]))?;
        for (step, &value) in values.iter().enumerate().skip(1) {
            let next = if step == self.0 {
                system.new_input_variable(|| Ok(value))
            } else {
                system.new_witness_variable(|| Ok(value))
            }?;
            system.enforce_r1cs_constraint(
                || lc!() + x,
                || lc!() + x + (F::from(3u64), Variable::One),
                || lc!() + next,
            )?;
            x = next;
        }
        Ok(())
    }
}

/// The matrices and the whole assignment.
pub fn synthesized<F: PrimeField>(circuit: Chain) -> (Vec<Matrix<F>>, Vec<F>) {
    let system = ConstraintSystem::new_ref();
    circuit.generate_constraints(system.clone()).unwrap();
    system.finalize();
    let assignment = [system.instance_assignment().unwrap(), system.witness_assignment().unwrap()].concat();
    (system.to_matrices().unwrap().remove(R1CS_PREDICATE_LABEL).unwrap(), assignment)
}
