//! The points at which a key's polynomials are evaluated. Programs that make keys differ in them, and a key does not
//! record which it has.

use ark_ff::PrimeField;

/// Constraint `i` lies at `root^i`, and the quotient is evaluated at `shift * root^i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain<F> {
    pub root: F,
    pub shift: F,
}

/// Each takes the logarithm of the size, which must not exceed the field's two-adicity.
impl<F: PrimeField> Domain<F> {
    /// That of ark-groth16's own reduction.
    pub fn libsnark(log_size: u32) -> Self {
        Self { root: root_of_unity(F::GENERATOR, log_size), shift: F::GENERATOR }
    }

    /// That of arkworks with ark-circom's reduction, which cannot make a key of the largest size.
    pub fn ark_circom(log_size: u32) -> Option<Self> {
        Self::odd_roots(F::GENERATOR, log_size)
    }

    /// That of snarkjs, which derives its roots from the smallest non-residue. At the largest size, where no root has
    /// twice the order, it shifts by the square of that number.
    pub fn snarkjs(log_size: u32) -> Self {
        let mut non_residue = F::ONE;
        while !non_residue.legendre().is_qnr() {
            non_residue += F::ONE;
        }
        Self::odd_roots(non_residue, log_size)
            .unwrap_or_else(|| Self { root: root_of_unity(non_residue, log_size), shift: non_residue.square() })
    }

    /// The coset is the odd powers of a root of twice the order.
    fn odd_roots(non_residue: F, log_size: u32) -> Option<Self> {
        let shift = (log_size < F::TWO_ADICITY).then(|| root_of_unity(non_residue, log_size + 1))?;
        Some(Self { root: shift.square(), shift })
    }
}

/// `non_residue^((p - 1) / 2^log_order)`
fn root_of_unity<F: PrimeField>(non_residue: F, log_order: u32) -> F {
    non_residue.pow(F::TRACE).pow([1 << (F::TWO_ADICITY - log_order)])
}
