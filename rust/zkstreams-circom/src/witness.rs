//! The `.wtns` file: a header with the prime, then every variable as a plain integer.

use std::fmt;

use crate::curve::SCALAR_BYTES;
use crate::sections::{Sections, WITNESS};
use crate::{Curve, Result};

const HEADER: usize = 1;
const VALUES: usize = 2;

/// The values of a circuit's variables: one, the public signals, then the private ones.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    curve: Curve,
    pub(crate) values: &'a [u8],
}

impl<'a> Witness<'a> {
    /// Reads the contents of a `.wtns` file. It copies nothing; proving checks that the values are below the prime.
    ///
    /// # Errors
    /// `WrongKind`, `Malformed` or `Unsupported`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let sections = Sections::parse(bytes, WITNESS)?;
        let mut header = sections.get(HEADER)?;
        let curve = Curve::with_scalar_prime(header.prime()?)?;
        Ok(Self { curve, values: sections.get(VALUES)?.items(header.number()?, SCALAR_BYTES, "values")? })
    }

    /// The curve whose scalars the values are.
    pub fn curve(&self) -> Curve {
        self.curve
    }

    /// The number of values.
    pub fn variables(&self) -> usize {
        self.values.len() / SCALAR_BYTES
    }
}

/// Leaves out the secrets.
impl fmt::Debug for Witness<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").field("curve", &self.curve).field("variables", &self.variables()).finish()
    }
}
