//! Prefix sums and products.

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::check;
use crate::{Columns, ColumnsMut};
use crate::{Destination, Field, Result, Source};

/// Replaces each row of some columns by the sum or the product of the rows up to it.
///
/// ```
/// use zkstreams::{CudaStreams, Field, bn254::Fr, polynomial::Scan};
///
/// let mut ratios = CudaStreams::auto()?.scatter(&[2, 3, 4].map(Fr::from_u64))?;
/// let mut total = [Fr::default()];
/// Scan::products().exclusive().with_totals(&mut total).run(&mut ratios)?;
/// assert_eq!(ratios.to_vec()?, [1, 2, 6].map(Fr::from_u64));
/// assert_eq!(total, [Fr::from_u64(24)]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a scan does nothing until it is run"]
pub struct Scan<'a, F> {
    request: sys::zks_poly_scan_request,
    borrows: PhantomData<&'a mut [F]>,
}

impl<'a, F: Field> Scan<'a, F> {
    /// Row `i` becomes the sum of the rows 0 to `i`, as in LogUp.
    pub fn sums() -> Self {
        Self::new(sys::ZKS_POLY_SUMS)
    }

    /// Row `i` becomes the product of the rows 0 to `i`, as in a permutation argument.
    pub fn products() -> Self {
        Self::new(sys::ZKS_POLY_PRODUCTS)
    }

    /// Leaves each row out of its own prefix, so that row 0 becomes the start: by default zero or one.
    pub fn exclusive(mut self) -> Self {
        self.request.prefix = sys::ZKS_POLY_EXCLUSIVE;
        self
    }

    /// Puts an element before each column's first row, such as the total of an earlier scan.
    pub fn starting_at(mut self, starts: &'a (impl Source<Item = F> + ?Sized)) -> Self {
        self.request.starts = starts.span().0;
        self
    }

    /// Also writes an element for each column: the sum or product of its start and all its rows.
    pub fn with_totals(mut self, totals: &'a mut (impl Destination<Item = F> + ?Sized)) -> Self {
        self.request.totals = totals.span_mut().0;
        self
    }

    /// Works in place.
    ///
    /// # Errors
    /// `LengthMismatch` unless the starts and the totals are empty or have an element for each column.
    pub fn run(self, columns: &mut (impl ColumnsMut<Item = F> + ?Sized)) -> Result<()> {
        self.call(&RawColumns::of(columns)?, &RawColumns::default())
    }

    /// Leaves the input as it is.
    ///
    /// # Errors
    /// As [`run`](Self::run). Also `LengthMismatch` unless both sides have the same shapes and are sharded alike, and
    /// `WrongDevice` unless their parts are on the same devices.
    pub fn run_into(
        self,
        output: &mut (impl ColumnsMut<Item = F> + ?Sized),
        input: &(impl Columns<Item = F> + ?Sized),
    ) -> Result<()> {
        self.call(&RawColumns::of(output)?, &RawColumns::of(input)?)
    }

    fn new(op: sys::zks_poly_scan_op) -> Self {
        let struct_size = size_of::<sys::zks_poly_scan_request>();
        let request = sys::zks_poly_scan_request { struct_size, field: F::ID, op, ..Default::default() };
        Self { request, borrows: PhantomData }
    }

    /// Every caller has the output exclusively and the input shared.
    fn call(self, output: &RawColumns, input: &RawColumns) -> Result<()> {
        let request = sys::zks_poly_scan_request { output: output.raw(), input: input.raw(), ..self.request };
        // SAFETY: see above; the starts and the totals are borrowed for 'a, and the library checks all lengths.
        check(unsafe { sys::zks_poly_scan(&request) })
    }
}
