//! Reads a trusted setup. Errors name the line of a text, or the entry of a list.

use serde_json::Value;
use zkstreams::bls12_381::{G1, G1Affine, G2, G2Affine};
use zkstreams::encoding::{self, Compression, Format};
use zkstreams::{Affine, ErrorKind, Group, PointCheck};

use crate::{Error, FIELD_ELEMENTS_PER_BLOB, Result};

const LAGRANGE: &str = "g1_lagrange";
const MONOMIAL: &str = "g1_monomial";
const G2_MONOMIAL: &str = "g2_monomial";

/// The G2 points of Ethereum's ceremony, which suffice to verify a cell.
const NUM_G2_POINTS: usize = 65;

/// The points of a ceremony for blobs of 4,096 elements. All are on their curves.
#[derive(Clone, Debug)]
pub struct TrustedSetup {
    pub(crate) lagrange: List<G1>,
    pub(crate) monomial: List<G1>,
    g2: List<G2>,
}

impl TrustedSetup {
    /// Reads c-kzg's text or the ceremony's JSON, whose keys are `g1_lagrange`, `g1_monomial` and `g2_monomial`. The
    /// monomial G1 points may be absent, as they are from older files, and there may be any number of G2 points.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` with the position of the first fault.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') { Self::from_json(text) } else { Self::from_text(text) }
    }

    /// Reads lists of compressed points. The first may be empty.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` if a list has another length than it should, or at the first bad point.
    pub fn from_bytes(g1_monomial: &[u8], g1_lagrange: &[u8], g2_monomial: &[u8]) -> Result<Self> {
        Self {
            lagrange: List::decode(Places::Entries(LAGRANGE), g1_lagrange)?,
            monomial: List::decode(Places::Entries(MONOMIAL), g1_monomial)?,
            g2: List::decode(Places::Entries(G2_MONOMIAL), g2_monomial)?,
        }
        .with_checked_counts()
    }

    /// The commitments to the Lagrange polynomials, in natural order.
    pub fn g1_lagrange(&self) -> &[G1Affine] {
        &self.lagrange.points
    }

    /// The commitments to the powers of `x`, or none if the source lacked them.
    pub fn g1_monomial(&self) -> &[G1Affine] {
        &self.monomial.points
    }

    /// The powers of the secret times G2's generator. Only a verifier needs them.
    pub fn g2_monomial(&self) -> &[G2Affine] {
        &self.g2.points
    }

    /// Fails unless it has every list in full, as c-kzg demands.
    pub(crate) fn complete(self) -> Result<Self> {
        check_count(MONOMIAL, self.g1_monomial().len(), FIELD_ELEMENTS_PER_BLOB)?;
        check_count(G2_MONOMIAL, self.g2_monomial().len(), NUM_G2_POINTS).map(|()| self)
    }

    fn with_checked_counts(self) -> Result<Self> {
        check_count(LAGRANGE, self.g1_lagrange().len(), FIELD_ELEMENTS_PER_BLOB)?;
        if !self.g1_monomial().is_empty() {
            check_count(MONOMIAL, self.g1_monomial().len(), FIELD_ELEMENTS_PER_BLOB)?;
        }
        Ok(self)
    }

    /// Two counts, the Lagrange points, the G2 points, and in newer files the monomial points, with one on a line.
    fn from_text(text: &str) -> Result<Self> {
        let unified = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = (1..).zip(unified.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).collect();
        if lines.first().is_none_or(|(_, count)| count.parse() != Ok(FIELD_ELEMENTS_PER_BLOB)) {
            return Err(invalid(format!(
                "the first line should be {FIELD_ELEMENTS_PER_BLOB}, the number of G1 points"
            )));
        }
        let last = lines[lines.len() - 1].0;
        let points = lines.get(2..).unwrap_or_default();
        let (lagrange, rest) = points.split_at_checked(FIELD_ELEMENTS_PER_BLOB).ok_or_else(|| {
            invalid(format!("it ends at line {last}, after {} of {FIELD_ELEMENTS_PER_BLOB} G1 points", points.len()))
        })?;
        let (number, count) = lines[1];
        let g2_count = count.parse::<u16>().map(usize::from);
        let g2_count = g2_count.map_err(|_| invalid(format!("line {number} should be the number of G2 points")))?;
        if rest.len() != g2_count && rest.len() != g2_count + FIELD_ELEMENTS_PER_BLOB {
            return Err(invalid(format!(
                "it ends at line {last}, {} lines after the Lagrange points; {g2_count} or {} should follow them",
                rest.len(),
                g2_count + FIELD_ELEMENTS_PER_BLOB
            )));
        }
        let (g2, monomial) = rest.split_at(g2_count);
        Ok(Self { lagrange: List::of_lines(lagrange)?, g2: List::of_lines(g2)?, monomial: List::of_lines(monomial)? })
    }

    fn from_json(text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text).map_err(|error| invalid(format!("it is not JSON: {error}")))?;
        if json.get(LAGRANGE).is_none() {
            return Err(invalid(format!("it is JSON, but has no key {LAGRANGE}")));
        }
        Self {
            lagrange: List::of_json(&json, LAGRANGE)?,
            monomial: List::of_json(&json, MONOMIAL)?,
            g2: List::of_json(&json, G2_MONOMIAL)?,
        }
        .with_checked_counts()
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::InvalidTrustedSetup(message.into())
}

fn check_count(name: &str, count: usize, wanted: usize) -> Result<()> {
    if count == wanted { Ok(()) } else { Err(invalid(format!("{name} has {count} points, but should have {wanted}"))) }
}

/// Where the points of a list stood in their source.
#[derive(Clone, Debug)]
enum Places {
    Lines(Vec<usize>),
    Entries(&'static str),
}

impl Places {
    fn of(&self, index: usize) -> String {
        match self {
            Self::Lines(numbers) => format!("line {}", numbers[index]),
            Self::Entries(key) => format!("{key}[{index}]"),
        }
    }

    /// Says where an invalid point stood, and what is wrong with it.
    fn explain(&self, error: zkstreams::Error, fault: &str) -> Error {
        match error.kind() {
            ErrorKind::InvalidPoint { index } => invalid(format!("{} {fault}", self.of(index))),
            _ => error.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct List<G: Group> {
    pub points: Vec<Affine<G>>,
    places: Places,
}

impl<G: Group> List<G> {
    /// A compressed point is its first coordinate.
    const POINT_BYTES: usize = size_of::<Affine<G>>() / 2;

    /// For the error of a call that has checked these points in full.
    pub fn explain(&self, error: zkstreams::Error) -> Error {
        self.places.explain(error, "is a point outside the subgroup")
    }

    fn of_lines(lines: &[(usize, &str)]) -> Result<Self> {
        let (numbers, texts): (Vec<_>, Vec<_>) = lines.iter().copied().unzip();
        Self::from_hex(Places::Lines(numbers), &texts)
    }

    /// An absent key gives no points.
    fn of_json(json: &Value, key: &'static str) -> Result<Self> {
        let texts: Vec<_> = match json.get(key) {
            None => Vec::new(),
            Some(Value::Array(entries)) => entries.iter().map(|entry| entry.as_str().unwrap_or_default()).collect(),
            Some(_) => return Err(invalid(format!("{key} should be a list of points"))),
        };
        Self::from_hex(Places::Entries(key), &texts)
    }

    fn from_hex(places: Places, texts: &[&str]) -> Result<Self> {
        let mut bytes = vec![0; texts.len() * Self::POINT_BYTES];
        for (i, (text, point)) in texts.iter().zip(bytes.chunks_mut(Self::POINT_BYTES)).enumerate() {
            let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
            hex::decode_to_slice(digits, point).map_err(|_| {
                invalid(format!("{} is not {} hexadecimal digits", places.of(i), 2 * Self::POINT_BYTES))
            })?;
        }
        Self::decode(places, &bytes)
    }

    /// The check of the subgroup is left to the devices.
    fn decode(places: Places, bytes: &[u8]) -> Result<Self> {
        if !bytes.len().is_multiple_of(Self::POINT_BYTES) {
            return Err(invalid(format!("{} is cut off", places.of(bytes.len() / Self::POINT_BYTES))));
        }
        let group = if Self::POINT_BYTES == List::<G1>::POINT_BYTES { "G1" } else { "G2" };
        let points = encoding::decode(bytes, Format::Zcash, Compression::Compressed, PointCheck::Reduced)
            .map_err(|error| places.explain(error, &format!("is not a compressed point of {group}")))?;
        Ok(Self { points, places })
    }
}
