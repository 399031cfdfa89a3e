//! The columns that a call works on.

use zkstreams_sys as sys;

use self::raw::{Collect, RawColumns};
use crate::{Field, Major, Resident, ResidentMut, Result, Sharded, ShardedMatrix, Split};

/// Columns that a call can read, numbered from zero. They are any of these:
///
/// - One vector: a [`DeviceVec`](crate::DeviceVec), a [`DeviceSlice`](crate::DeviceSlice) or a consecutive
///   [`Sharded`](crate::Sharded), or a reference to one.
/// - A [`ShardedMatrix`] or a reference to one, or a [`Matrix`].
/// - An array, slice or `Vec` of columns, or a pair of them, one after another.
///
/// Neighbouring vectors share their launches if they have one length and are sharded alike over the same devices. The
/// first one's streams then work on them all.
pub trait Columns: Collect {
    /// The field of the elements.
    type Item: Field;
}

/// Columns that a call can write. The call must borrow them exclusively.
pub trait ColumnsMut: Columns {}

/// A field whose points and weights can meet columns over `S`: that field itself, or an extension of it.
pub trait Contains<S: Field>: Field {}

impl<F: Field> Contains<F> for F {}

/// A vector, or a reference to one, seen as a matrix.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<R> {
    elements: R,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    width: usize,
    height: Option<usize>,
    major: Major,
    split: Split,
}

impl Shape {
    const VECTOR: Self = Self { width: 1, height: None, major: Major::Row, split: Split::ByRows };
}

impl<R: Resident> Matrix<R> {
    /// Each shard is a matrix of its own in that `major`, with the next of the rows or of the `width` columns.
    pub fn new(elements: R, width: usize, major: Major, split: Split) -> Self {
        Self { elements, shape: Shape { width, height: None, major, split } }
    }

    /// Rows of `width` elements, one after another. Each shard has whole rows.
    pub fn row_major(elements: R, width: usize) -> Self {
        Self::new(elements, width, Major::Row, Split::ByRows)
    }

    /// `width` columns, one after another. Each shard has whole columns.
    pub fn column_major(elements: R, width: usize) -> Self {
        Self::new(elements, width, Major::Column, Split::ByColumns)
    }

    /// Takes only the first `height` rows, and leaves the others as they are. The first rows of a bit-reversed
    /// extension are the values on a smaller coset.
    #[must_use]
    pub fn first_rows(mut self, height: usize) -> Self {
        self.shape.height = Some(height);
        self
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.shape.width
    }

    /// The vector that it was made of.
    pub fn elements(&self) -> &R {
        &self.elements
    }

    /// Borrows the vector, as the same matrix.
    pub fn by_ref(&self) -> Matrix<&R> {
        Matrix { elements: &self.elements, shape: self.shape }
    }
}

impl<F: Field> ShardedMatrix<F> {
    /// Borrows the matrix as one of which a call can take [the first rows](Matrix::first_rows).
    pub fn view(&self) -> Matrix<&Sharded<F>> {
        Matrix::new(self.shards(), self.columns(), self.major(), self.split())
    }
}

pub(crate) mod raw {
    use super::{Resident, Result, Shape, sys};
    use crate::memory::raw_spans;
    use crate::{Error, ErrorKind};

    /// Other crates cannot name it, so only the types here are columns.
    pub trait Collect {
        /// Appends its matrices.
        fn collect_into(&self, columns: &mut RawColumns) -> Result<()>;
    }

    /// Owns the lists that a `zks_poly_columns` points to.
    #[derive(Default)]
    pub struct RawColumns {
        /// Growing this does not move the spans that the matrices point to.
        parts: Vec<Vec<sys::zks_span>>,
        matrices: Vec<sys::zks_poly_matrix>,
    }

    impl RawColumns {
        pub(crate) fn of(columns: &(impl Collect + ?Sized)) -> Result<Self> {
            let mut raw = Self::default();
            columns.collect_into(&mut raw)?;
            // As an input, the library would take that to mean a call in place.
            if raw.matrices.is_empty() {
                return Err(Error::new(ErrorKind::InvalidArgument, "the list of columns is empty"));
            }
            Ok(raw)
        }

        /// Borrows from `self`.
        pub(crate) fn raw(&self) -> sys::zks_poly_columns {
            sys::zks_poly_columns { matrices: self.matrices.as_ptr(), count: self.matrices.len() }
        }

        /// One whole matrix, which may be in any memory.
        #[cfg(feature = "expressions")]
        pub(crate) fn of_span(span: sys::zks_span, width: usize, major: crate::Major) -> Self {
            let parts = vec![span];
            let matrix =
                sys::zks_poly_matrix { parts: raw_spans(&parts), width, major: major.raw(), ..Default::default() };
            Self { parts: vec![parts], matrices: vec![matrix] }
        }

        /// They point into `self`.
        #[cfg(feature = "expressions")]
        pub(crate) fn matrices(&self) -> &[sys::zks_poly_matrix] {
            &self.matrices
        }

        #[cfg(feature = "stark")]
        pub(crate) fn first_height(&self, element_bytes: usize) -> usize {
            let bytes: usize = self.parts[0].iter().map(|part| part.bytes).sum();
            match self.matrices[0].height {
                0 => (bytes / element_bytes).checked_div(self.matrices[0].width).unwrap_or(0),
                height => height,
            }
        }

        pub(super) fn push(&mut self, elements: &(impl Resident + ?Sized), shape: Shape) -> Result<()> {
            let Shape { width, height, major, split } = shape;
            // The library would take that to mean all rows.
            if height == Some(0) {
                return Err(Error::new(ErrorKind::LengthMismatch, "first_rows is 0, but a column needs a row"));
            }
            self.parts.push(elements.raw_shards()?.0);
            let parts = raw_spans(&self.parts[self.parts.len() - 1]);
            let (major, split) = (major.raw(), split.raw());
            self.matrices.push(sys::zks_poly_matrix { parts, width, height: height.unwrap_or(0), major, split });
            Ok(())
        }
    }
}

impl<R: Resident<Item: Field> + ?Sized> Collect for R {
    fn collect_into(&self, columns: &mut RawColumns) -> Result<()> {
        columns.push(self, Shape::VECTOR)
    }
}

impl<R: Resident<Item: Field> + ?Sized> Columns for R {
    type Item = R::Item;
}

impl<R: ResidentMut<Item: Field> + ?Sized> ColumnsMut for R {}

impl<R: Resident> Collect for Matrix<R> {
    fn collect_into(&self, columns: &mut RawColumns) -> Result<()> {
        columns.push(&self.elements, self.shape)
    }
}

impl<R: Resident<Item: Field>> Columns for Matrix<R> {
    type Item = R::Item;
}

impl<R: ResidentMut<Item: Field>> ColumnsMut for Matrix<R> {}

macro_rules! sharded_matrix {
    ($($matrix:ty),*) => {$(
        impl<F: Field> Collect for $matrix {
            fn collect_into(&self, columns: &mut RawColumns) -> Result<()> {
                self.view().collect_into(columns)
            }
        }

        impl<F: Field> Columns for $matrix {
            type Item = F;
        }
    )*};
}

sharded_matrix!(ShardedMatrix<F>, &ShardedMatrix<F>, &mut ShardedMatrix<F>);

impl<F: Field> ColumnsMut for ShardedMatrix<F> {}
impl<F: Field> ColumnsMut for &mut ShardedMatrix<F> {}

impl<A: Collect, B: Collect> Collect for (A, B) {
    fn collect_into(&self, columns: &mut RawColumns) -> Result<()> {
        self.0.collect_into(columns)?;
        self.1.collect_into(columns)
    }
}

impl<A: Columns, B: Columns<Item = A::Item>> Columns for (A, B) {
    type Item = A::Item;
}

impl<A: ColumnsMut, B: ColumnsMut<Item = A::Item>> ColumnsMut for (A, B) {}

macro_rules! list {
    ($list:ty $(, $($generics:tt)*)?) => {
        impl<C: Collect, $($($generics)*)?> Collect for $list {
            fn collect_into(&self, columns: &mut RawColumns) -> Result<()> {
                self.iter().try_for_each(|member| member.collect_into(columns))
            }
        }

        impl<C: Columns, $($($generics)*)?> Columns for $list {
            type Item = C::Item;
        }

        impl<C: ColumnsMut, $($($generics)*)?> ColumnsMut for $list {}
    };
}

list!([C]);
list!([C; N], const N: usize);
list!(Vec<C>);
