//! What an expression reads and writes.

use std::fmt;
use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::{Columns, ColumnsMut, Contains, Error, Field, Ntt, Order, Result, Source};

/// Owns the lists that a `zks_typed_columns` points to.
#[derive(Default)]
pub(crate) struct TypedMatrices {
    /// Growing this does not move the spans that the matrices point to.
    owners: Vec<RawColumns>,
    matrices: Vec<sys::zks_typed_matrix>,
    /// The first refusal of a builder's method, which the call reports.
    error: Option<Error>,
}

impl TypedMatrices {
    /// Borrows from `self`.
    pub(crate) fn raw(&self) -> Result<sys::zks_typed_columns> {
        let raw = sys::zks_typed_columns { matrices: self.matrices.as_ptr(), count: self.matrices.len() };
        self.error.clone().map_or(Ok(raw), Err)
    }

    fn push<S: Field>(&mut self, columns: Result<RawColumns>, repetition: sys::zks_repetition) {
        match columns {
            Ok(columns) => {
                let typed = |&matrix| sys::zks_typed_matrix { matrix, field: S::ID, repetition };
                self.matrices.extend(columns.matrices().iter().map(typed));
                self.owners.push(columns);
            }
            Err(error) => self.error = self.error.take().or(Some(error)),
        }
    }
}

impl fmt::Debug for TypedMatrices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.matrices).finish()
    }
}

/// The columns, challenges and domain that the nodes of an expression over `F` read.
///
/// Columns are numbered in the order in which they are added. They may lie on any devices of the backend and be sharded in
/// any way: a device copies the rows that it lacks.
#[derive(Debug)]
#[must_use]
pub struct Inputs<'a, F> {
    pub(crate) matrices: TypedMatrices,
    pub(crate) challenges: sys::zks_span,
    pub(super) domain: Option<sys::zks_ntt_plan>,
    pub(super) order: Option<Order>,
    pub(super) rotation_step: usize,
    borrows: PhantomData<&'a [F]>,
}

impl<F: Field> Default for Inputs<'_, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, F: Field> Inputs<'a, F> {
    /// None yet, in natural order and with a rotation step of one row.
    pub fn new() -> Self {
        Self {
            matrices: TypedMatrices::default(),
            challenges: sys::zks_span::default(),
            domain: None,
            order: None,
            rotation_step: 1,
            borrows: PhantomData,
        }
    }

    /// Adds columns that are as long as the outputs.
    pub fn columns<S: Field>(mut self, columns: &'a (impl Columns<Item = S> + ?Sized)) -> Self
    where
        F: Contains<S>,
    {
        self.matrices.push::<S>(RawColumns::of(columns), sys::ZKS_ROWS_ONCE);
        self
    }

    /// Adds a column that repeats these elements, from the host or a device. Their number is a power of two that divides
    /// the number of rows, and they are in the same order as those. One element gives a public input of the base field.
    pub fn periodic<S: Field>(mut self, period: &'a (impl Source<Item = S> + ?Sized)) -> Self
    where
        F: Contains<S>,
    {
        self.matrices
            .push::<S>(Ok(RawColumns::of_span(period.span().0, 1, crate::Major::Column)), sys::ZKS_ROWS_PERIODIC);
        self
    }

    /// Sets the challenges, from the host or a device.
    pub fn challenges(mut self, challenges: &'a (impl Source<Item = F> + ?Sized)) -> Self {
        self.challenges = challenges.span().0;
        self
    }

    /// Says that the rows are at the points of this plan, and in its evaluation order.
    pub fn domain<D: Field>(mut self, domain: &Ntt<D>) -> Self
    where
        F: Contains<D>,
    {
        self.domain = Some(domain.plan);
        self
    }

    /// Sets the order of the rows of all inputs and outputs. A domain in the other order is then an error.
    pub fn order(mut self, order: Order) -> Self {
        self.order = Some(order);
        self
    }

    /// Sets the rows in one step of rotation. On an extended domain that is the blowup.
    pub fn rotation_step(mut self, rows: usize) -> Self {
        self.rotation_step = rows;
        self
    }
}

/// The columns that the outputs of an expression over `F` go to, in the order in which they are added.
#[derive(Debug)]
#[must_use]
pub struct Outputs<'a, F> {
    pub(super) matrices: TypedMatrices,
    borrows: PhantomData<&'a mut [F]>,
}

impl<F: Field> Default for Outputs<'_, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, F: Field> Outputs<'a, F> {
    /// None yet.
    pub fn new() -> Self {
        Self { matrices: TypedMatrices::default(), borrows: PhantomData }
    }

    /// Adds columns.
    pub fn columns<S: Field>(mut self, columns: &'a mut (impl ColumnsMut<Item = S> + ?Sized)) -> Self
    where
        F: Contains<S>,
    {
        self.matrices.push::<S>(RawColumns::of(columns), sys::ZKS_ROWS_ONCE);
        self
    }
}
