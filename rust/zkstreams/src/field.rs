//! Field elements, and their conversions.

use std::fmt::{self, Debug};

use bytemuck::{Pod, Zeroable};
use zkstreams_sys as sys;

use crate::error::{check, output, zeroed_vec};
use crate::sealed::Sealed;
use crate::{Error, ErrorKind, Result};

/// The order of the bytes within each number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ByteOrder {
    /// As in arkworks and halo2curves.
    Little,
    /// As in Ethereum.
    Big,
}

impl ByteOrder {
    pub(crate) fn raw(self) -> sys::zks_byte_order {
        if self == Self::Big { sys::ZKS_BIG_ENDIAN } else { sys::ZKS_LITTLE_ENDIAN }
    }
}

/// A prime field, or an [extension](crate::ExtensionField) of one. [`Arithmetic`](crate::Arithmetic) has its operators.
///
/// The bytes of an element of an extension are those of its coefficients, the constant one first in either byte order.
///
/// Elements are `Pod`, and are stored as arkworks and Plonky3 store theirs. Those libraries' types are not `Pod`, so
/// `bytemuck` cannot cast them; the crates `zkstreams-ark` and `zkstreams-p3` take them without a copy.
///
/// ```
/// use zkstreams::{ByteOrder, Field, bn254::Fr};
///
/// let bytes = Fr::from_u64(258).to_bytes(ByteOrder::Big)?;
/// assert_eq!(bytes[30..], [1, 2]);
/// assert!(Fr::from_bytes(&[0xff; 32], ByteOrder::Big).is_err());
/// # Ok::<(), zkstreams::Error>(())
/// ```
pub trait Field: Pod + Eq + Debug + Send + Sync + Sealed {
    /// The plain integer of the same size; for an extension, an array with one for each coefficient.
    type Plain: Pod + Eq + Debug + Send + Sync;

    /// The largest transform has 2 to this power points, if the field has transforms. An extension has its base's.
    const TWO_ADICITY: u32;

    #[doc(hidden)]
    const ID: u32;

    /// An integer modulo the prime. It panics if the native library was built without this field.
    fn from_u64(value: u64) -> Self {
        // SAFETY: a valid output.
        from_raw(output(|raw| unsafe { sys::zks_element_from_u64(Self::ID, value, raw) }).expect(NOT_BUILT))
    }

    /// The generator of the multiplicative group. The default roots of unity come from that of the prime field.
    fn generator() -> Self {
        // SAFETY: a valid output.
        from_raw(output(|raw| unsafe { sys::zks_field_generator(Self::ID, raw) }).expect(NOT_BUILT))
    }

    /// Reads an integer of the element's size, which must be below the prime.
    fn from_bytes(bytes: &[u8], order: ByteOrder) -> Result<Self> {
        only(Self::vec_from_bytes(bytes, order)?)
    }

    /// Reads any number of them, end to end. An error names the first that is too large.
    fn vec_from_bytes(bytes: &[u8], order: ByteOrder) -> Result<Vec<Self>> {
        // SAFETY: `decoded` gives room for as many bytes as the input has.
        decoded(bytes, |out| unsafe {
            sys::zks_elements_from_bytes(Self::ID, order.raw(), out, bytes.as_ptr().cast(), bytes.len())
        })
    }

    /// The element as an integer below the prime.
    fn to_bytes(&self, order: ByteOrder) -> Result<Vec<u8>> {
        Self::slice_to_bytes(std::slice::from_ref(self), order)
    }

    /// The same for any number of elements, end to end.
    fn slice_to_bytes(elements: &[Self], order: ByteOrder) -> Result<Vec<u8>> {
        let stored: &[u8] = bytemuck::cast_slice(elements);
        // SAFETY: `decoded` gives room for as many bytes as the input has.
        decoded(stored, |out| unsafe {
            sys::zks_elements_to_bytes(Self::ID, order.raw(), out, stored.as_ptr().cast(), stored.len())
        })
    }
}

pub(crate) const NOT_BUILT: &str = "libzkstreams should have every field and group that the crate's features name";

/// Converts bytes into a vector of at least the same size.
pub(crate) fn decoded<T: Pod>(
    bytes: &[u8],
    convert: impl FnOnce(*mut std::ffi::c_void) -> sys::zks_status,
) -> Result<Vec<T>> {
    let mut values: Vec<T> = zeroed_vec(bytes.len().div_ceil(size_of::<T>()))?;
    check(convert(values.as_mut_ptr().cast())).map(|()| values)
}

pub(crate) fn only<T: Copy>(values: Vec<T>) -> Result<T> {
    match values[..] {
        [value] => Ok(value),
        _ => {
            let message = format!("bytes has length {} but should have {}", size_of_val(&values[..]), size_of::<T>());
            Err(Error::new(ErrorKind::LengthMismatch, message))
        }
    }
}

pub(crate) fn to_raw<F: Field>(element: F) -> sys::zks_element {
    let mut raw = sys::zks_element::default();
    bytemuck::bytes_of_mut(&mut raw.limbs)[..size_of::<F>()].copy_from_slice(bytemuck::bytes_of(&element));
    raw
}

pub(crate) fn from_raw<F: Field>(raw: sys::zks_element) -> F {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&raw.limbs)[..size_of::<F>()])
}

pub(crate) fn write_hex(f: &mut fmt::Formatter<'_>, big_endian: &[u8]) -> fmt::Result {
    let significant = big_endian.iter().position(|&byte| byte != 0).unwrap_or(big_endian.len() - 1);
    f.write_str("0x")?;
    big_endian[significant..].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
}

/// A plain 256-bit integer, in little-endian limbs. As a scalar, any value is valid and counts modulo the group's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct U256(pub [u64; 4]);

// SAFETY: a transparent wrapper of integers.
unsafe impl Zeroable for U256 {}
// SAFETY: a transparent wrapper of integers.
unsafe impl Pod for U256 {}

impl U256 {
    /// Reads any 32 bytes.
    pub fn from_bytes(mut bytes: [u8; 32], order: ByteOrder) -> Self {
        if order == ByteOrder::Big {
            bytes.reverse();
        }
        bytemuck::cast(bytes)
    }

    /// The inverse of `from_bytes`.
    pub fn to_bytes(self, order: ByteOrder) -> [u8; 32] {
        bytemuck::cast(Self::from_bytes(bytemuck::cast(self), order))
    }
}

impl From<u64> for U256 {
    fn from(value: u64) -> Self {
        Self([value, 0, 0, 0])
    }
}
