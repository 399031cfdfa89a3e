//! The steps of a sumcheck. They need the feature `expressions`.
//!
//! A column of `2^n` rows is the *table* of a multilinear polynomial in `n` variables: row `x` has its value at the point
//! whose coordinates are the bits of `x`. Challenges and sums may be on the host or on a device. Only sums in ordinary host
//! memory make a call wait.
//!
//! ```
//! use zkstreams::expression::{Graph, Inputs};
//! use zkstreams::multilinear::{self, FirstVariable::LowestBit};
//! use zkstreams::{CudaStreams, Field, bn254::Fr};
//!
//! let graph = Graph::<Fr>::new();
//! let square = graph.compile(&[graph.column(0) * graph.column(0)])?;
//!
//! let streams = CudaStreams::auto()?;
//! let table = streams.scatter(&[1, 2, 3, 5].map(Fr::from_u64))?; // 1 + x, and 3 + 2x
//! let mut sums = [Fr::default(); 3];
//! multilinear::sumcheck_round(&mut sums, &square, &Inputs::new().columns(&table), LowestBit)?;
//! assert_eq!(sums, [1 + 9, 4 + 25, 9 + 49].map(Fr::from_u64));
//!
//! let mut bound = streams.scatter(&[Fr::default(); 2])?;
//! multilinear::bind_into(&mut bound, &table, &[Fr::from_u64(10)], LowestBit)?;
//! assert_eq!(bound.to_vec()?, [11, 23].map(Fr::from_u64));
//! # Ok::<(), zkstreams::Error>(())
//! ```

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::expression::{Expression, Inputs};
use crate::{Columns, ColumnsMut, Contains, Destination, Field, ResidentMut, Result, Source};

/// Which bit of a row's index is the first variable. The others follow from that end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FirstVariable {
    /// It tells neighbouring rows apart, as in arkworks. Shards then need almost nothing from each other.
    LowestBit,
    /// It tells the halves of a table apart.
    HighestBit,
}

impl FirstVariable {
    fn raw(self) -> sys::zks_first_variable {
        if self == Self::HighestBit { sys::ZKS_FIRST_HIGHEST_BIT } else { sys::ZKS_FIRST_LOWEST_BIT }
    }
}

/// Writes the table of `eq(point, x)`: the product of `point[j]` where variable `j` is one and `1 - point[j]` where it is
/// zero.
///
/// # Errors
/// `LengthMismatch` unless the table has `2^n` rows for a point of `n` coordinates.
pub fn eq_into<F: Field>(
    table: &mut (impl ResidentMut<Item = F> + ?Sized),
    point: &(impl Source<Item = F> + ?Sized),
    first: FirstVariable,
) -> Result<()> {
    let table = table.raw_shards()?;
    let request = sys::zks_eq_request {
        struct_size: size_of::<sys::zks_eq_request>(),
        field: F::ID,
        first: first.raw(),
        table: table.raw(),
        point: point.span().0,
        ..Default::default()
    };
    // SAFETY: the table is borrowed exclusively and the point is shared; the library checks their lengths.
    check(unsafe { sys::zks_multilinear_eq(&request) })
}

/// Fixes the first variable of every table at `value`, which is one element. The tables may be of a subfield.
///
/// # Errors
/// `LengthMismatch` unless each matrix of tables has a power of two of rows, at least two, and its output has the same width
/// and half the rows.
pub fn bind_into<F: Contains<S>, S: Field>(
    bound: &mut (impl ColumnsMut<Item = F> + ?Sized),
    tables: &(impl Columns<Item = S> + ?Sized),
    value: &(impl Source<Item = F> + ?Sized),
    first: FirstVariable,
) -> Result<()> {
    let (bound, tables) = (RawColumns::of(bound)?, RawColumns::of(tables)?);
    let request = sys::zks_bind_request {
        struct_size: size_of::<sys::zks_bind_request>(),
        field: F::ID,
        column_field: S::ID,
        output: bound.raw(),
        input: tables.raw(),
        value: value.span().0,
        first: first.raw(),
        ..Default::default()
    };
    // SAFETY: the outputs are borrowed exclusively and the rest is shared; the library checks all lengths.
    check(unsafe { sys::zks_multilinear_bind(&request) })
}

/// Sums an expression of tables over all variables but the first, which leaves a polynomial in that one. `sums` gets its
/// values at 0, 1, 2 and so on, for each output in turn. It takes [`degree`](Expression::degree) + 1 values to determine it.
///
/// Only the columns and the challenges of `tables` count. The streams of the first column do the work.
///
/// # Errors
/// - `LengthMismatch` unless `sums` has 1 to 64 values for each output, and the tables that the expression reads have the
///   length of the first, which is a power of two and at least two.
/// - `InvalidArgument` if a table is periodic, or a node has a rotation or reads the domain point or a missing column.
pub fn sumcheck_round<F: Field>(
    sums: &mut (impl Destination<Item = F> + ?Sized),
    expression: &Expression<F>,
    tables: &Inputs<'_, F>,
    first: FirstVariable,
) -> Result<()> {
    let request = sys::zks_sumcheck_request {
        struct_size: size_of::<sys::zks_sumcheck_request>(),
        sums: sums.span_mut().0,
        tables: tables.matrices.raw()?,
        challenges: tables.challenges,
        first: first.raw(),
        ..Default::default()
    };
    // SAFETY: the sums are borrowed exclusively and `tables` shares the rest; the library checks all lengths.
    check(unsafe { sys::zks_sumcheck_round(expression.handle.0, &request) })
}
