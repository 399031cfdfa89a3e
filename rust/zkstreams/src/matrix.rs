//! Matrices that are spread over a stream set.

use std::ops::Range;

use bytemuck::Pod;
use zkstreams_sys as sys;

use crate::error::{check, zeroed_vec};
use crate::memory::raw_spans;
use crate::{Destination, Distribution, Error, ErrorKind, Refused, Result, Sharded, Source, StreamSet};

/// Which elements of a matrix lie together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    /// One column after another.
    Column,
    /// One row after another.
    Row,
}

impl Major {
    pub(crate) fn raw(self) -> sys::zks_major {
        if self == Self::Row { sys::ZKS_MAJOR_ROW } else { sys::ZKS_MAJOR_COLUMN }
    }
}

/// What the shards of a matrix divide among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Split {
    /// Each has whole columns, as transforms need.
    ByColumns,
    /// Each has whole rows, as hashes and constraints need.
    ByRows,
}

impl Split {
    pub(crate) fn raw(self) -> sys::zks_split {
        if self == Self::ByRows { sys::ZKS_SPLIT_BY_ROWS } else { sys::ZKS_SPLIT_BY_COLUMNS }
    }
}

/// A matrix whose shards each hold some of its columns or some of its rows, as a matrix of their own.
///
/// ```
/// use zkstreams::{CudaStreams, Major, Split};
///
/// let streams = CudaStreams::cpu(2)?;
/// let by_columns = streams.scatter_matrix(&[1u32, 2, 3, 4, 5, 6], 3, Major::Row, Split::ByColumns)?;
/// assert_eq!(by_columns.shards().shard(0).to_vec()?, [1, 2, 4, 5]);
/// let by_rows = by_columns.reshard(Major::Row, Split::ByRows)?;
/// assert_eq!(by_rows.shards().shard(1).to_vec()?, [4, 5, 6]);
/// assert_eq!(by_rows.to_vec(Major::Column)?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Debug)]
pub struct ShardedMatrix<T: Pod> {
    /// Consecutive. An item is as long as one of the columns or rows that they divide.
    shards: Sharded<T>,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    rows: usize,
    columns: usize,
    major: Major,
    split: Split,
}

impl Shape {
    /// How many columns or rows are divided, and their length.
    fn lines(self) -> (usize, usize) {
        if self.split == Split::ByRows { (self.rows, self.columns) } else { (self.columns, self.rows) }
    }

    /// Borrows from `shards`.
    fn raw<T>(self, shards: &[sys::zks_span]) -> sys::zks_matrix {
        sys::zks_matrix {
            struct_size: size_of::<sys::zks_matrix>(),
            shards: raw_spans(shards),
            rows: self.rows,
            columns: self.columns,
            element_bytes: size_of::<T>(),
            major: self.major.raw(),
            split: self.split.raw(),
            reserved: 0,
        }
    }
}

impl StreamSet {
    /// Divides a matrix of this many columns, from the host or any device. The shards keep its `major`.
    ///
    /// # Errors
    /// `LengthMismatch` if the source is no whole number of rows.
    pub fn scatter_matrix<S: Source + ?Sized>(
        &self,
        source: &S,
        columns: usize,
        major: Major,
        split: Split,
    ) -> Result<ShardedMatrix<S::Item>> {
        let rows = source.element_count().checked_div(columns).unwrap_or(0);
        if rows * columns != source.element_count() {
            let message =
                format!("source has length {}, which is no whole number of rows of {columns}", source.element_count());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let mut matrix = ShardedMatrix::unfilled(self, Shape { rows, columns, major, split })?;
        matrix.copy_from(source, major).map(|()| matrix)
    }
}

impl<T: Pod> ShardedMatrix<T> {
    /// A matrix of all zero bits. It may be larger than one device's memory.
    pub fn zeroed(
        streams: &(impl AsRef<StreamSet> + ?Sized),
        rows: usize,
        columns: usize,
        major: Major,
        split: Split,
    ) -> Result<Self> {
        let mut matrix = Self::unfilled_in(streams.as_ref(), rows, columns, major, split)?;
        matrix.shards.iter_mut().try_for_each(|(_, shard)| shard.fill_zero())?;
        Ok(matrix)
    }

    /// Takes shards that each hold a matrix in that `major`, where they lie. Their width is the length of a column if
    /// they are split by columns, and else that of a row.
    ///
    /// # Errors
    /// `InvalidArgument` unless they are consecutive.
    #[expect(clippy::result_large_err, reason = "the matrix is as large as the shards that come back")]
    pub fn from_shards(shards: Sharded<T>, major: Major, split: Split) -> Result<Self, Refused<Sharded<T>>> {
        if let Err(error) = shards.consecutive_spans() {
            return Err(Refused { error, value: shards });
        }
        let (lines, length) = (shards.len() / shards.width(), shards.width());
        let (rows, columns) = if split == Split::ByRows { (lines, length) } else { (length, lines) };
        Ok(Self { shards, shape: Shape { rows, columns, major, split } })
    }

    /// The height of the whole.
    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// The width of the whole.
    pub fn columns(&self) -> usize {
        self.shape.columns
    }

    /// That of each shard.
    pub fn major(&self) -> Major {
        self.shape.major
    }

    /// What the shards divide.
    pub fn split(&self) -> Split {
        self.shape.split
    }

    /// The columns or rows that one shard has. It panics if there is no such member.
    pub fn range(&self, member: usize) -> Range<usize> {
        let lines = |member| self.shards.shard(member).len() / self.shards.width();
        let first = (0..member).map(lines).sum();
        first..first + lines(member)
    }

    /// The elements as they are stored, for [vector operations](crate::vector::sharded), MSMs and your own kernels.
    pub fn shards(&self) -> &Sharded<T> {
        &self.shards
    }

    /// The elements as they are stored, to change them.
    pub fn shards_mut(&mut self) -> &mut Sharded<T> {
        &mut self.shards
    }

    /// The elements as they are stored, without the matrix's shape.
    pub fn into_shards(self) -> Sharded<T> {
        self.shards
    }

    /// A copy with that major and split, on the same streams. Each element moves once, and only the copy takes memory.
    pub fn reshard(&self, major: Major, split: Split) -> Result<Self> {
        let mut copy = Self::unfilled(self.shards.streams(), Shape { major, split, ..self.shape })?;
        copy.copy_from_matrix(self).map(|()| copy)
    }

    /// Overwrites the elements with those of a whole matrix in that `major`, on the host or any device.
    ///
    /// # Errors
    /// `LengthMismatch` unless it has as many.
    pub fn copy_from(&mut self, source: &(impl Source<Item = T> + ?Sized), major: Major) -> Result<()> {
        let whole = [source.span().0];
        // SAFETY: the source is borrowed for the call, and the shards exclusively.
        self.with_raw(|to| unsafe { sys::zks_matrix_copy(to, &Shape { major, ..self.shape }.raw::<T>(&whole)) })
    }

    /// Overwrites the elements with those of a matrix in any major and split, on any streams.
    ///
    /// # Errors
    /// `LengthMismatch` unless it has the same shape.
    pub fn copy_from_matrix(&mut self, source: &Self) -> Result<()> {
        let from = source.shards.spans();
        // SAFETY: the source is borrowed for the call, and the shards exclusively.
        self.with_raw(|to| unsafe { sys::zks_matrix_copy(to, &source.raw(&from)) })
    }

    /// Puts the matrix together in that `major`, on the host or any device.
    ///
    /// # Errors
    /// `LengthMismatch` unless the destination has as many elements.
    pub fn gather(&self, destination: &mut (impl Destination<Item = T> + ?Sized), major: Major) -> Result<()> {
        let whole = [destination.span_mut().0];
        // SAFETY: the shards are borrowed for the call, and the destination exclusively.
        self.with_raw(|from| unsafe { sys::zks_matrix_copy(&Shape { major, ..self.shape }.raw::<T>(&whole), from) })
    }

    /// Gathers into a new `Vec`.
    pub fn to_vec(&self, major: Major) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.shards.len())?;
        self.gather(&mut elements, major).map(|()| elements)
    }

    /// For rotations: a matrix whose shard `i` has the `count` rows that follow those of this one's. The first row
    /// follows the last.
    ///
    /// # Errors
    /// `InvalidArgument` unless the matrix is split by rows.
    pub fn rows_after(&self, count: usize) -> Result<Self> {
        self.neighbours(count, sys::ZKS_ROWS_AFTER)
    }

    /// For rotations: a matrix whose shard `i` has the `count` rows that come before those of this one's. The last row
    /// comes before the first.
    ///
    /// # Errors
    /// `InvalidArgument` unless the matrix is split by rows.
    pub fn rows_before(&self, count: usize) -> Result<Self> {
        self.neighbours(count, sys::ZKS_ROWS_BEFORE)
    }

    /// The caller fills every shard before it lets anyone read.
    pub(crate) fn unfilled_in(
        streams: &StreamSet,
        rows: usize,
        columns: usize,
        major: Major,
        split: Split,
    ) -> Result<Self> {
        Self::unfilled(streams, Shape { rows, columns, major, split })
    }

    /// A matrix like this one, of another height. The caller fills every shard before it lets anyone read.
    pub(crate) fn unfilled_with_rows(&self, rows: usize) -> Result<Self> {
        Self::unfilled(self.shards.streams(), Shape { rows, ..self.shape })
    }

    /// Borrows from `shards`, which are this matrix's spans.
    pub(crate) fn raw(&self, shards: &[sys::zks_span]) -> sys::zks_matrix {
        self.shape.raw::<T>(shards)
    }

    pub(crate) fn with_raw(&self, call: impl FnOnce(&sys::zks_matrix) -> sys::zks_status) -> Result<()> {
        check(call(&self.raw(&self.shards.spans())))
    }

    fn neighbours(&self, count: usize, side: sys::zks_neighbours) -> Result<Self> {
        let halos = self.unfilled_with_rows(count.saturating_mul(self.shards.streams().len()))?;
        let spans = halos.shards.spans();
        // SAFETY: the matrix is borrowed for the call, and the halos are new.
        self.with_raw(|matrix| unsafe { sys::zks_matrix_fetch_neighbours(raw_spans(&spans), matrix, side) })?;
        Ok(halos)
    }

    /// The caller fills every shard before it lets anyone read.
    fn unfilled(streams: &StreamSet, shape: Shape) -> Result<Self> {
        let (lines, length) = shape.lines();
        let items = if length == 0 { 0 } else { lines };
        Ok(Self { shards: Sharded::unfilled(streams, items, length.max(1), Distribution::Consecutive)?, shape })
    }
}
