//! Number-theoretic transforms and low-degree extensions.

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::field::{from_raw, to_raw};
use crate::memory::raw_spans;
use crate::{
    Destination, DeviceSlice, Distribution, Error, ErrorKind, Field, Result, Sharded, ShardedMatrix, Source, Stream,
    StreamSet,
};

/// The order of the elements of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Element `i` is at position `i`.
    Natural,
    /// Element `i` is at the position with the bits of `i` reversed.
    BitReversed,
}

impl Order {
    pub(crate) fn raw(self) -> sys::zks_order {
        if self == Self::BitReversed { sys::ZKS_ORDER_BIT_REVERSED } else { sys::ZKS_ORDER_NATURAL }
    }
}

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// From coefficients to evaluations.
    Forward,
    /// From evaluations to coefficients.
    Inverse,
}

impl Direction {
    fn raw(self) -> sys::zks_direction {
        if self == Self::Inverse { sys::ZKS_DIRECTION_INVERSE } else { sys::ZKS_DIRECTION_FORWARD }
    }
}

/// How the columns of a batch lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// This many columns, one after another.
    Columns(usize),
    /// Columns that start a stride of elements apart. The gaps are not touched, and the last may be missing.
    Strided {
        /// How many.
        columns: usize,
        /// Of the input.
        input_stride: usize,
        /// Of the output.
        output_stride: usize,
    },
    /// A row-major matrix of this width.
    RowMajor(usize),
}

/// A plan for transforms between the coefficients of polynomials and their values at `shift * root^i`.
///
/// It is plain data: each device caches the twiddles of the plans that it has run. Device data is transformed where it
/// lies. Host data is divided by columns over the streams, with transfers and kernels overlapping, and one long column is
/// sharded.
///
/// ```
/// use zkstreams::{CudaStreams, Field, Layout, Ntt, Order, bn254::Fr};
///
/// let streams = CudaStreams::auto()?;
/// let mut columns = [1, 1, 7, 0].map(Fr::from_u64); // 1 + x, and 7
/// let plan = Ntt::new(1)?.with_layout(Layout::Columns(2)).with_evaluation_order(Order::BitReversed);
/// plan.forward(&streams, &mut columns)?;
/// assert_eq!(columns, [2, 0, 7, 7].map(Fr::from_u64));
/// # Ok::<(), zkstreams::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Ntt<F: Field> {
    pub(crate) plan: sys::zks_ntt_plan,
    field: PhantomData<F>,
}

impl<F: Field> Ntt<F> {
    /// For one column of `2^log_size` elements in natural order, with no shift and the root of arkworks or Plonky3.
    ///
    /// # Errors
    /// `Unsupported` if the field has no transform, and `InvalidArgument` if `log_size` exceeds its two-adicity.
    pub fn new(log_size: u32) -> Result<Self> {
        let mut plan = sys::zks_ntt_plan { struct_size: size_of::<sys::zks_ntt_plan>(), ..Default::default() };
        // SAFETY: the struct has the size that it states.
        check(unsafe { sys::zks_ntt_plan_init(F::ID, log_size, &mut plan) })?;
        Ok(Self { plan, field: PhantomData })
    }

    /// The same from a length, which must be a power of two.
    pub fn for_len(len: usize) -> Result<Self> {
        if !len.is_power_of_two() {
            return Err(Error::new(ErrorKind::LengthMismatch, format!("len is {len}, which is no power of two")));
        }
        Self::new(len.ilog2())
    }

    /// Uses another root of unity, whose order must be the size. Libraries differ in theirs.
    pub fn with_root(mut self, root: F) -> Result<Self> {
        self.plan.root = to_raw(root);
        self.checked()
    }

    /// Evaluates on a coset. The shift must not be zero.
    pub fn with_shift(mut self, shift: F) -> Result<Self> {
        self.plan.shift = to_raw(shift);
        self.checked()
    }

    /// Sets the order of the input of `forward` and the output of `inverse`.
    #[must_use]
    pub fn with_coefficient_order(mut self, order: Order) -> Self {
        self.plan.coefficient_order = order.raw();
        self
    }

    /// Sets the order of the output of `forward` and `extend`, and the input of `inverse`. Natural coefficients with
    /// bit-reversed evaluations are fastest.
    #[must_use]
    pub fn with_evaluation_order(mut self, order: Order) -> Self {
        self.plan.evaluation_order = order.raw();
        self
    }

    /// Transforms a batch.
    #[must_use]
    pub fn with_layout(mut self, layout: Layout) -> Self {
        let plan = &mut self.plan;
        (plan.major, plan.columns, plan.input_stride, plan.output_stride) = match layout {
            Layout::Columns(columns) => (sys::ZKS_MAJOR_COLUMN, columns, 0, 0),
            Layout::Strided { columns, input_stride, output_stride } => {
                (sys::ZKS_MAJOR_COLUMN, columns, input_stride, output_stride)
            }
            Layout::RowMajor(width) => (sys::ZKS_MAJOR_ROW, width, 0, 0),
        };
        self
    }

    /// The length of a column.
    pub fn size(&self) -> usize {
        1 << self.plan.log_size
    }

    /// The root of unity.
    pub fn root(&self) -> F {
        from_raw(self.plan.root)
    }

    /// The shift; one for the subgroup itself.
    pub fn shift(&self) -> F {
        from_raw(self.plan.shift)
    }

    /// From coefficients to evaluations, in place.
    pub fn forward(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        data: &mut (impl Destination<Item = F> + ?Sized),
    ) -> Result<()> {
        let span = data.span_mut().0;
        self.run(streams.as_ref(), Direction::Forward, span, span)
    }

    /// From evaluations to coefficients, in place.
    pub fn inverse(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        data: &mut (impl Destination<Item = F> + ?Sized),
    ) -> Result<()> {
        let span = data.span_mut().0;
        self.run(streams.as_ref(), Direction::Inverse, span, span)
    }

    /// From coefficients to evaluations, leaving the input as it is.
    pub fn forward_into(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        output: &mut (impl Destination<Item = F> + ?Sized),
        input: &(impl Source<Item = F> + ?Sized),
    ) -> Result<()> {
        self.run(streams.as_ref(), Direction::Forward, output.span_mut().0, input.span().0)
    }

    /// From evaluations to coefficients, leaving the input as it is.
    pub fn inverse_into(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        output: &mut (impl Destination<Item = F> + ?Sized),
        input: &(impl Source<Item = F> + ?Sized),
    ) -> Result<()> {
        self.run(streams.as_ref(), Direction::Inverse, output.span_mut().0, input.span().0)
    }

    /// The low-degree extension to this plan's points, from columns `2^log_blowup` times shorter that hold values at
    /// the powers of `root^(2^log_blowup)`, in `input_order`. It needs no memory but the output and twiddles.
    pub fn extend_into(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        log_blowup: u32,
        input_order: Order,
        output: &mut (impl Destination<Item = F> + ?Sized),
        input: &(impl Source<Item = F> + ?Sized),
    ) -> Result<()> {
        self.run_extension(streams.as_ref(), log_blowup, input_order, output.span_mut().0, input.span().0)
    }

    /// The same in place: each column starts with its input, and the rest of it is ignored.
    pub fn extend(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        log_blowup: u32,
        input_order: Order,
        data: &mut (impl Destination<Item = F> + ?Sized),
    ) -> Result<()> {
        let (mut in_place, output) = (*self, data.span_mut().0);
        let mut input = output;
        if self.plan.major == sys::ZKS_MAJOR_ROW {
            input.bytes = output.bytes.checked_shr(log_blowup).unwrap_or(0);
        } else {
            in_place.plan.input_stride = self.plan.output_stride.max(self.size());
        }
        in_place.run_extension(streams.as_ref(), log_blowup, input_order, output, input)
    }

    /// Transforms a batch whose items are whole columns, as `scatter_items` with the size as width gives. The number of
    /// columns follows from the shards.
    pub fn transform_columns(&self, direction: Direction, batch: &mut Sharded<F>) -> Result<()> {
        if !batch.width().is_multiple_of(self.size()) {
            let message = format!("items of width {} are not whole columns of {}", batch.width(), self.size());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        // SAFETY: exclusive shards, whose lengths the library checks.
        check(unsafe { sys::zks_ntt_columns(&self.plan, direction.raw(), raw_spans(&batch.spans())) })
    }

    /// Transforms each column of a matrix in place. The plan's layout is not used. A matrix that is split by rows passes
    /// through a copy that is split by columns.
    ///
    /// # Errors
    /// `LengthMismatch` unless it has as many rows as the plan's size.
    pub fn transform_matrix(&self, direction: Direction, matrix: &mut ShardedMatrix<F>) -> Result<()> {
        // SAFETY: exclusive shards, whose lengths the library checks.
        matrix.with_raw(|matrix| unsafe { sys::zks_matrix_ntt(&self.plan, direction.raw(), matrix) })
    }

    /// The [low-degree extension](Self::extend_into) of each column, as a new matrix with the same major and split. The
    /// plan's layout is not used. A matrix that is split by rows passes through copies that are split by columns.
    ///
    /// # Errors
    /// `LengthMismatch` unless the plan's size is `2^log_blowup` times its number of rows.
    pub fn extend_matrix(
        &self,
        log_blowup: u32,
        input_order: Order,
        input: &ShardedMatrix<F>,
    ) -> Result<ShardedMatrix<F>> {
        let mut output = input.unfilled_with_rows(self.size())?;
        self.extend_matrix_into(log_blowup, input_order, &mut output, input).map(|()| output)
    }

    /// [`extend_matrix`](Self::extend_matrix) into a matrix of any major and split, on any streams.
    pub fn extend_matrix_into(
        &self,
        log_blowup: u32,
        input_order: Order,
        output: &mut ShardedMatrix<F>,
        input: &ShardedMatrix<F>,
    ) -> Result<()> {
        let from = input.shards().spans();
        // SAFETY: an exclusive output and a shared input, whose shapes the library checks.
        output.with_raw(|to| unsafe {
            sys::zks_matrix_lde(&self.plan, log_blowup, input_order.raw(), to, &input.raw(&from))
        })
    }

    /// One transform over `g` shards, where `g` is a power of two up to 512 and `g * g` is at most the size. The
    /// coefficients are in natural order, and the evaluations end up consecutive. Each shard needs scratch of its own size.
    ///
    /// Cyclic coefficients with bit-reversed evaluations take one all-to-all, and each departure from that one more.
    pub fn forward_sharded(&self, data: &mut Sharded<F>) -> Result<()> {
        self.run_sharded(Direction::Forward, data.distribution(), data)?;
        data.redistributed(Distribution::Consecutive);
        Ok(())
    }

    /// The inverse of [`forward_sharded`](Self::forward_sharded), which leaves the coefficients distributed as asked.
    pub fn inverse_sharded(&self, data: &mut Sharded<F>, coefficients: Distribution) -> Result<()> {
        data.consecutive_spans()?;
        self.run_sharded(Direction::Inverse, coefficients, data)?;
        data.redistributed(coefficients);
        Ok(())
    }

    /// The local steps of a sharded transform, for callers who do the exchanges themselves.
    pub fn steps(&self, direction: Direction, coefficients: Distribution, shards: usize) -> Result<NttSteps<F>> {
        let raw_coefficients = coefficients.raw()?;
        // SAFETY: a valid plan and output.
        let count = output(|count| unsafe {
            sys::zks_ntt_step_count(&self.plan, direction.raw(), raw_coefficients, shards, count)
        })?;
        Ok(NttSteps { ntt: *self, direction, coefficients, shards, count })
    }

    fn checked(self) -> Result<Self> {
        // SAFETY: a valid plan.
        check(unsafe { sys::zks_ntt_plan_check(&self.plan) }).map(|()| self)
    }

    /// Every caller has the output exclusively and the input shared.
    fn run(
        &self,
        streams: &StreamSet,
        direction: Direction,
        output: sys::zks_span,
        input: sys::zks_span,
    ) -> Result<()> {
        // SAFETY: see above; the library checks the lengths.
        check(unsafe { sys::zks_ntt(streams.raw(), &self.plan, direction.raw(), output, input) })
    }

    /// Every caller has the output exclusively, and the input shared or inside it.
    fn run_extension(
        &self,
        streams: &StreamSet,
        log_blowup: u32,
        order: Order,
        output: sys::zks_span,
        input: sys::zks_span,
    ) -> Result<()> {
        // SAFETY: see above; the library checks the lengths.
        check(unsafe { sys::zks_lde(streams.raw(), &self.plan, log_blowup, order.raw(), output, input) })
    }

    fn run_sharded(&self, direction: Direction, coefficients: Distribution, data: &mut Sharded<F>) -> Result<()> {
        if data.width() != 1 {
            let message = format!("a sharded transform needs items of width 1, not {}", data.width());
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        // SAFETY: exclusive shards, whose lengths the library checks.
        check(unsafe {
            sys::zks_ntt_sharded(&self.plan, direction.raw(), coefficients.raw()?, raw_spans(&data.spans()))
        })
    }
}

/// A sharded transform as steps to run on every shard, with an all-to-all (see [`Sharded::all_to_all`]) between each
/// step and the next.
#[derive(Clone, Copy, Debug)]
pub struct NttSteps<F: Field> {
    ntt: Ntt<F>,
    direction: Direction,
    coefficients: Distribution,
    shards: usize,
    count: usize,
}

impl<F: Field> NttSteps<F> {
    /// Two to four.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs one step of one shard. It may overwrite its input.
    pub fn run(
        &self,
        stream: &Stream,
        shard: usize,
        step: usize,
        output: &mut DeviceSlice<F>,
        input: &mut DeviceSlice<F>,
    ) -> Result<()> {
        let (direction, coefficients) = (self.direction.raw(), self.coefficients.raw()?);
        // SAFETY: two exclusive spans, whose lengths the library checks.
        check(unsafe {
            sys::zks_ntt_step(
                stream.raw(),
                &self.ntt.plan,
                direction,
                coefficients,
                shard,
                self.shards,
                step,
                output.raw(),
                input.raw(),
            )
        })
    }
}
