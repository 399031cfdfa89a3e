//! Arithmetic on vectors of field elements, so that a polynomial need not leave its device between transforms.
//!
//! All operands must have one length and be on the stream's device. Calls return at once, except those that return an
//! element.
//!
//! ```
//! use zkstreams::{CudaStreams, DeviceVec, Field, bn254::Fr, vector};
//!
//! let streams = CudaStreams::auto()?;
//! let mut poly = DeviceVec::from_slice(&streams[0], &[5, 0, 1].map(Fr::from_u64))?; // x^2 + 5
//! assert_eq!(vector::evaluate(&streams[0], &poly, Fr::from_u64(3))?, Fr::from_u64(14));
//! vector::divide_by_linear(&streams[0], &mut poly, Fr::from_u64(3))?;
//! assert_eq!(poly.to_vec()?, [3, 1, 0].map(Fr::from_u64)); // x + 3
//! # Ok::<(), zkstreams::Error>(())
//! ```

use zkstreams_sys as sys;

use crate::error::check;
use crate::field::to_raw;
use crate::memory::raw_spans;
use crate::{Destination, DeviceSlice, Field, Order, Result, Stream};

/// Every caller has `out` exclusively and the inputs shared.
fn map<F: Field>(
    stream: &Stream,
    op: sys::zks_vec_op,
    out: sys::zks_span,
    inputs: &[sys::zks_span],
    factor: F,
) -> Result<()> {
    // SAFETY: see above; the library checks lengths and devices.
    check(unsafe { sys::zks_vec_map(stream.raw(), F::ID, op, out, raw_spans(inputs), &to_raw(factor)) })
}

macro_rules! binary {
    ($name:ident, $assign:ident, $op:ident, $sign:literal) => {
        #[doc = concat!("`out[i] = a[i] ", $sign, " b[i]`")]
        pub fn $name<F: Field>(
            stream: &Stream,
            out: &mut DeviceSlice<F>,
            a: &DeviceSlice<F>,
            b: &DeviceSlice<F>,
        ) -> Result<()> {
            map(stream, sys::$op, out.raw(), &[a.raw(), b.raw()], F::zeroed())
        }

        #[doc = concat!("`a[i] ", $sign, "= b[i]`")]
        pub fn $assign<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>, b: &DeviceSlice<F>) -> Result<()> {
            map(stream, sys::$op, a.raw(), &[a.raw(), b.raw()], F::zeroed())
        }
    };
}

binary!(add, add_assign, ZKS_VEC_ADD, "+");
binary!(sub, sub_assign, ZKS_VEC_SUB, "-");
binary!(mul, mul_assign, ZKS_VEC_MUL, "*");

/// `a[i] *= factor`
pub fn scale<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>, factor: F) -> Result<()> {
    map(stream, sys::ZKS_VEC_SCALE, a.raw(), &[a.raw()], factor)
}

/// `a[i] = (a[i] * b[i] - c[i]) * factor`, the pointwise step of a quotient.
pub fn mul_sub_scale<F: Field>(
    stream: &Stream,
    a: &mut DeviceSlice<F>,
    b: &DeviceSlice<F>,
    c: &DeviceSlice<F>,
    factor: F,
) -> Result<()> {
    map(stream, sys::ZKS_VEC_MUL_SUB_SCALE, a.raw(), &[a.raw(), b.raw(), c.raw()], factor)
}

/// Turns any plain integers into field elements, in place, and returns them as such.
pub fn to_montgomery<'a, F: Field>(
    stream: &Stream,
    plain: &'a mut DeviceSlice<F::Plain>,
) -> Result<&'a mut DeviceSlice<F>> {
    map(stream, sys::ZKS_VEC_TO_MONTGOMERY, plain.raw(), &[plain.raw()], F::zeroed()).map(|()| plain.cast_mut())
}

/// Turns field elements into integers below the prime, in place, and returns them as such.
pub fn from_montgomery<'a, F: Field>(
    stream: &Stream,
    a: &'a mut DeviceSlice<F>,
) -> Result<&'a mut DeviceSlice<F::Plain>> {
    map(stream, sys::ZKS_VEC_FROM_MONTGOMERY, a.raw(), &[a.raw()], F::zeroed()).map(|()| a.cast_mut())
}

/// `a[i] *= start * base^i`, where `a` is stored in `order`.
pub fn mul_by_powers<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>, start: F, base: F, order: Order) -> Result<()> {
    // SAFETY: an exclusive span, and elements that outlive the call.
    check(unsafe {
        sys::zks_vec_mul_powers(stream.raw(), F::ID, a.raw(), a.raw(), &to_raw(start), &to_raw(base), order.raw())
    })
}

/// Inverts every element. Zeros stay zero.
pub fn batch_inverse<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>) -> Result<()> {
    // SAFETY: an exclusive span.
    check(unsafe { sys::zks_vec_invert(stream.raw(), F::ID, a.raw(), a.raw()) })
}

/// Reverses the bits of the row indexes of a row-major matrix. A vector has width 1.
pub fn bit_reverse<F: Field>(stream: &Stream, matrix: &mut DeviceSlice<F>, width: usize) -> Result<()> {
    // SAFETY: an exclusive span.
    check(unsafe { sys::zks_vec_bit_reverse(stream.raw(), F::ID, matrix.raw(), matrix.raw(), width) })
}

/// Writes the transpose of a row-major matrix of this width.
pub fn transpose<F: Field>(
    stream: &Stream,
    out: &mut DeviceSlice<F>,
    matrix: &DeviceSlice<F>,
    width: usize,
) -> Result<()> {
    // SAFETY: an exclusive output and a shared input.
    check(unsafe { sys::zks_vec_transpose(stream.raw(), F::ID, out.raw(), matrix.raw(), width) })
}

/// The value at `point` of the polynomial with these coefficients, lowest first.
pub fn evaluate<F: Field>(stream: &Stream, coefficients: &DeviceSlice<F>, point: F) -> Result<F> {
    let mut value = [F::zeroed()];
    // SAFETY: a shared input, and a host output that is written before the call returns.
    check(unsafe {
        sys::zks_vec_evaluate(stream.raw(), F::ID, coefficients.raw(), &to_raw(point), value.span_mut().0)
    })?;
    Ok(value[0])
}

/// Replaces a polynomial by its quotient by `x - point`, whose top coefficient is zero. The remainder, which
/// [`evaluate`] gives beforehand, is dropped.
pub fn divide_by_linear<F: Field>(stream: &Stream, coefficients: &mut DeviceSlice<F>, point: F) -> Result<()> {
    let span = coefficients.raw();
    // SAFETY: an exclusive span, and an empty one for the remainder.
    check(unsafe { sys::zks_vec_divide(stream.raw(), F::ID, span, span, &to_raw(point), sys::zks_span::default()) })
}
