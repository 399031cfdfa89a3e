//! Reads a trusted setup and blobs in the forms that c-kzg's users have them. Errors name the position.

use ark_bls12_381::G1Affine;
use ark_serialize::CanonicalDeserialize;
use rayon::prelude::*;
use zkstreams::bls12_381::Fr;
use zkstreams::{ByteOrder, Field};

pub const BLOB_ELEMENTS: usize = 4096;
pub const BLOB_BYTES: usize = 32 * BLOB_ELEMENTS;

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

/// The Lagrange points of a `trusted_setup.txt`, in the file's order, each with its line. They are on the curve.
pub fn lagrange_points(contents: &[u8]) -> Result<Vec<(usize, G1Affine)>, String> {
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
    check_complete(&lines)?;
    let read = |(number, line): &(usize, String)| {
        let mut bytes = [0; 48];
        hex::decode_to_slice(without_prefix(line), &mut bytes)
            .map_err(|_| format!("line {number} is not 96 hexadecimal digits"))?;
        let point = G1Affine::deserialize_compressed_unchecked(&bytes[..]);
        Ok((*number, point.map_err(|_| format!("line {number} is not a compressed point of G1"))?))
    };
    // Collected in two steps, so that the error is the first in the file.
    points.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// The G2 points follow, and in newer files the monomial G1 points. They are not needed, but a cut file is a bad sign.
fn check_complete(lines: &[(usize, String)]) -> Result<(), String> {
    let (number, count) = &lines[1];
    let g2_points: u16 = count.parse().map_err(|_| format!("line {number} should be the number of G2 points"))?;
    let (g2_points, rest) = (usize::from(g2_points), lines.len() - 2 - BLOB_ELEMENTS);
    if rest == g2_points || rest == g2_points + BLOB_ELEMENTS {
        return Ok(());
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
            let (column, len) = (line.len() - own.len() + bad + 1, contents.len());
            return Err(format!(
                "it has {len} bytes, not the {BLOB_BYTES} of a raw blob, and line {number}, column {column} is no hexadecimal digit"
            ));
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

/// A blob, raw or in hexadecimal.
pub fn blob(contents: &[u8]) -> Result<Vec<Fr>, String> {
    // Hexadecimal text that was cut off at a raw blob's length would read as a valid, wrong blob.
    let is_text =
        contents.iter().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace() || b"xX".contains(byte));
    let decoded;
    let bytes = if contents.len() == BLOB_BYTES && !is_text {
        contents
    } else {
        decoded = hex_blob(contents)?;
        &decoded
    };
    Fr::vec_from_bytes(bytes, ByteOrder::Big).map_err(|error| error.to_string())
}
