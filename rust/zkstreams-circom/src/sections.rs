//! iden3's binary files: four letters, a version, and numbered sections in any order. Numbers are little-endian.

use crate::error::damaged;
use crate::{Error, Result};

/// A kind of file, by its first bytes.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    start: &'static [u8],
    name: &'static str,
}

pub(crate) const KEY: Kind = Kind { start: b"zkey", name: "a proving key (.zkey)" };
pub(crate) const WITNESS: Kind = Kind { start: b"wtns", name: "a witness (.wtns)" };

/// What gets passed in their place.
const KNOWN_KINDS: [Kind; 9] = [
    KEY,
    WITNESS,
    Kind { start: b"r1cs", name: "a circuit (.r1cs), from which `snarkjs groth16 setup` makes a key" },
    Kind { start: b"ptau", name: "a ceremony's powers of tau (.ptau)" },
    Kind { start: b"\0asm", name: "a witness generator (.wasm), which `snarkjs wtns calculate` runs" },
    Kind { start: b"\x1f\x8b", name: "compressed with gzip" },
    Kind { start: b"version https://git-lfs", name: "a Git LFS pointer, which `git lfs pull` replaces" },
    Kind { start: b"{", name: "JSON" },
    Kind { start: b"[", name: "JSON" },
];

/// The last that snarkjs reads, of both kinds.
const LAST_VERSION: usize = 2;
/// A key has ten, and a PLONK key a few more.
const MOST_SECTIONS: usize = 64;

/// The bytes that are yet to be read.
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    /// The error for reading past them.
    too_short: fn() -> Error,
}

impl<'a> Reader<'a> {
    pub(crate) fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(self.too_short)
    }

    /// Of 32 bits.
    pub(crate) fn number(&mut self) -> Result<usize> {
        self.bytes(4).map(|bytes| u32::from_le(bytemuck::pod_read_unaligned(bytes)) as usize)
    }

    /// A length and that many bytes.
    pub(crate) fn prime(&mut self) -> Result<&'a [u8]> {
        let len = self.number()?;
        self.bytes(len)
    }

    /// All that is left, which must be `count` items of `size` bytes.
    pub(crate) fn items(self, count: usize, size: usize, name: &str) -> Result<&'a [u8]> {
        let (found, needed) = (self.rest.len(), count as u64 * size as u64);
        if found as u64 == needed {
            return Ok(self.rest);
        }
        Err(damaged(format_args!("its header says {count} {name}, or {needed} bytes, but it has {found}")))
    }
}

/// The sections of one file, with their numbers.
pub(crate) struct Sections<'a>(Vec<(usize, &'a [u8])>);

impl<'a> Sections<'a> {
    pub(crate) fn parse(bytes: &'a [u8], kind: Kind) -> Result<Self> {
        let mut file = Reader {
            rest: after_start(bytes, kind)?,
            too_short: || Error::Malformed("it is cut short: it ends inside a header".into()),
        };
        let (version, count) = (file.number()?, file.number()?);
        if version > LAST_VERSION {
            return Err(Error::Unsupported(format!("it has version {version}, and the last known is {LAST_VERSION}")));
        }
        if count > MOST_SECTIONS {
            return Err(damaged(format_args!("its header says {count} sections, and the most is {MOST_SECTIONS}")));
        }
        let section = |_| {
            let (number, len) = (file.number()?, u64::from_le(bytemuck::pod_read_unaligned(file.bytes(8)?)));
            let left = file.rest.len();
            if len > left as u64 {
                let cause = format!("it is cut short: section {number} should have {len} bytes, but {left} are left");
                return Err(Error::Malformed(cause));
            }
            Ok((number, file.bytes(len as usize)?))
        };
        (0..count).map(section).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn get(&self, number: usize) -> Result<Reader<'a>> {
        let mut matching = self.0.iter().filter(|(own, _)| *own == number);
        match (matching.next(), matching.next()) {
            (Some(&(_, rest)), None) => Ok(Reader { rest, too_short: || damaged("a section's header is too short") }),
            (None, _) => Err(damaged(format_args!("it has no section {number}"))),
            (Some(_), Some(_)) => Err(damaged(format_args!("it has section {number} twice"))),
        }
    }
}

fn after_start(bytes: &[u8], kind: Kind) -> Result<&[u8]> {
    bytes.strip_prefix(kind.start).ok_or_else(|| {
        let known = KNOWN_KINDS.iter().find(|known| bytes.starts_with(known.start));
        let unknown = if bytes.is_empty() { "empty" } else { "of no kind that circom or snarkjs writes" };
        Error::WrongKind { expected: kind.name, found: known.map_or(unknown, |known| known.name) }
    })
}
