//! Extension fields.

use std::fmt::Debug;
use std::ops::{Mul, MulAssign};

use bytemuck::{Pod, Zeroable};

use crate::Arithmetic;

/// The polynomials over a prime field modulo `x^DEGREE - w`, with Plonky3's `w` and in its layout. The types need the
/// feature `extensions` and that of their base.
///
/// Whatever takes a [`Field`](crate::Field) takes an extension. [`vector`](crate::vector) also has products with
/// vectors over the base field.
pub trait ExtensionField:
    Arithmetic + From<Self::Base> + Mul<Self::Base, Output = Self> + MulAssign<Self::Base>
{
    /// The field of the coefficients.
    type Base: Arithmetic;

    /// `[Self::Base; Self::DEGREE]`
    type Coefficients: Pod + Eq + Debug + Send + Sync + AsRef<[Self::Base]> + AsMut<[Self::Base]>;

    /// The number of coefficients.
    const DEGREE: usize;

    /// The element with these coefficients, the constant one first.
    fn from_coefficients(coefficients: Self::Coefficients) -> Self;

    /// The element's coefficients, the constant one first.
    fn to_coefficients(self) -> Self::Coefficients;

    /// An element of the base field as one of the extension.
    fn from_base(constant: Self::Base) -> Self {
        let mut coefficients = Self::Coefficients::zeroed();
        coefficients.as_mut()[0] = constant;
        Self::from_coefficients(coefficients)
    }
}
