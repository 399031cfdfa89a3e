//! FRI's steps, on values in bit-reversed order. A domain is the coset of an [`Ntt`] over the base field, and is
//! `Unsupported` unless that is its evaluation order. No step waits for a device. The manual's page on STARKs has examples.

use std::fmt;
use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::memory::raw_spans;
use crate::{Columns, ExtensionField, Ntt, Resident, ResidentMut, Result, Source};

/// That some columns over the base field have some values at some points.
pub struct Claim<'a, E> {
    columns: RawColumns,
    points: sys::zks_span,
    values: sys::zks_span,
    borrows: PhantomData<&'a [E]>,
}

impl<E> fmt::Debug for Claim<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Claim").field("points", &self.points).field("values", &self.values).finish_non_exhaustive()
    }
}

impl<'a, E: ExtensionField> Claim<'a, E> {
    /// `values` has, for each point, those of all columns. The points lie outside the columns' domain.
    ///
    /// # Errors
    /// `InvalidArgument` for an empty list of columns.
    pub fn new(
        columns: &'a (impl Columns<Item = E::Base> + ?Sized),
        points: &'a (impl Source<Item = E> + ?Sized),
        values: &'a (impl Source<Item = E> + ?Sized),
    ) -> Result<Self> {
        let columns = RawColumns::of(columns)?;
        Ok(Self { columns, points: points.span().0, values: values.span().0, borrows: PhantomData })
    }
}

/// Writes the sum of `alpha^k * (value - column(x)) / (point - x)` at each `x`, where `k` counts the values of all claims.
/// That has a low degree if the columns have, and the claims are true.
///
/// # Errors
/// `LengthMismatch` unless the output and the columns have the domain's size, and each claim has all its values.
pub fn reduce_openings<E: ExtensionField>(
    output: &mut (impl ResidentMut<Item = E> + ?Sized),
    domain: &Ntt<E::Base>,
    claims: &[Claim<'_, E>],
    alpha: &(impl Source<Item = E> + ?Sized),
) -> Result<()> {
    let raw = |claim: &Claim<'_, E>| sys::zks_fri_claim {
        columns: claim.columns.raw(),
        points: claim.points,
        values: claim.values,
    };
    let (output, claims) = (output.raw_shards()?, claims.iter().map(raw).collect::<Vec<_>>());
    let request = sys::zks_fri_reduction {
        struct_size: size_of::<sys::zks_fri_reduction>(),
        output: output.raw(),
        domain: &domain.plan,
        claims: claims.as_ptr(),
        claim_count: claims.len(),
        alpha: alpha.span().0,
        field: E::ID,
        reserved: 0,
    };
    // SAFETY: an exclusive output and shared inputs, and the library orders what outlasts the call.
    check(unsafe { sys::zks_fri_reduce(&request) })
}

/// Folds the values on `domain` by the arity `a`, which is the input's length over the output's. If they are those of the
/// sum of `x^i * f_i(x^a)`, the output gets those of the sum of `beta^i * f_i`.
///
/// # Errors
/// `LengthMismatch` unless the input has the domain's size, and the arity is a power of two from 2 to 2^16.
pub fn fold<E: ExtensionField>(
    output: &mut (impl ResidentMut<Item = E> + ?Sized),
    input: &(impl Resident<Item = E> + ?Sized),
    domain: &Ntt<E::Base>,
    beta: &(impl Source<Item = E> + ?Sized),
) -> Result<()> {
    fold_raw(output, input, domain, beta, &[])
}

/// As [`fold`], and adds `beta^a * addend`. So the reduced openings of a shorter height join those of the taller ones.
///
/// # Errors
/// Those of [`fold`], and `LengthMismatch` unless the addend is as long as the output.
pub fn fold_and_add<E: ExtensionField>(
    output: &mut (impl ResidentMut<Item = E> + ?Sized),
    input: &(impl Resident<Item = E> + ?Sized),
    domain: &Ntt<E::Base>,
    beta: &(impl Source<Item = E> + ?Sized),
    addend: &(impl Resident<Item = E> + ?Sized),
) -> Result<()> {
    fold_raw(output, input, domain, beta, &addend.raw_shards()?.0)
}

fn fold_raw<E: ExtensionField>(
    output: &mut (impl ResidentMut<Item = E> + ?Sized),
    input: &(impl Resident<Item = E> + ?Sized),
    domain: &Ntt<E::Base>,
    beta: &(impl Source<Item = E> + ?Sized),
    addend: &[sys::zks_span],
) -> Result<()> {
    let (output, input) = (output.raw_shards()?, input.raw_shards()?);
    let request = sys::zks_fri_folding {
        struct_size: size_of::<sys::zks_fri_folding>(),
        output: output.raw(),
        input: input.raw(),
        addend: raw_spans(addend),
        domain: &domain.plan,
        beta: beta.span().0,
        field: E::ID,
        reserved: 0,
    };
    // SAFETY: an exclusive output and shared inputs, and the library orders what outlasts the call.
    check(unsafe { sys::zks_fri_fold(&request) })
}
