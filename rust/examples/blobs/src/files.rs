//! Reads files, and blobs in the forms that users have them. Errors name the position.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zkstreams::bls12_381::Fr;
use zkstreams::{ByteOrder, Field};
use zkstreams_kzg::{BYTES_PER_BLOB, Blob};

/// How a blob is written.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// 131,072 bytes
    Raw,
    /// Their hexadecimal digits, with or without 0x and quotes
    Hex,
}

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

/// Decodes UTF-8 or, as PowerShell saves it, UTF-16.
pub fn text(contents: &[u8]) -> String {
    let wide = |read: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&contents.as_chunks().0.iter().copied().map(read).collect::<Vec<_>>())
    };
    let text = match contents {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(contents).into_owned(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// A node's API returns a blob as a JSON string. Its quotes become spaces, which keeps every digit in its column.
fn unquoted(text: String) -> String {
    let is_quoted = text.trim().strip_prefix('"').is_some_and(|rest| rest.ends_with('"'));
    if is_quoted { text.replacen('"', " ", 2) } else { text }
}

fn hex_blob(contents: &[u8]) -> Result<Vec<u8>, String> {
    let mut digits = String::new();
    for (number, line) in (1..).zip(unquoted(text(contents)).lines()) {
        let own = line.trim_start();
        let own = own.strip_prefix("0x").or_else(|| own.strip_prefix("0X")).unwrap_or(own);
        if let Some(bad) = own.find(|digit: char| !digit.is_ascii_hexdigit() && !digit.is_whitespace()) {
            let column = line.len() - own.len() + bad + 1;
            return Err(format!("line {number}, column {column} is no hexadecimal digit"));
        }
        digits.extend(own.split_whitespace());
    }
    if digits.len() != 2 * BYTES_PER_BLOB {
        return Err(format!(
            "it has {} hexadecimal digits, ending in element {}, but a blob has {}",
            digits.len(),
            digits.len() / 64,
            2 * BYTES_PER_BLOB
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

/// A blob in the format given, or else in the one that its size and bytes show.
pub fn blob(contents: &[u8], format: Option<Format>) -> Result<Blob, String> {
    let size = contents.len();
    let not_raw = || format!("it has {size} bytes, not the {BYTES_PER_BLOB} of a raw blob");
    let bytes = match (format, size == BYTES_PER_BLOB) {
        (Some(Format::Hex), _) => hex_blob(contents)?,
        (Some(Format::Raw), false) => return Err(not_raw()),
        (None, false) => hex_blob(contents).map_err(|fault| format!("{}, and {fault}", not_raw()))?,
        // Text that was cut off at a raw blob's length would read as a valid, wrong blob.
        (None, true) if looks_like_text(contents) => hex_blob(contents).map_err(|fault| {
            format!(
                "its {size} bytes could be a raw blob, or hexadecimal text that was cut off ({fault}); choose with \
                 --format raw or --format hex"
            )
        })?,
        (Some(Format::Raw) | None, true) => contents.to_vec(),
    };
    // Here, where the error can name the file.
    Fr::vec_from_bytes(&bytes, ByteOrder::Big).map_err(|error| error.to_string())?;
    Blob::from_bytes(&bytes).map_err(|error| error.to_string())
}
