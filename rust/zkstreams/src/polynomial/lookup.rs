//! Sorting and counting, for lookup arguments.

use zkstreams_sys as sys;

use crate::Columns;
use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::{Destination, Field, Resident, ResidentMut, Result};

/// Sorts by value, the least first. In an extension, the last coefficient counts most.
///
/// The device of the first shard does the work, and needs scratch of twice the whole vector.
///
/// # Errors
/// `OutOfMemory` if that does not fit.
pub fn sort<F: Field>(elements: &mut (impl ResidentMut<Item = F> + ?Sized)) -> Result<()> {
    let elements = elements.raw_shards()?;
    // SAFETY: an exclusive vector.
    check(unsafe { sys::zks_poly_sort(&sort_request::<F>(elements.raw())) })
}

/// As [`sort`], but leaves the input as it is. `multiplicities` gets the length of each run of equal elements in the row
/// where that starts, and zeros in the others.
///
/// # Errors
/// As [`sort`], and `LengthMismatch` unless all three have one length.
pub fn sort_into<F: Field>(
    sorted: &mut (impl ResidentMut<Item = F> + ?Sized),
    multiplicities: &mut (impl ResidentMut<Item = F> + ?Sized),
    input: &(impl Resident<Item = F> + ?Sized),
) -> Result<()> {
    let (sorted, multiplicities, input) = (sorted.raw_shards()?, multiplicities.raw_shards()?, input.raw_shards()?);
    let request = sys::zks_poly_sort_request {
        multiplicities: multiplicities.raw(),
        input: input.raw(),
        ..sort_request::<F>(sorted.raw())
    };
    // SAFETY: two exclusive outputs and a shared input, whose lengths the library checks.
    check(unsafe { sys::zks_poly_sort(&request) })
}

fn sort_request<F: Field>(output: sys::zks_spans) -> sys::zks_poly_sort_request {
    let struct_size = size_of::<sys::zks_poly_sort_request>();
    sys::zks_poly_sort_request { struct_size, field: F::ID, output, ..Default::default() }
}

/// Writes how often each row of the table is among the values, as LogUp needs. Of equal rows, the first gets the count.
/// Unless `missing` is empty, as `&mut []` is, its one element becomes the number of values that the table lacks.
///
/// Counts are elements of the field. The values stay where they are, and each of their devices gets a copy of the table.
///
/// # Errors
/// `LengthMismatch` unless `multiplicities` is as long as the table, and `missing` has at most one element.
pub fn count<F: Field>(
    multiplicities: &mut (impl ResidentMut<Item = F> + ?Sized),
    missing: &mut (impl Destination<Item = F> + ?Sized),
    table: &(impl Resident<Item = F> + ?Sized),
    values: &(impl Columns<Item = F> + ?Sized),
) -> Result<()> {
    let (multiplicities, table, values) = (multiplicities.raw_shards()?, table.raw_shards()?, RawColumns::of(values)?);
    let request = sys::zks_poly_count_request {
        struct_size: size_of::<sys::zks_poly_count_request>(),
        field: F::ID,
        multiplicities: multiplicities.raw(),
        missing: missing.span_mut().0,
        table: table.raw(),
        values: values.raw(),
        ..Default::default()
    };
    // SAFETY: the results are borrowed exclusively and the rest is shared; the library checks all lengths.
    check(unsafe { sys::zks_poly_count(&request) })
}
