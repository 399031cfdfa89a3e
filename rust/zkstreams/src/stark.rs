//! The commitments of a STARK: low-degree extensions that stay on the devices, and a Merkle tree over them. The manual's
//! page on STARKs has examples.

use std::marker::PhantomData;
use std::{fmt, slice};

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::output;
use crate::expression::Expression;
use crate::field::to_raw;
use crate::handle::Owned;
use crate::memory::{RawShards, raw_spans};
use crate::merkle::{self, Tree};
use crate::sealed::Sealed;
use crate::{Columns, Contains, Field, Major, Matrix, Order, Resident, Result, Source, Split, StreamSet};

/// Which streams of a set get rows of a commitment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spread {
    /// The matrices of one height take one of the first streams for each 32 MiB of their extensions.
    #[default]
    WhereItPays,
    /// All of them, however little that leaves for each.
    OverAll,
}

/// How a commitment is made.
#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a, F> {
    /// Of the tree.
    pub merkle: merkle::Scheme<'a, F>,
    /// An extension has `2^log_blowup` times the rows of its matrix.
    pub log_blowup: u32,
    /// Where those go.
    pub spread: Spread,
}

impl<F: Field> Scheme<'_, F> {
    fn raw(&self) -> sys::zks_commitment_scheme {
        let spread = match self.spread {
            Spread::WhereItPays => sys::ZKS_SPREAD_WHERE_IT_PAYS,
            Spread::OverAll => sys::ZKS_SPREAD_OVER_ALL,
        };
        sys::zks_commitment_scheme { merkle: self.merkle.raw(), log_blowup: self.log_blowup, spread }
    }
}

/// One matrix to commit to. Unless told otherwise, its rows are at the points of the default subgroup, in natural order.
#[must_use]
pub struct Values<'a, F> {
    columns: RawColumns,
    shift: F,
    order: Order,
    borrows: PhantomData<&'a [F]>,
}

impl<F: Field> fmt::Debug for Values<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Values").field("rows", &self.rows()).field("width", &self.width()).finish_non_exhaustive()
    }
}

impl<'a, F: Field> Values<'a, F> {
    /// A whole matrix in any memory, such as a slice on the host.
    pub fn whole(elements: &'a (impl Source<Item = F> + ?Sized), width: usize, major: Major) -> Self {
        Self::of(RawColumns::of_span(elements.span().0, width, major))
    }

    /// Columns of one height on the devices. If every device has some whole columns, each extends its own.
    ///
    /// # Errors
    /// `InvalidArgument` for an empty list of columns.
    pub fn resident(columns: &'a (impl Columns<Item = F> + ?Sized)) -> Result<Self> {
        RawColumns::of(columns).map(Self::of)
    }

    /// The points are those of the subgroup times `shift`.
    pub fn with_shift(self, shift: F) -> Self {
        Self { shift, ..self }
    }

    /// The order of the rows.
    pub fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The height of the first column.
    pub fn rows(&self) -> usize {
        self.columns.first_height(size_of::<F>())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.matrices().iter().map(|matrix| matrix.width).sum()
    }

    fn of(columns: RawColumns) -> Self {
        Self { columns, shift: F::from_u64(1), order: Order::Natural, borrows: PhantomData }
    }

    fn raw(&self) -> sys::zks_coset_values {
        let shift = to_raw(self.shift);
        sys::zks_coset_values { columns: self.columns.raw(), shift, order: self.order.raw(), reserved: 0 }
    }
}

/// The elements of one extension of a [`Commitment`], which owns them.
#[derive(Debug)]
pub struct Extension<F> {
    parts: Vec<sys::zks_span>,
    field: PhantomData<F>,
}

// SAFETY: the addresses are of device memory that nothing writes, and the host never reads through them.
unsafe impl<F: Field> Send for Extension<F> {}
// SAFETY: as for `Send`.
unsafe impl<F: Field> Sync for Extension<F> {}

impl<F> Sealed for Extension<F> {}

impl<F: Field> Resident for Extension<F> {
    type Item = F;

    fn raw_shards(&self) -> Result<RawShards> {
        Ok(RawShards(self.parts.clone()))
    }
}

/// What the quotient of a STARK is computed from.
///
/// For a trace on the `n` powers of `g`, the expression's first columns are the [`Selector`]s. Then come the columns of
/// the traces, the periodic ones, and one for each public value. A rotation by one is a trace's next row.
#[derive(Clone, Copy, Debug)]
pub struct Quotient<'a, F, E> {
    /// Its outputs add up to the quotient. With several, a device that has few rows works on them side by side.
    pub expression: &'a Expression<E>,
    /// Of matrices of `n` rows on the subgroup.
    pub traces: &'a [&'a Commitment<F>],
    /// One period of each, whose length divides `n`.
    pub periodic: &'a [&'a [F]],
    /// Constants in the base field.
    pub public_values: &'a [F],
    /// Those that the expression reads.
    pub challenges: &'a [E],
    /// The quotient's degree is below `2^log_chunks * n`.
    pub log_chunks: u32,
}

/// The first columns of a [`Quotient`]'s expression, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// `(x^n - 1) / (x - 1)`
    FirstRow,
    /// `(x^n - 1) / (x - 1 / g)`
    LastRow,
    /// `x - 1 / g`
    Transition,
    /// `1 / (x^n - 1)`
    InverseVanishing,
}

impl Selector {
    /// Also the number of the first column of the first trace.
    pub const COUNT: usize = 4;
}

/// The extensions of some matrices to the coset of the field's generator, in bit-reversed order, and their tree.
#[derive(Debug)]
pub struct Commitment<F> {
    tree: Tree<F, Vec<Matrix<Extension<F>>>>,
    handle: Owned<sys::zks_commitment>,
}

impl<F: Field> Commitment<F> {
    /// Uploads, extends and hashes the matrices, all three overlapping. It does not wait for the devices.
    ///
    /// # Errors
    /// `LengthMismatch` unless each matrix has a power of two of rows, and those of [`Tree::new`].
    pub fn new(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scheme: Scheme<'_, F>,
        matrices: &[Values<'_, F>],
    ) -> Result<Self> {
        let raw: Vec<_> = matrices.iter().map(Values::raw).collect();
        let request = sys::zks_commit_request {
            struct_size: size_of::<sys::zks_commit_request>(),
            scheme: scheme.raw(),
            matrices: raw.as_ptr(),
            matrix_count: raw.len(),
            reserved: 0,
        };
        // SAFETY: the matrices are borrowed for the call, and the library orders what outlasts it.
        let handle = output(|handle| unsafe { sys::zks_commit(streams.as_ref().raw(), &request, handle) })?;
        Self::adopt(Owned(handle), scheme, raw.len())
    }

    /// Evaluates a quotient and commits to its chunks. Matrix `j` has the values at the points `j`, `j + 2^log_chunks` and
    /// so on, with a column for each of their coefficients.
    ///
    /// # Errors
    /// `LengthMismatch` unless the traces have one height that the periods divide, and those of
    /// [`Expression::evaluate`].
    pub fn of_quotient<E: Contains<F>>(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        scheme: Scheme<'_, F>,
        quotient: &Quotient<'_, F, E>,
    ) -> Result<Self> {
        let traces: Vec<_> = quotient.traces.iter().map(|trace| trace.handle.0).collect();
        let periodic: Vec<_> = quotient.periodic.iter().map(|period| period.span().0).collect();
        let request = sys::zks_quotient_request {
            struct_size: size_of::<sys::zks_quotient_request>(),
            scheme: scheme.raw(),
            expression: quotient.expression.handle.0,
            traces: traces.as_ptr(),
            trace_count: traces.len(),
            periodic: raw_spans(&periodic),
            public_values: quotient.public_values.span().0,
            challenges: quotient.challenges.span().0,
            log_chunks: quotient.log_chunks,
            reserved: 0,
        };
        // SAFETY: the lists have those lengths, and everything is borrowed for the call.
        let handle = output(|handle| unsafe { sys::zks_commit_quotient(streams.as_ref().raw(), &request, handle) })?;
        Self::adopt(Owned(handle), scheme, 1 << quotient.log_chunks)
    }

    /// It gives the cap, and opens rows.
    pub fn tree(&self) -> &Tree<F, Vec<Matrix<Extension<F>>>> {
        &self.tree
    }

    /// One matrix's extension, which any call that reads columns takes.
    ///
    /// # Panics
    /// If there is no such matrix.
    pub fn extension(&self, index: usize) -> Matrix<&Extension<F>> {
        self.tree.matrices()[index].by_ref()
    }

    /// Each matrix's extension.
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = Matrix<&Extension<F>>> {
        self.tree.matrices().iter().map(Matrix::by_ref)
    }

    fn adopt(handle: Owned<sys::zks_commitment>, scheme: Scheme<'_, F>, count: usize) -> Result<Self> {
        let extension = |index| {
            // SAFETY: a live handle and a valid output.
            let raw = output(|raw| unsafe { sys::zks_commitment_extension(handle.0, index, raw) })?;
            // SAFETY: the commitment keeps that list, which is never empty, for as long as it lives.
            let parts = unsafe { slice::from_raw_parts(raw.parts.parts, raw.parts.count) }.to_vec();
            Ok(Matrix::new(Extension { parts, field: PhantomData }, raw.width, Major::Column, Split::ByRows))
        };
        let extensions = (0..count).map(extension).collect::<Result<Vec<_>>>()?;
        // SAFETY: a live handle and a valid output.
        let tree = Owned(output(|tree| unsafe { sys::zks_commitment_tree(handle.0, tree) })?);
        Ok(Self { tree: Tree::over(tree, scheme.merkle, extensions)?, handle })
    }
}

impl<F: Field> Matrix<&Extension<F>> {
    /// The rows of the whole extension.
    pub fn rows(&self) -> usize {
        self.elements().parts.iter().map(|part| part.bytes).sum::<usize>() / size_of::<F>() / self.width()
    }
}
