use std::path::PathBuf;
use std::sync::LazyLock;

use ark_ec::AffineRepr;
use ark_serialize::CanonicalSerialize;
use c_kzg::{Blob, ethereum_kzg_settings};
use clap::Parser;
use testkit::{Ceremony, on_every_backend, random_blob as blob_bytes, streams};
use zkstreams::Backend;
use zkstreams_kzg::{BYTES_PER_BLOB as BLOB_BYTES, FIELD_ELEMENTS_PER_BLOB as BLOB_ELEMENTS, TrustedSetup};

use crate::files::{self, Format};
use crate::{Arguments, Outcome, load};

on_every_backend!(commitments_and_cells_equal_c_kzgs);

/// The first two G2 points of the mainnet setup, which c-kzg does not give out.
const G2_POWERS: [&str; 2] = [
    "93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e\
     024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
    "b5bfd7dd8cdeb128843bc287230af38926187075cbfbefa81009a2ce615ac53d2914e5870cb452d2afaaab24f3499f72\
     185cbfee53492714734429b7b38608e23926c911cceceac9a36851477ba4c60b087041de621000edc98edada20c1def2",
];

/// The mainnet setup as its file has it, from the copy that c-kzg has built in: a blob with a single one commits to one
/// Lagrange point. The later G2 points, which are only counted, are placeholders.
static SETUP: LazyLock<String> = LazyLock::new(|| {
    use rayon::prelude::*;
    let line = |index: usize| {
        let mut blob = vec![0; BLOB_BYTES];
        blob[32 * (index.reverse_bits() >> (usize::BITS - 12)) + 31] = 1;
        ethereum_kzg_settings(0).blob_to_kzg_commitment(&Blob::from_bytes(&blob).unwrap()).unwrap().as_hex_string()
            + "\r\n"
    };
    let g2_points = G2_POWERS.join("\r\n") + "\r\n" + &format!("c0{}\r\n", "00".repeat(95)).repeat(63);
    format!("4096\r\n65\r\n{}{g2_points}", (0..BLOB_ELEMENTS).into_par_iter().map(line).collect::<String>())
});

/// The cells of a blob and their proofs on the mainnet, each end to end.
fn their_cells(blob: &[u8]) -> [Vec<u8>; 2] {
    let (cells, proofs) =
        ethereum_kzg_settings(0).compute_cells_and_kzg_proofs(&Blob::from_bytes(blob).unwrap()).unwrap();
    [cells.iter().flat_map(|cell| cell.to_bytes()).collect(), proofs.iter().flat_map(|proof| **proof).collect()]
}

fn commitments_and_cells_equal_c_kzgs(backend: Backend) {
    let raw = [blob_bytes(1), vec![0; BLOB_BYTES], blob_bytes(2)];
    let blobs: Vec<_> = raw.iter().map(|blob| files::blob(blob, None).unwrap()).collect();
    for count in [1, 3] {
        let kzg = load(streams(backend, count), SETUP.as_bytes()).unwrap();
        let commitments = kzg.blob_to_kzg_commitment_batch(&blobs).unwrap();
        let cells = kzg.compute_cells_batch(&blobs).unwrap();
        for (i, blob) in raw.iter().map(|blob| Blob::from_bytes(blob).unwrap()).enumerate() {
            assert_eq!(*commitments[i], *ethereum_kzg_settings(0).blob_to_kzg_commitment(&blob).unwrap().to_bytes());
            let expected = ethereum_kzg_settings(0).compute_cells(&blob).unwrap();
            assert!(cells[i].iter().map(|cell| cell.to_bytes()).eq(expected.iter().map(|cell| cell.to_bytes())));
        }
    }
}

#[test]
fn blobs_read_alike_in_every_form() {
    let raw = blob_bytes(1);
    let digits = hex::encode(&raw);
    let by_element: String = raw.chunks(32).map(|element| format!("0x{}\r\n", hex::encode_upper(element))).collect();
    let wide = format!("\u{feff}{digits}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        [format!("\u{feff}0x{digits}\n"), format!("\"0x{digits}\""), format!(" \"{digits}\"\r\n"), by_element, digits];
    let expected = files::blob(&raw, None).unwrap();
    assert!(expected[..] == raw && files::blob(&raw, Some(Format::Raw)) == Ok(expected));
    for form in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert!(files::blob(&form, None) == Ok(expected) && files::blob(&form, Some(Format::Hex)) == Ok(expected));
        assert!(files::blob(&form, Some(Format::Raw)).unwrap_err().contains("not the 131072 of a raw blob"));
    }
}

#[test]
fn bad_files_name_the_position() {
    let mut raw = blob_bytes(1);
    let digits = hex::encode(&raw);
    let error = |contents: &[u8]| files::blob(contents, None).unwrap_err();
    assert!(error(&digits.as_bytes()[..BLOB_BYTES]).contains("element 2048"));
    assert!(error(&raw[1..]).contains("131071 bytes"));
    assert!(error(b"0x12\n34g").contains("line 2, column 3"));
    assert!(error(b"\"0x1g\"").contains("line 1, column 5"));
    assert!(error(format!("\"0x{digits}").as_bytes()).contains("line 1, column 1"));
    assert!(error(format!("\"0x{}\"\"{}\"", &digits[..64], &digits[64..]).as_bytes()).contains("line 1, column 69"));
    raw[32 * 17] = 0xff;
    assert!(error(&raw).contains("element 17 is not below"));

    let mut lines: Vec<_> = SETUP.lines().map(String::from).collect();
    let error =
        |lines: &[String]| load(streams(Backend::Cpu, 1), lines.join("\n").as_bytes()).err().unwrap().to_string();
    assert!(error(&lines[..100]).contains("line 100, after 98"));
    assert!(error(&lines[..4100]).contains("line 4100, 2 lines after"));
    assert!(error(&[&lines[..], &lines[2..9]].concat()).contains("65 or 4161"));
    assert!(TrustedSetup::parse(&[&lines[..], &lines[2..4098]].concat().join("\n")).is_ok());
    assert!(error(&lines[1..]).contains("first line"));
    let mut order_three = Vec::new();
    ark_bls12_381::G1Affine::new_unchecked(0.into(), 2.into()).serialize_compressed(&mut order_three).unwrap();
    lines[3] = hex::encode(order_three);
    assert_eq!(error(&lines), "line 4 is a point outside the subgroup");
    lines[2].pop();
    assert_eq!(error(&lines), "line 3 is not 96 hexadecimal digits");
}

#[test]
fn valid_points_that_are_not_the_lagrange_basis_are_refused() {
    let lines: Vec<_> = SETUP.lines().map(String::from).collect();
    let error = |change: &dyn Fn(&mut [String])| {
        let mut lines = lines.clone();
        change(&mut lines[2..]);
        load(streams(Backend::Cpu, 1), lines.join("\n").as_bytes()).expect_err("a refusal").to_string()
    };
    let monomial = |points: &mut [String]| {
        // The powers of the secret 2.
        let mut power = ark_bls12_381::G1Affine::generator().into_group();
        for line in &mut points[..BLOB_ELEMENTS] {
            let mut bytes = Vec::new();
            power.serialize_compressed(&mut bytes).unwrap();
            (*line, power) = (hex::encode(bytes), power + power);
        }
    };
    let bit_reversed = |points: &mut [String]| {
        for (i, line) in points[..BLOB_ELEMENTS].iter_mut().enumerate() {
            line.clone_from(&lines[2 + (i.reverse_bits() >> (usize::BITS - 12))]);
        }
    };
    assert!(error(&monomial).contains("monomial form"));
    assert!(error(&|points| points[7] = points[8].clone()).contains("do not sum to the generator"));
    assert!(error(&bit_reversed).contains("out of order"));
    assert!(error(&|points| points.swap(100, 101)).contains("out of order"));
    assert!(error(&|points| points[..BLOB_ELEMENTS].sort()).contains("out of order"));
    assert!(error(&|points| points[BLOB_ELEMENTS + 1] = G2_POWERS[0].into()).contains("another ceremony"));
}

#[test]
fn text_that_is_cut_to_the_size_of_a_raw_blob_is_refused() {
    let raw = blob_bytes(1);
    let digits = hex::encode(&raw);
    let elements: Vec<_> = raw.chunks(32).map(hex::encode).collect();
    let texts = [
        format!("\"0x{digits}\""),
        format!("\u{feff}{digits}"),
        format!("{{\"blob\": \"0x{digits}\"}}"),
        format!("# Données\r\n{digits}"),
        format!("{elements:#?}"),
        format!("{raw:?}"),
        elements.join(","),
    ];
    for text in texts {
        let encodings: [Vec<u8>; 5] = [
            text.bytes().collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        ];
        for encoded in encodings {
            let error = files::blob(&encoded[..BLOB_BYTES], None).unwrap_err();
            let parts = ["raw blob", "cut off", "--format raw or --format hex"];
            assert!(parts.iter().all(|part| error.contains(part)), "{:?}: {error}", &encoded[..16]);
        }
    }
}

#[test]
fn raw_blobs_that_carry_text_stay_raw() {
    let packed = [&[0][..], &[b'7'; 31]].concat().repeat(BLOB_ELEMENTS);
    let padded = [&b"0x1234"[..], &[0; BLOB_BYTES - 6]].concat();
    let small_numbers = [&[0; 31][..], b"7"].concat().repeat(BLOB_ELEMENTS);
    for raw in [packed, padded, small_numbers, vec![42; BLOB_BYTES]] {
        assert!(files::blob(&raw, None).unwrap()[..] == raw);
    }
}

/// A folder of files to run the program on.
struct Folder(PathBuf);

impl Folder {
    fn with(name: &str, files: &[(&str, &[u8])]) -> Self {
        let folder = std::env::temp_dir().join(format!("zkstreams-blobs-{}-{name}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        for (name, contents) in files {
            std::fs::write(folder.join(name), contents).unwrap();
        }
        Self(folder)
    }

    /// Its output and its progress. Every argument but a flag names a file of the folder.
    fn run(&self, names: &[&str]) -> Outcome<[String; 2]> {
        let argument = |name: &&str| if name.starts_with("--") { name.into() } else { self.0.join(name) };
        let (mut out, mut progress) = (Vec::new(), Vec::new());
        let arguments = Arguments::try_parse_from(["program"].iter().chain(names).map(argument))?;
        crate::run(&arguments, &mut out, &mut progress)?;
        Ok([out, progress].map(|text| String::from_utf8(text).unwrap()))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).unwrap();
    }
}

/// This setup has no monomial points, so the proofs of the cells come from those that the library computes.
#[test]
fn the_program_prints_and_writes_c_kzgs_proofs() {
    // As text, these bytes are half of a blob in hexadecimal.
    let raw = b"0123456789abcdef".repeat(BLOB_BYTES / 16);
    let folder = Folder::with("proofs", &[("setup", SETUP.as_bytes()), ("digits", &raw)]);
    let [out, _] = folder.run(&["setup", "--proofs", "digits", "--cells", "out", "--format=raw"]).unwrap();
    let blob = Blob::from_bytes(&raw).unwrap();
    let commitment = ethereum_kzg_settings(0).blob_to_kzg_commitment(&blob).unwrap();
    let proof = ethereum_kzg_settings(0).compute_blob_kzg_proof(&blob, &commitment.to_bytes()).unwrap();
    let path = folder.0.join("digits");
    assert_eq!(out, format!("0x{} 0x{}  {}\n", commitment.as_hex_string(), proof.as_hex_string(), path.display()));
    let written = ["cells", "proofs"].map(|kind| std::fs::read(folder.0.join(format!("out/digits.{kind}"))).unwrap());
    assert!(written == their_cells(&raw));
}

#[test]
fn the_program_reads_the_ceremonys_json_and_a_quoted_blob() {
    let (ceremony, raw) = (Ceremony::new(1), blob_bytes(1));
    let quoted = format!("\"0x{}\"\n", hex::encode(&raw));
    let (text, json) = (ceremony.text(), ceremony.json());
    let files = [("text", text.as_bytes()), ("json", json.as_bytes()), ("raw", &raw), ("quoted", quoted.as_bytes())];
    let folder = Folder::with("json", &files);
    let [from_text, _] = folder.run(&["text", "raw"]).unwrap();
    assert_eq!(folder.run(&["json", "quoted"]).unwrap()[0], from_text.replace("/raw\n", "/quoted\n"));
    assert!(folder.run(&["json"]).unwrap_err().to_string().contains("<BLOB>"));
}

#[test]
fn the_program_names_files_reports_progress_and_writes_cells() {
    let files = Folder::with("cells", &[("setup", SETUP.as_bytes()), ("zero", &[0; BLOB_BYTES]), ("short", &[0; 5])]);
    let (folder, run) = (&files.0, |names: &[&str]| files.run(names));
    let [out, progress] = run(&[&["setup"][..], &["zero"; 257]].concat()).unwrap();
    assert!(out.lines().count() == 257 && out.lines().all(|line| line.starts_with("0xc000") && line.ends_with("zero")));
    assert!(progress.ends_with("256 of 257 blobs done\n257 of 257 blobs done\n"));
    run(&["--cells", "out", "setup", "zero"]).unwrap();
    assert!(std::fs::read(folder.join("out/zero.cells")).unwrap() == [0; 2 * BLOB_BYTES]);
    assert!(!folder.join("out/zero.proofs").exists());
    assert!(run(&["setup", "zero", "short"]).unwrap_err().to_string().contains("short: "));

    std::fs::File::create(folder.join("huge")).unwrap().set_len(100_000_000).unwrap();
    // An absolute name replaces the folder.
    for (name, size) in [("huge", "100000000"), ("/dev/zero", "over 4194304")] {
        for arguments in [["setup", name], [name, "zero"]] {
            let error = run(&arguments).unwrap_err().to_string();
            assert!(error.contains(&format!("{name}: it has {size} bytes, but no blob or setup")), "{error}");
        }
    }
}
