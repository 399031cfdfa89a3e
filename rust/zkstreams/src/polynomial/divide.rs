//! Division by `x - z` and by vanishing polynomials.

use std::ptr;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::{Columns, ColumnsMut, Contains};
use crate::{Destination, Field, Ntt, Result, Source};

/// Replaces columns of coefficients by their quotients by `x - point`, which end in a zero. `points` has one element for
/// all columns, or one for each. Unless `remainders` is empty, as `&mut []` is, it gets each column's value at its point.
///
/// # Errors
/// `LengthMismatch` if the number of points or of remainders is wrong.
pub fn divide_by_linear<F: Field>(
    columns: &mut (impl ColumnsMut<Item = F> + ?Sized),
    remainders: &mut (impl Destination<Item = F> + ?Sized),
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    by_linear::<F, F>(columns, remainders, &RawColumns::default(), points)
}

/// As [`divide_by_linear`], but leaves the dividends as they are, which may therefore be of a subfield.
///
/// # Errors
/// As [`divide_by_linear`]. Also `LengthMismatch` unless quotients and dividends have the same shapes and are sharded
/// alike, and `WrongDevice` unless their parts are on the same devices.
pub fn divide_by_linear_into<F: Contains<S>, S: Field>(
    quotients: &mut (impl ColumnsMut<Item = F> + ?Sized),
    remainders: &mut (impl Destination<Item = F> + ?Sized),
    dividends: &(impl Columns<Item = S> + ?Sized),
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    by_linear::<F, S>(quotients, remainders, &RawColumns::of(dividends)?, points)
}

/// Every caller has the dividends shared.
fn by_linear<F: Field, S: Field>(
    quotients: &mut (impl ColumnsMut<Item = F> + ?Sized),
    remainders: &mut (impl Destination<Item = F> + ?Sized),
    dividends: &RawColumns,
    points: &(impl Source<Item = F> + ?Sized),
) -> Result<()> {
    let quotients = RawColumns::of(quotients)?;
    let request = sys::zks_poly_linear_division {
        struct_size: size_of::<sys::zks_poly_linear_division>(),
        field: F::ID,
        column_field: S::ID,
        quotients: quotients.raw(),
        remainders: remainders.span_mut().0,
        dividends: dividends.raw(),
        points: points.span().0,
        ..Default::default()
    };
    // SAFETY: the results are borrowed exclusively and the rest is shared; the library checks all lengths.
    check(unsafe { sys::zks_poly_divide_by_linear(&request) })
}

/// Replaces columns of coefficients by their quotients by `x^degree - constant`, which end in `degree` zeros. Unless
/// `remainders` is empty, as `&mut []` is, it gets `degree` coefficients for each column.
///
/// # Errors
/// `InvalidArgument` unless the degree is from 1 to the height of the columns, and `LengthMismatch` if the number of
/// remainders is wrong.
pub fn divide_by_vanishing<F: Field>(
    columns: &mut (impl ColumnsMut<Item = F> + ?Sized),
    remainders: &mut (impl Destination<Item = F> + ?Sized),
    degree: usize,
    constant: F,
) -> Result<()> {
    by_vanishing(columns, remainders, None, degree, constant)
}

/// Divides values at the points of `domain`, in its evaluation order, by those of `x^degree - constant`.
///
/// # Errors
/// `InvalidArgument` if the divisor is zero at one of the points, or the degree is zero or exceeds their number.
/// `LengthMismatch` unless the degree is a power of two and every column has the domain's size.
pub fn divide_by_vanishing_on_coset<F: Contains<D>, D: Field>(
    columns: &mut (impl ColumnsMut<Item = F> + ?Sized),
    domain: &Ntt<D>,
    degree: usize,
    constant: F,
) -> Result<()> {
    by_vanishing(columns, &mut [], Some(&domain.plan), degree, constant)
}

fn by_vanishing<F: Field>(
    columns: &mut (impl ColumnsMut<Item = F> + ?Sized),
    remainders: &mut (impl Destination<Item = F> + ?Sized),
    domain: Option<&sys::zks_ntt_plan>,
    degree: usize,
    constant: F,
) -> Result<()> {
    let (columns, constant) = (RawColumns::of(columns)?, [constant]);
    let request = sys::zks_poly_vanishing_division {
        struct_size: size_of::<sys::zks_poly_vanishing_division>(),
        field: F::ID,
        columns: columns.raw(),
        remainders: remainders.span_mut().0,
        degree,
        constant: constant.span().0,
        domain: domain.map_or(ptr::null(), ptr::from_ref),
        ..Default::default()
    };
    // SAFETY: the columns and the remainders are borrowed exclusively; the library checks all lengths.
    check(unsafe { sys::zks_poly_divide_by_vanishing(&request) })
}
