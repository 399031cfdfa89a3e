//! A proving key as its maker has it.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use zkstreams_sys as sys;

use super::Roots;
use crate::{Affine, BasesOptions, Field, Group, RecordLayout, Source};

/// What the points of a key's `quotient` weigh, for a domain of `n` rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The `n - 1` coefficients of `(a * b - c) / z`, as in arkworks and gnark.
    Coefficients,
    /// The `n` values of `a * b - c` at the odd roots of order `2n`, as in circom. The matrix C is not used.
    OddValues,
}

impl Reduction {
    pub(super) fn raw(self) -> sys::zks_groth16_reduction {
        match self {
            Self::Coefficients => sys::ZKS_GROTH16_COEFFICIENTS,
            Self::OddValues => sys::ZKS_GROTH16_ODD_VALUES,
        }
    }
}

/// Whether loading a key checks its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trust {
    /// The devices check that each is reduced, on its curve and in the prime-order subgroup.
    #[default]
    Checked,
    /// Invalid points give invalid proofs, which may also reveal the witness.
    Trusted,
}

/// A borrowed list of points on the host, in their owner's layout.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a, G: Group> {
    pub(super) raw: sys::zks_point_records,
    borrowed: PhantomData<&'a [Affine<G>]>,
}

impl<'a, G: Group> From<&'a [Affine<G>]> for Points<'a, G> {
    fn from(points: &'a [Affine<G>]) -> Self {
        Self::from_stored_bytes(bytemuck::cast_slice(points))
    }
}

impl<'a, G: Group> Points<'a, G> {
    /// The bytes of [`Affine`] points with any alignment, as in a mapped file.
    pub fn from_stored_bytes(bytes: &'a [u8]) -> Self {
        Self { raw: sys::zks_point_records { records: bytes.span().0, ..Default::default() }, borrowed: PhantomData }
    }

    /// Another library's records, as in [`Bases::upload_structs`](crate::Bases::upload_structs).
    ///
    /// # Safety
    /// In every record, the bytes of the point and the flag must be initialised.
    pub unsafe fn from_structs<R: Sync>(records: &'a [R], layout: RecordLayout) -> Self {
        let address = records.as_ptr().cast_mut().cast();
        // Zero means "none" to the library, so it becomes 1, which is refused for the same reason.
        let raw = sys::zks_point_records {
            records: sys::zks_span { address, bytes: size_of_val(records), memory: sys::ZKS_MEMORY_HOST },
            stride: layout.stride.max(1),
            infinity_offset: layout.infinity_offset.map_or(0, |offset| offset.max(1)),
        };
        Self { raw, borrowed: PhantomData }
    }
}

/// One term of a constraint. Terms may come in any order, and those in one place add up.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Term<F: Field> {
    /// 0 in A, 1 in B and 2 in C.
    pub matrix: u32,
    /// The constraint.
    pub row: u32,
    /// The index in the assignment.
    pub variable: u32,
    /// What the variable is multiplied by.
    pub coefficient: F,
}

// SAFETY: every field is `Pod`.
unsafe impl<F: Field> Zeroable for Term<F> {}
// SAFETY: every field is `Pod`, and is packed in whole words, so there is no padding.
unsafe impl<F: Field> Pod for Term<F> {}

/// A circuit's matrices, borrowed. No rows are added, so A must have those that keep the public inputs independent.
#[derive(Clone, Copy, Debug)]
pub struct Matrices<'a, F> {
    pub(super) records: &'a [u8],
    pub(super) form: sys::zks_coefficient_form,
    field: PhantomData<F>,
}

impl<'a, F: Field> Matrices<'a, F> {
    /// For a key whose proofs are given the [`Solved`](super::Solved) vectors.
    pub fn none() -> Self {
        Self::from_terms(&[])
    }

    /// The terms of all three.
    pub fn from_terms(terms: &'a [Term<F>]) -> Self {
        Self { records: bytemuck::cast_slice(terms), form: sys::ZKS_COEFFICIENTS_MONTGOMERY, field: PhantomData }
    }

    /// The terms as they lie in a `.zkey`, whose coefficients carry the Montgomery factor twice.
    pub fn from_snarkjs_bytes(records: &'a [u8]) -> Self {
        Self { records, form: sys::ZKS_COEFFICIENTS_MONTGOMERY_TWICE, field: PhantomData }
    }
}

/// Everything that a [`ProvingKey`](super::ProvingKey) is loaded from.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a, G1: Group, G2: Group> {
    /// What `quotient` is for.
    pub reduction: Reduction,
    /// Those that the key was made with.
    pub roots: Roots,
    /// Groth's alpha, in G1.
    pub alpha: Affine<G1>,
    /// His beta.
    pub beta_in_g1: Affine<G1>,
    /// His beta.
    pub beta_in_g2: Affine<G2>,
    /// His delta.
    pub delta_in_g1: Affine<G1>,
    /// His delta.
    pub delta_in_g2: Affine<G2>,
    /// A point for each variable.
    pub a: Points<'a, G1>,
    /// A point for each variable.
    pub b_in_g1: Points<'a, G1>,
    /// A point for each variable.
    pub b_in_g2: Points<'a, G2>,
    /// A point for each of the last variables, which are the private ones.
    pub witness: Points<'a, G1>,
    /// As many as the reduction says, in natural order. A key that stores them bit-reversed must be reordered.
    pub quotient: Points<'a, G1>,
    /// The circuit.
    pub matrices: Matrices<'a, G1::Scalar>,
}

/// How to load a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyOptions {
    /// For each of the five lists. The default placement uses one stream for each 2^16 variables. With tables no list
    /// streams from the host: all must fit.
    pub bases: BasesOptions,
    /// Whether the points are checked.
    pub trust: Trust,
}

impl KeyOptions {
    /// Sets `bases`.
    #[must_use]
    pub fn with_bases(self, bases: BasesOptions) -> Self {
        Self { bases, ..self }
    }

    /// Sets `trust`.
    #[must_use]
    pub fn with_trust(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }
}
