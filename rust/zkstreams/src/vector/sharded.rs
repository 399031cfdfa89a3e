//! The operations of [`vector`](super) on [`Sharded`] vectors, and sums over their shards.
//!
//! Each shard is worked on by its own stream. The operands of a call must have the same elements in each shard, on the
//! same device, or it fails with `InvalidArgument` or `WrongDevice`; [`Sharded::redistribute`] makes them so. A call works
//! in place on its first operand unless its name ends in `_into`. None waits: an element comes as a [`PendingElement`].
//!
//! ```
//! use zkstreams::{CudaStreams, Field, bn254::Fr, vector::sharded};
//!
//! let streams = CudaStreams::cpu(2)?;
//! let mut a = streams.scatter(&[1, 2, 3].map(Fr::from_u64))?;
//! let b = streams.scatter(&[1, 10, 100].map(Fr::from_u64))?;
//! let dot = sharded::dot(&a, &b)?;
//! sharded::mul(&mut a, &b)?;
//! assert_eq!(sharded::sum(&a)?.wait()?, dot.wait()?);
//! # Ok::<(), zkstreams::Error>(())
//! ```

use zkstreams_sys as sys;

use crate::error::check;
use crate::sharded::RawSharded;
use crate::{
    DeviceVec, ExtensionField, Field, Major, Order, PendingElement, Result, Sharded, ShardedMatrix, Source, Split,
};

/// One call of the library. Whoever sets its output has that exclusively, and its inputs shared.
struct Call<'a, F> {
    request: sys::zks_sharded_request,
    output: Option<RawSharded>,
    inputs: Vec<RawSharded>,
    constants: &'a [F],
}

impl<'a, F: Field> Call<'a, F> {
    fn new(op: sys::zks_sharded_op, inputs: impl Into<Vec<RawSharded>>, constants: &'a [F]) -> Self {
        let struct_size = size_of::<sys::zks_sharded_request>();
        let request = sys::zks_sharded_request { struct_size, field: F::ID, op, ..Default::default() };
        Self { request, output: None, inputs: inputs.into(), constants }
    }

    fn writing<T: bytemuck::Pod>(self, output: &mut Sharded<T>) -> Self {
        Self { output: Some(output.raw()), ..self }
    }

    fn run(mut self) -> Result<()> {
        self.request.output = self.output.as_ref().map(RawSharded::borrowed).unwrap_or_default();
        self.request.inputs.iter_mut().zip(&self.inputs).for_each(|(raw, input)| *raw = input.borrowed());
        self.request.constants = self.constants.span().0;
        // SAFETY: see above; the request borrows from `self`, and the library checks layouts and devices.
        check(unsafe { sys::zks_sharded_compute(&self.request) })
    }

    /// The element goes to the first stream of `near`.
    fn run_for_value(mut self, near: &Sharded<F>) -> Result<PendingElement<F>> {
        // SAFETY: returned only if the call, which writes it, succeeds.
        let value = unsafe { DeviceVec::uninitialized(&near.streams()[0], 1) }?;
        self.request.value = value.raw();
        self.run().and_then(|()| PendingElement::new(value))
    }
}

macro_rules! binary {
    ($name:ident, $into:ident, $op:ident, $sign:literal) => {
        #[doc = concat!("`out[i] = a[i] ", $sign, " b[i]`")]
        pub fn $into<F: Field>(out: &mut Sharded<F>, a: &Sharded<F>, b: &Sharded<F>) -> Result<()> {
            Call::<F>::new(sys::$op, [a.raw(), b.raw()], &[]).writing(out).run()
        }

        #[doc = concat!("`a[i] ", $sign, "= b[i]`")]
        pub fn $name<F: Field>(a: &mut Sharded<F>, b: &Sharded<F>) -> Result<()> {
            Call::<F>::new(sys::$op, [a.raw(), b.raw()], &[]).writing(a).run()
        }
    };
}

binary!(add, add_into, ZKS_VEC_ADD, "+");
binary!(sub, sub_into, ZKS_VEC_SUB, "-");
binary!(mul, mul_into, ZKS_VEC_MUL, "*");

/// `a[i] *= factor`
pub fn scale<F: Field>(a: &mut Sharded<F>, factor: F) -> Result<()> {
    Call::new(sys::ZKS_VEC_SCALE, [a.raw()], &[factor]).writing(a).run()
}

/// `a[i] = (a[i] * b[i] - c[i]) * factor`, the pointwise step of a quotient.
pub fn mul_sub_scale<F: Field>(a: &mut Sharded<F>, b: &Sharded<F>, c: &Sharded<F>, factor: F) -> Result<()> {
    Call::new(sys::ZKS_VEC_MUL_SUB_SCALE, [a.raw(), b.raw(), c.raw()], &[factor]).writing(a).run()
}

/// `a[i] *= base[i]`, for a vector over an extension and one over its base field.
pub fn mul_by_base<E: ExtensionField>(a: &mut Sharded<E>, base: &Sharded<E::Base>) -> Result<()> {
    Call::<E>::new(sys::ZKS_SHARDED_MUL_MIXED, [a.raw(), base.raw()], &[]).writing(a).run()
}

/// `out[i] = a[i] * base[i]`, for a vector over an extension and one over its base field.
pub fn mul_by_base_into<E: ExtensionField>(
    out: &mut Sharded<E>,
    a: &Sharded<E>,
    base: &Sharded<E::Base>,
) -> Result<()> {
    Call::<E>::new(sys::ZKS_SHARDED_MUL_MIXED, [a.raw(), base.raw()], &[]).writing(out).run()
}

/// `out[i] = base[i] * factor`, for a vector over the base field and one element of the extension.
pub fn scale_base_into<E: ExtensionField>(out: &mut Sharded<E>, base: &Sharded<E::Base>, factor: E) -> Result<()> {
    Call::new(sys::ZKS_SHARDED_SCALE_BASE, [base.raw()], &[factor]).writing(out).run()
}

/// From any plain integers to field elements.
pub fn to_montgomery_into<F: Field>(out: &mut Sharded<F>, plain: &Sharded<F::Plain>) -> Result<()> {
    Call::<F>::new(sys::ZKS_VEC_TO_MONTGOMERY, [plain.raw()], &[]).writing(out).run()
}

/// From field elements to integers below the prime.
pub fn from_montgomery_into<F: Field>(out: &mut Sharded<F::Plain>, a: &Sharded<F>) -> Result<()> {
    Call::<F>::new(sys::ZKS_VEC_FROM_MONTGOMERY, [a.raw()], &[]).writing(out).run()
}

/// `a[i] *= start * base^i`, where `i` counts over the whole vector, which is stored in `order`. Unless the shards are
/// consecutive, or cyclic and in natural order, they pass through a consecutive copy.
pub fn mul_by_powers<F: Field>(a: &mut Sharded<F>, start: F, base: F, order: Order) -> Result<()> {
    let constants = [start, base];
    let mut call = Call::new(sys::ZKS_SHARDED_MUL_BY_POWERS, [a.raw()], &constants).writing(a);
    call.request.order = order.raw();
    call.run()
}

/// Inverts every element. Zeros stay zero.
pub fn batch_inverse<F: Field>(a: &mut Sharded<F>) -> Result<()> {
    Call::<F>::new(sys::ZKS_SHARDED_BATCH_INVERSE, [a.raw()], &[]).writing(a).run()
}

/// Reverses the bits of the indexes of the items. It takes scratch of the vector's size.
///
/// # Errors
/// `LengthMismatch` unless their number is a power of two.
pub fn bit_reverse<F: Field>(a: &mut Sharded<F>) -> Result<()> {
    let mut call = Call::<F>::new(sys::ZKS_SHARDED_BIT_REVERSE, [a.raw()], &[]).writing(a);
    call.request.width = a.width();
    call.run()
}

/// The transpose of the matrix whose rows are the items, in consecutive shards. Item `i` is element `i` of each.
pub fn transpose<F: Field>(matrix: &Sharded<F>) -> Result<Sharded<F>> {
    let items = matrix.len() / matrix.width();
    let transposed =
        ShardedMatrix::<F>::unfilled_in(matrix.streams(), items, matrix.width(), Major::Column, Split::ByColumns)?;
    matrix.with_consecutive_spans(|rows| {
        let from = sys::zks_matrix { major: sys::ZKS_MAJOR_ROW, split: sys::ZKS_SPLIT_BY_ROWS, ..transposed.raw(rows) };
        // SAFETY: the source is borrowed for the call, and the destination is new.
        transposed.with_raw(|to| unsafe { sys::zks_matrix_copy(to, &from) })
    })?;
    Ok(transposed.into_shards())
}

/// The sum of all elements.
pub fn sum<F: Field>(a: &Sharded<F>) -> Result<PendingElement<F>> {
    Call::new(sys::ZKS_SHARDED_SUM, [a.raw()], &[]).run_for_value(a)
}

/// The sum of all `a[i] * b[i]`.
pub fn dot<F: Field>(a: &Sharded<F>, b: &Sharded<F>) -> Result<PendingElement<F>> {
    Call::new(sys::ZKS_SHARDED_DOT, [a.raw(), b.raw()], &[]).run_for_value(a)
}

/// The value at `point` of the polynomial with these coefficients, lowest first. Unless the shards are consecutive or
/// cyclic, they pass through a consecutive copy.
pub fn evaluate<F: Field>(coefficients: &Sharded<F>, point: F) -> Result<PendingElement<F>> {
    Call::new(sys::ZKS_SHARDED_EVALUATE, [coefficients.raw()], &[point]).run_for_value(coefficients)
}

/// Replaces a polynomial by its quotient by `x - point`, whose top coefficient is zero, and gives the remainder: its
/// value at that point. Unless the shards are consecutive, they pass through a consecutive copy.
pub fn divide_by_linear<F: Field>(coefficients: &mut Sharded<F>, point: F) -> Result<PendingElement<F>> {
    let constants = [point];
    let call = Call::new(sys::ZKS_SHARDED_DIVIDE_BY_LINEAR, [coefficients.raw()], &constants).writing(coefficients);
    call.run_for_value(coefficients)
}
