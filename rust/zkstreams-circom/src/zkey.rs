//! The `.zkey` file of Groth16. Its points are in Montgomery form with zeros for infinity, as the library's are.

use std::fmt;

use crate::curve::SCALAR_BYTES;
use crate::error::damaged;
use crate::sections::{KEY, Sections};
use crate::{Curve, Error, Result, Witness};

const PROTOCOL: usize = 1;
const HEADER: usize = 2;
const PUBLIC_POINTS: usize = 3;
const TERMS: usize = 4;
const A: usize = 5;
const B_IN_G1: usize = 6;
const B_IN_G2: usize = 7;
const PRIVATE_POINTS: usize = 8;
const QUOTIENT_POINTS: usize = 9;

/// A matrix, a row and a variable, then a coefficient.
const TERM_BYTES: usize = 3 * size_of::<u32>() + SCALAR_BYTES;

/// What a witness must agree with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) curve: Curve,
    pub(crate) variables: usize,
    pub(crate) public_signals: usize,
}

impl Shape {
    pub(crate) fn check(self, witness: &Witness<'_>) -> Result<()> {
        if witness.curve() != self.curve {
            return Err(Error::OtherCurve { witness: witness.curve(), key: self.curve });
        }
        if witness.variables() != self.variables {
            return Err(Error::OtherCircuit { values: witness.variables(), variables: self.variables });
        }
        Ok(())
    }
}

/// A proving key of snarkjs, where it lies in its file's bytes.
#[derive(Clone, Copy)]
pub struct Zkey<'a> {
    pub(crate) shape: Shape,
    pub(crate) alpha: &'a [u8],
    pub(crate) beta_in_g1: &'a [u8],
    pub(crate) beta_in_g2: &'a [u8],
    pub(crate) gamma: &'a [u8],
    pub(crate) delta_in_g1: &'a [u8],
    pub(crate) delta_in_g2: &'a [u8],
    pub(crate) public_points: &'a [u8],
    pub(crate) terms: &'a [u8],
    pub(crate) a: &'a [u8],
    pub(crate) b_in_g1: &'a [u8],
    pub(crate) b_in_g2: &'a [u8],
    pub(crate) private_points: &'a [u8],
    pub(crate) quotient_points: &'a [u8],
}

impl<'a> Zkey<'a> {
    /// Reads the contents of a `.zkey` file, and checks its sizes. It copies nothing; loading checks the points and terms.
    ///
    /// # Errors
    /// `WrongKind`, `Malformed`, or `Unsupported`, as for a key of PLONK.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let sections = Sections::parse(bytes, KEY)?;
        check_protocol(sections.get(PROTOCOL)?.number()?)?;

        let mut header = sections.get(HEADER)?;
        let coordinate_prime = header.prime()?;
        let curve = Curve::with_scalar_prime(header.prime()?)?;
        if coordinate_prime != curve.coordinate_prime() {
            return Err(damaged(format_args!("its scalars are those of {curve}, but its coordinates are not")));
        }
        let (variables, public_signals, rows) = (header.number()?, header.number()?, header.number()?);
        let private_signals = variables.checked_sub(1 + public_signals).ok_or_else(|| {
            damaged(format_args!("its header says {public_signals} public signals among {variables} variables"))
        })?;

        let mut terms = sections.get(TERMS)?;
        let term_count = terms.number()?;
        if term_count == 0 {
            return Err(damaged("it has no constraints"));
        }
        let (g1, g2) = (2 * coordinate_prime.len(), 4 * coordinate_prime.len());
        let points = |section, count, size, name| sections.get(section)?.items(count, size, name);
        Ok(Self {
            shape: Shape { curve, variables, public_signals },
            alpha: header.bytes(g1)?,
            beta_in_g1: header.bytes(g1)?,
            beta_in_g2: header.bytes(g2)?,
            gamma: header.bytes(g2)?,
            delta_in_g1: header.bytes(g1)?,
            delta_in_g2: header.bytes(g2)?,
            public_points: points(PUBLIC_POINTS, 1 + public_signals, g1, "points of IC")?,
            terms: terms.items(term_count, TERM_BYTES, "coefficients")?,
            a: points(A, variables, g1, "points of A")?,
            b_in_g1: points(B_IN_G1, variables, g1, "points of B in G1")?,
            b_in_g2: points(B_IN_G2, variables, g2, "points of B in G2")?,
            private_points: points(PRIVATE_POINTS, private_signals, g1, "points of C")?,
            quotient_points: points(QUOTIENT_POINTS, rows, g1, "points of H")?,
        })
    }

    /// The curve of its points.
    pub fn curve(&self) -> Curve {
        self.shape.curve
    }

    /// The length of a witness.
    pub fn variables(&self) -> usize {
        self.shape.variables
    }

    /// The number of the circuit's outputs and public inputs.
    pub fn public_signals(&self) -> usize {
        self.shape.public_signals
    }

    /// Tells before the key is loaded whether a witness has its curve and length.
    ///
    /// # Errors
    /// `OtherCurve` or `OtherCircuit`.
    pub fn check_fits(&self, witness: &Witness<'_>) -> Result<()> {
        self.shape.check(witness)
    }
}

impl fmt::Debug for Zkey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Zkey").field("shape", &self.shape).finish_non_exhaustive()
    }
}

fn check_protocol(number: usize) -> Result<()> {
    let name = match number {
        1 => return Ok(()),
        2 => "PLONK",
        10 => "fflonk",
        _ => "an unknown proof system",
    };
    Err(Error::Unsupported(format!("it is a key for {name}, not for Groth16: make one with `snarkjs groth16 setup`")))
}
