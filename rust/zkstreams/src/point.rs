//! Points of the curves' groups.

use std::fmt::{self, Debug};
use std::hash::Hash;

use bytemuck::{Pod, Zeroable};
use zkstreams_sys as sys;

use crate::error::check;
use crate::field::{NOT_BUILT, decoded, only, write_hex};
use crate::sealed::Sealed;
use crate::{ByteOrder, Field, Result, Scalar, U256};

/// G1 or G2 of a curve.
pub trait Group: Copy + Eq + Hash + Debug + Send + Sync + 'static + Sealed {
    /// The field of its scalars.
    type Scalar: Field<Plain = U256> + Scalar<Self::Scalar>;

    #[doc(hidden)]
    type Limbs: Pod + Eq + Hash + Send + Sync;

    #[doc(hidden)]
    const ID: u32;

    #[doc(hidden)]
    const NUMBERS: usize;
}

/// What reading a point checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PointCheck {
    /// That it is reduced, on the curve and in the prime-order subgroup.
    Full,
    /// Only that it is reduced. [`Bases::validate`](crate::Bases::validate) does the rest much faster on a GPU.
    Reduced,
}

/// A point as `x` then `y` in Montgomery form, with all zeros for infinity: the layout of arkworks and halo2curves.
///
/// Its canonical bytes are the same numbers as plain integers. In G2 each coordinate is `c0` then `c1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Affine<G: Group>(G::Limbs);

// SAFETY: a transparent wrapper of a `Pod` type.
unsafe impl<G: Group> Zeroable for Affine<G> {}
// SAFETY: a transparent wrapper of a `Pod` type. No call relies on a point being valid for its safety.
unsafe impl<G: Group> Pod for Affine<G> {}

impl<G: Group> Affine<G> {
    /// The neutral element.
    pub fn infinity() -> Self {
        Self::zeroed()
    }

    /// Whether it is the neutral element.
    pub fn is_infinity(&self) -> bool {
        *self == Self::infinity()
    }

    /// The standard generator. It panics if the native library was built without this group.
    pub fn generator() -> Self {
        let mut point = Self::zeroed();
        // SAFETY: an output of the size given.
        check(unsafe { sys::zks_group_generator(G::ID, (&raw mut point).cast(), size_of::<Self>()) }).expect(NOT_BUILT);
        point
    }

    /// Reads one point, and checks it fully.
    pub fn from_bytes(bytes: &[u8], order: ByteOrder) -> Result<Self> {
        only(Self::vec_from_bytes(bytes, order, PointCheck::Full)?)
    }

    /// Reads any number of points, end to end. An error names the first bad one.
    pub fn vec_from_bytes(bytes: &[u8], order: ByteOrder, check: PointCheck) -> Result<Vec<Self>> {
        let check = if check == PointCheck::Full { sys::ZKS_CHECK_FULL } else { sys::ZKS_CHECK_REDUCED };
        // SAFETY: `decoded` gives room for as many bytes as the input has.
        decoded(bytes, |out| unsafe {
            sys::zks_points_from_bytes(G::ID, order.raw(), check, out, bytes.as_ptr().cast(), bytes.len())
        })
    }

    /// The canonical bytes.
    pub fn to_bytes(&self, order: ByteOrder) -> Result<Vec<u8>> {
        Self::slice_to_bytes(std::slice::from_ref(self), order)
    }

    /// The same for any number of points, end to end.
    pub fn slice_to_bytes(points: &[Self], order: ByteOrder) -> Result<Vec<u8>> {
        let stored: &[u8] = bytemuck::cast_slice(points);
        // SAFETY: `decoded` gives room for as many bytes as the input has.
        decoded(stored, |out| unsafe {
            sys::zks_points_to_bytes(G::ID, order.raw(), out, stored.as_ptr().cast(), stored.len())
        })
    }
}

impl<G: Group> Default for Affine<G> {
    fn default() -> Self {
        Self::infinity()
    }
}

impl<G: Group> Debug for Affine<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_infinity() {
            return f.write_str("infinity");
        }
        let bytes = self.to_bytes(ByteOrder::Big).map_err(|_| fmt::Error)?;
        let mut numbers = bytes.chunks(bytes.len() / G::NUMBERS).enumerate();
        numbers.try_for_each(|(i, number)| {
            f.write_str(if i == 0 { "(" } else { ", " }).and_then(|()| write_hex(f, number))
        })?;
        f.write_str(")")
    }
}
