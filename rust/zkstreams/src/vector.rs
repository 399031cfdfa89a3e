//! Arithmetic on vectors of field elements, so that a polynomial need not leave its device between transforms.
//!
//! All operands must have one length and be on the stream's device. A call works in place on its first operand unless
//! its name ends in `_into`, and returns at once unless it returns an element.
//!
//! ```
//! use zkstreams::{CudaStreams, DeviceVec, Field, bn254::Fr, vector};
//!
//! let streams = CudaStreams::auto()?;
//! let mut poly = DeviceVec::from_slice(&streams[0], &[5, 0, 1].map(Fr::from_u64))?; // x^2 + 5
//! assert_eq!(vector::evaluate(&streams[0], &poly, Fr::from_u64(3))?, Fr::from_u64(14));
//! assert_eq!(vector::divide_by_linear(&streams[0], &mut poly, Fr::from_u64(3))?, Fr::from_u64(14));
//! assert_eq!(poly.to_vec()?, [3, 1, 0].map(Fr::from_u64)); // x + 3
//! # Ok::<(), zkstreams::Error>(())
//! ```

pub mod sharded;

use zkstreams_sys as sys;

use crate::error::check;
use crate::field::to_raw;
use crate::memory::raw_spans;
use crate::{Destination, DeviceSlice, Error, ErrorKind, ExtensionField, Field, Order, Result, Source, Stream};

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
    ($name:ident, $into:ident, $op:ident, $sign:literal) => {
        #[doc = concat!("`out[i] = a[i] ", $sign, " b[i]`")]
        pub fn $into<F: Field>(
            stream: &Stream,
            out: &mut DeviceSlice<F>,
            a: &DeviceSlice<F>,
            b: &DeviceSlice<F>,
        ) -> Result<()> {
            map(stream, sys::$op, out.raw(), &[a.raw(), b.raw()], F::zeroed())
        }

        #[doc = concat!("`a[i] ", $sign, "= b[i]`")]
        pub fn $name<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>, b: &DeviceSlice<F>) -> Result<()> {
            map(stream, sys::$op, a.raw(), &[a.raw(), b.raw()], F::zeroed())
        }
    };
}

binary!(add, add_into, ZKS_VEC_ADD, "+");
binary!(sub, sub_into, ZKS_VEC_SUB, "-");
binary!(mul, mul_into, ZKS_VEC_MUL, "*");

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

/// Every caller has `out` exclusively and the inputs shared.
fn mixed_product<E: ExtensionField>(
    stream: &Stream,
    out: sys::zks_span,
    extension: sys::zks_span,
    base: &DeviceSlice<E::Base>,
) -> Result<()> {
    let request = sys::zks_mixed_product {
        struct_size: size_of::<sys::zks_mixed_product>(),
        field: E::ID,
        output: out,
        extension,
        base: base.raw(),
        ..Default::default()
    };
    // SAFETY: see above; the library checks lengths and devices, and reads ordinary host memory before it returns.
    check(unsafe { sys::zks_vec_mul_mixed(stream.raw(), &request) })
}

/// `a[i] *= base[i]`, for a vector over an extension and one over its base field.
pub fn mul_by_base<E: ExtensionField>(
    stream: &Stream,
    a: &mut DeviceSlice<E>,
    base: &DeviceSlice<E::Base>,
) -> Result<()> {
    mixed_product::<E>(stream, a.raw(), a.raw(), base)
}

/// `out[i] = a[i] * base[i]`, for a vector over an extension and one over its base field.
pub fn mul_by_base_into<E: ExtensionField>(
    stream: &Stream,
    out: &mut DeviceSlice<E>,
    a: &DeviceSlice<E>,
    base: &DeviceSlice<E::Base>,
) -> Result<()> {
    // The library would take a lone element as the factor of all.
    if a.len() != out.len() {
        let message = format!("a has length {} but out has length {}", a.len(), out.len());
        return Err(Error::new(ErrorKind::LengthMismatch, message));
    }
    mixed_product::<E>(stream, out.raw(), a.raw(), base)
}

/// `out[i] = base[i] * factor`, for a vector over the base field and one element of the extension, such as a challenge.
pub fn scale_base_into<E: ExtensionField>(
    stream: &Stream,
    out: &mut DeviceSlice<E>,
    base: &DeviceSlice<E::Base>,
    factor: E,
) -> Result<()> {
    let factor = [factor];
    mixed_product::<E>(stream, out.raw(), factor.span().0, base)
}

/// From any plain integers to field elements.
pub fn to_montgomery_into<F: Field>(
    stream: &Stream,
    out: &mut DeviceSlice<F>,
    plain: &DeviceSlice<F::Plain>,
) -> Result<()> {
    map(stream, sys::ZKS_VEC_TO_MONTGOMERY, out.raw(), &[plain.raw()], F::zeroed())
}

/// From field elements to integers below the prime.
pub fn from_montgomery_into<F: Field>(
    stream: &Stream,
    out: &mut DeviceSlice<F::Plain>,
    a: &DeviceSlice<F>,
) -> Result<()> {
    map(stream, sys::ZKS_VEC_FROM_MONTGOMERY, out.raw(), &[a.raw()], F::zeroed())
}

/// `a[i] *= start * base^i`, where `a` is stored in `order`.
pub fn mul_by_powers<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>, start: F, base: F, order: Order) -> Result<()> {
    // SAFETY: an exclusive span, and elements that outlive the call.
    check(unsafe {
        sys::zks_vec_mul_by_powers(stream.raw(), F::ID, a.raw(), a.raw(), &to_raw(start), &to_raw(base), order.raw())
    })
}

/// Inverts every element. Zeros stay zero.
pub fn batch_inverse<F: Field>(stream: &Stream, a: &mut DeviceSlice<F>) -> Result<()> {
    // SAFETY: an exclusive span.
    check(unsafe { sys::zks_vec_batch_inverse(stream.raw(), F::ID, a.raw(), a.raw()) })
}

/// Reverses the bits of the row indexes of a row-major matrix. A vector has width 1.
pub fn bit_reverse<F: Field>(stream: &Stream, matrix: &mut DeviceSlice<F>, width: usize) -> Result<()> {
    // SAFETY: an exclusive span.
    check(unsafe { sys::zks_vec_bit_reverse(stream.raw(), F::ID, matrix.raw(), matrix.raw(), width) })
}

/// Writes the transpose of a row-major matrix of this width.
pub fn transpose_into<F: Field>(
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
        sys::zks_vec_evaluate(stream.raw(), F::ID, value.span_mut().0, coefficients.raw(), &to_raw(point))
    })?;
    Ok(value[0])
}

/// Replaces a polynomial by its quotient by `x - point`, whose top coefficient is zero, and returns the remainder: its
/// value at that point.
pub fn divide_by_linear<F: Field>(stream: &Stream, coefficients: &mut DeviceSlice<F>, point: F) -> Result<F> {
    let (span, mut remainder) = (coefficients.raw(), [F::zeroed()]);
    // SAFETY: an exclusive span, and a host output that is written before the call returns.
    check(unsafe {
        sys::zks_vec_divide_by_linear(stream.raw(), F::ID, span, remainder.span_mut().0, span, &to_raw(point))
    })?;
    Ok(remainder[0])
}
