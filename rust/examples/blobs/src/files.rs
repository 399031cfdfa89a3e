//! Reads a trusted setup and blobs in the forms that c-kzg's users have them. Errors name the position.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ark_bls12_381::{G1Affine, G2Affine};
use ark_ec::AffineRepr;
use rayon::prelude::*;
use zkstreams::bls12_381::Fr;
use zkstreams::{ByteOrder, Field};

pub const BLOB_ELEMENTS: usize = 4096;
pub const BLOB_BYTES: usize = 32 * BLOB_ELEMENTS;

/// Over twice the size of a setup in UTF-16, and of a blob that has a line of UTF-16 for each byte.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Reads a setup or a blob. What is too large to be either is refused without being loaded.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = |size: String| {
        let limit = MAX_FILE_BYTES >> 20;
        io::Error::other(format!("it has {size} bytes, but no blob or setup takes more than {limit} MiB"))
    };
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large(size.to_string()));
    }
    // A pipe or a device states no size, and may never end.
    let mut contents = Vec::new();
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut contents)? as u64 > MAX_FILE_BYTES {
        return Err(too_large(format!("over {MAX_FILE_BYTES}")));
    }
    Ok(contents)
}

/// The non-empty lines of a text in UTF-8 or, as PowerShell saves it, UTF-16, with their numbers.
fn lines(contents: &[u8]) -> Vec<(usize, String)> {
    let wide = |read: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&contents.as_chunks().0.iter().copied().map(read).collect::<Vec<_>>())
    };
    let text = match contents {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(contents).into_owned(),
    };
    let unified = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    (1..).zip(unified.lines().map(|line| line.trim().to_owned())).filter(|(_, line)| !line.is_empty()).collect()
}

fn without_prefix(text: &str) -> &str {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text)
}

/// What is needed of a `trusted_setup.txt`. All points are on their curves.
pub struct Setup {
    /// The Lagrange points in the file's order, each with its line.
    pub lagrange: Vec<(usize, G1Affine)>,
    /// The first two G2 points, if the file has them: the generator, and the secret times the generator.
    pub g2_powers: Option<[G2Affine; 2]>,
}

pub fn setup(contents: &[u8]) -> Result<Setup, String> {
    let lines = lines(contents);
    if lines.first().is_none_or(|(_, count)| count.parse() != Ok(BLOB_ELEMENTS)) {
        return Err(format!("the first line should be {BLOB_ELEMENTS}, the number of G1 points"));
    }
    let points = lines.get(2..2 + BLOB_ELEMENTS).ok_or_else(|| {
        format!(
            "it ends at line {}, after {} of {BLOB_ELEMENTS} G1 points",
            lines[lines.len() - 1].0,
            lines.len().saturating_sub(2)
        )
    })?;
    let g2_points = g2_lines(&lines)?;
    // Collected in two steps, so that the error is the first in the file.
    let lagrange: Vec<_> = points.par_iter().map(|line| Ok((line.0, point(line, "G1")?))).collect();
    Ok(Setup {
        lagrange: lagrange.into_iter().collect::<Result<_, String>>()?,
        g2_powers: match g2_points {
            [one, secret, ..] => Some([point(one, "G2")?, point(secret, "G2")?]),
            _ => None,
        },
    })
}

fn point<P: AffineRepr>((number, line): &(usize, String), group: &str) -> Result<P, String> {
    let mut bytes = vec![0; P::generator().compressed_size()];
    hex::decode_to_slice(without_prefix(line), &mut bytes)
        .map_err(|_| format!("line {number} is not {} hexadecimal digits", 2 * bytes.len()))?;
    P::deserialize_compressed_unchecked(&bytes[..])
        .map_err(|_| format!("line {number} is not a compressed point of {group}"))
}

/// The G2 points follow, and in newer files the monomial G1 points. Most are not needed, but a cut file is a bad sign.
fn g2_lines(lines: &[(usize, String)]) -> Result<&[(usize, String)], String> {
    let (number, count) = &lines[1];
    let g2_points: u16 = count.parse().map_err(|_| format!("line {number} should be the number of G2 points"))?;
    let (g2_points, rest) = (usize::from(g2_points), lines.len() - 2 - BLOB_ELEMENTS);
    if rest == g2_points || rest == g2_points + BLOB_ELEMENTS {
        return Ok(&lines[2 + BLOB_ELEMENTS..][..g2_points]);
    }
    Err(format!(
        "it ends at line {}, {rest} lines after the Lagrange points; {g2_points} or {} should follow them",
        lines[lines.len() - 1].0,
        g2_points + BLOB_ELEMENTS
    ))
}

fn hex_blob(contents: &[u8]) -> Result<Vec<u8>, String> {
    let mut digits = String::new();
    for (number, line) in lines(contents) {
        let own = without_prefix(&line);
        if let Some(bad) = own.find(|digit: char| !digit.is_ascii_hexdigit() && !digit.is_whitespace()) {
            let column = line.len() - own.len() + bad + 1;
            return Err(format!("line {number}, column {column} is no hexadecimal digit"));
        }
        digits.extend(own.split_whitespace());
    }
    if digits.len() != 2 * BLOB_BYTES {
        return Err(format!(
            "it has {} hexadecimal digits, ending in element {}, but a blob has {}",
            digits.len(),
            digits.len() / 64,
            2 * BLOB_BYTES
        ));
    }
    hex::decode(digits).map_err(|error| error.to_string())
}

/// Whether these bytes may spell numbers, in any notation and any Unicode encoding, with or without a byte order mark.
fn looks_like_text(contents: &[u8]) -> bool {
    // The bytes in a character, and which of them holds ASCII: UTF-8, then UTF-16 and UTF-32 in both byte orders.
    [(1, 0), (2, 0), (2, 1), (4, 0), (4, 3)].into_iter().any(|(width, position)| {
        let characters: Vec<u8> = contents
            .chunks_exact(width)
            .filter(|unit| unit.iter().filter(|&&byte| byte != 0).count() == 1)
            .map(|unit| unit[position])
            .filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
            .collect();
        // This allows for a title in another script, but not for the zero in every 32 bytes of a blob that carries text.
        let is_mostly_ascii = characters.len() * 100 >= contents.len() / width * 99;
        is_mostly_ascii && characters.iter().any(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace())
    })
}

/// A blob, raw or in hexadecimal.
pub fn blob(contents: &[u8]) -> Result<Vec<Fr>, String> {
    let elements = |bytes: &[u8]| Fr::vec_from_bytes(bytes, ByteOrder::Big).map_err(|error| error.to_string());
    // Text that was cut off at a raw blob's length would read as a valid, wrong blob.
    if contents.len() == BLOB_BYTES && !looks_like_text(contents) {
        return elements(contents);
    }
    elements(&hex_blob(contents).map_err(|fault| match contents.len() {
        BLOB_BYTES => format!(
            "it has the size of a raw blob but looks like text that was cut off: {fault}; if these bytes are the blob, \
             give them in hexadecimal"
        ),
        len => format!("it has {len} bytes, not the {BLOB_BYTES} of a raw blob, and {fault}"),
    })?)
}
