//! The values of columns at points, and linear combinations of columns.

use std::marker::PhantomData;
use std::ptr;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::{Columns, Contains};
use crate::{Destination, Field, Ntt, ResidentMut, Result, Source};

/// Evaluates columns of coefficients, lowest first and of any lengths. With `w` columns, `values[p * w + c]` becomes the
/// value of column `c` at point `p`.
///
/// # Errors
/// `LengthMismatch` unless there is a value for each point and column.
pub fn evaluate<F: Contains<S>, S: Field>(
    values: &mut (impl Destination<Item = F> + ?Sized),
    columns: &(impl Columns<Item = S> + ?Sized),
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    evaluate_on(values, columns, None, points)
}

/// As [`evaluate`], for columns of values at the points of `domain`, in its evaluation order. A point may be one of those.
///
/// # Errors
/// `LengthMismatch` unless there is a value for each point and column, and every column has the domain's size.
pub fn evaluate_from_coset<F: Contains<S> + Contains<D>, S: Field, D: Field>(
    values: &mut (impl Destination<Item = F> + ?Sized),
    columns: &(impl Columns<Item = S> + ?Sized),
    domain: &Ntt<D>,
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    evaluate_on(values, columns, Some(&domain.plan), points)
}

fn evaluate_on<F: Field, S: Field>(
    values: &mut (impl Destination<Item = F> + ?Sized),
    columns: &(impl Columns<Item = S> + ?Sized),
    domain: Option<&sys::zks_ntt_plan>,
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    let columns = RawColumns::of(columns)?;
    let request = sys::zks_poly_evaluation {
        struct_size: size_of::<sys::zks_poly_evaluation>(),
        field: F::ID,
        column_field: S::ID,
        values: values.span_mut().0,
        columns: columns.raw(),
        points: points.span().0,
        domain: domain.map_or(ptr::null(), ptr::from_ref),
        ..Default::default()
    };
    // SAFETY: the values are borrowed exclusively and the rest is shared; the library checks all lengths.
    check(unsafe { sys::zks_poly_evaluate(&request) })
}

/// What a linear combination multiplies its columns by.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a, F> {
    elements: sys::zks_span,
    weighting: sys::zks_poly_weighting,
    borrows: PhantomData<&'a [F]>,
}

impl<'a, F: Field> Weights<'a, F> {
    /// An element for each column.
    pub fn each(weights: &'a (impl Source<Item = F> + ?Sized)) -> Self {
        Self { elements: weights.span().0, weighting: sys::ZKS_POLY_EACH_WEIGHT, borrows: PhantomData }
    }

    /// One element, whose power `c` is the weight of column `c`.
    pub fn powers_of(challenge: &'a (impl Source<Item = F> + ?Sized)) -> Self {
        Self { weighting: sys::ZKS_POLY_POWERS, ..Self::each(challenge) }
    }
}

/// Writes the sum of the columns times their weights. They may lie on any devices, and shorter ones end in zeros.
///
/// # Errors
/// `LengthMismatch` if a column is longer than the output, or the number of weights is wrong.
pub fn combine<F: Contains<S>, S: Field>(
    output: &mut (impl ResidentMut<Item = F> + ?Sized),
    columns: &(impl Columns<Item = S> + ?Sized),
    weights: Weights<'_, F>,
) -> Result<()> {
    update(output, sys::ZKS_POLY_OVERWRITE, columns, weights)
}

/// As [`combine`], but adds to the output. This is how columns of a field and of its extension come together.
///
/// # Errors
/// As [`combine`].
pub fn add_combination<F: Contains<S>, S: Field>(
    output: &mut (impl ResidentMut<Item = F> + ?Sized),
    columns: &(impl Columns<Item = S> + ?Sized),
    weights: Weights<'_, F>,
) -> Result<()> {
    update(output, sys::ZKS_POLY_ADD, columns, weights)
}

fn update<F: Field, S: Field>(
    output: &mut (impl ResidentMut<Item = F> + ?Sized),
    update: sys::zks_poly_update,
    columns: &(impl Columns<Item = S> + ?Sized),
    weights: Weights<'_, F>,
) -> Result<()> {
    let (output, columns) = (output.raw_shards()?, RawColumns::of(columns)?);
    let request = sys::zks_poly_combination {
        struct_size: size_of::<sys::zks_poly_combination>(),
        field: F::ID,
        column_field: S::ID,
        weighting: weights.weighting,
        update,
        output: output.raw(),
        columns: columns.raw(),
        weights: weights.elements,
        ..Default::default()
    };
    // SAFETY: the output is borrowed exclusively and the rest is shared; the library checks all lengths.
    check(unsafe { sys::zks_poly_combine(&request) })
}
