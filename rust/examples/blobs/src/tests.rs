use std::sync::LazyLock;

use ark_ec::AffineRepr;
use ark_serialize::CanonicalSerialize;
use c_kzg::{Blob, ethereum_kzg_settings};
use testkit::{native, on_every_backend, random, streams};
use zkstreams::bls12_381::Fr;
use zkstreams::{Backend, ByteOrder, Field};

use crate::Kzg;
use crate::files::{self, BLOB_BYTES, BLOB_ELEMENTS};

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

fn blob_bytes(seed: u64) -> Vec<u8> {
    Fr::slice_to_bytes(native(&random(seed, BLOB_ELEMENTS)), ByteOrder::Big).unwrap()
}

fn commitments_and_cells_equal_c_kzgs(backend: Backend) {
    let blobs = [blob_bytes(1), vec![0; BLOB_BYTES], blob_bytes(2)];
    let elements: Vec<_> = blobs.iter().flat_map(|blob| files::blob(blob).unwrap()).collect();
    for count in [1, 3] {
        let kzg = Kzg::new(streams(backend, count), SETUP.as_bytes()).unwrap();
        let (commitments, cells) = (kzg.commitments(&elements).unwrap(), kzg.cells(&elements).unwrap());
        for (i, blob) in blobs.iter().map(|blob| Blob::from_bytes(blob).unwrap()).enumerate() {
            assert_eq!(commitments[i], *ethereum_kzg_settings(0).blob_to_kzg_commitment(&blob).unwrap().to_bytes());
            let expected: Vec<u8> = ethereum_kzg_settings(0)
                .compute_cells(&blob)
                .unwrap()
                .iter()
                .flat_map(|cell| cell.to_bytes())
                .collect();
            assert!(cells[i * 2 * BLOB_BYTES..][..2 * BLOB_BYTES] == expected);
        }
    }
}

#[test]
fn blobs_read_alike_in_every_form() {
    let raw = blob_bytes(1);
    let digits = hex::encode(&raw);
    let by_element: String = raw.chunks(32).map(|element| format!("0x{}\r\n", hex::encode_upper(element))).collect();
    let wide = format!("\u{feff}{digits}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in
        [digits.clone().into_bytes(), format!("\u{feff}0x{digits}\n").into_bytes(), by_element.into_bytes(), wide]
    {
        assert!(files::blob(&form) == files::blob(&raw));
    }
}

#[test]
fn bad_files_name_the_position() {
    let mut raw = blob_bytes(1);
    let digits = hex::encode(&raw);
    let error = |contents: &[u8]| files::blob(contents).unwrap_err();
    assert!(error(&digits.as_bytes()[..BLOB_BYTES]).contains("element 2048"));
    assert!(error(&raw[1..]).contains("131071 bytes"));
    assert!(error(b"0x12\n34g").contains("line 2, column 3"));
    raw[32 * 17] = 0xff;
    assert!(error(&raw).contains("element 17 is not below"));

    let mut lines: Vec<_> = SETUP.lines().map(String::from).collect();
    let error =
        |lines: &[String]| Kzg::new(streams(Backend::Cpu, 1), lines.join("\n").as_bytes()).err().unwrap().to_string();
    assert!(error(&lines[..100]).contains("line 100, after 98"));
    assert!(error(&lines[..4100]).contains("line 4100, 2 lines after"));
    assert!(error(&[&lines[..], &lines[2..9]].concat()).contains("65 or 4161"));
    assert!(files::setup([&lines[..], &lines[2..4098]].concat().join("\n").as_bytes()).is_ok());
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
        Kzg::new(streams(Backend::Cpu, 1), lines.join("\n").as_bytes()).err().expect("a refusal").to_string()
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
            let error = files::blob(&encoded[..BLOB_BYTES]).err();
            assert!(error.is_some_and(|error| error.contains("cut off")), "{:?}", &encoded[..16]);
        }
    }
}

#[test]
fn raw_blobs_that_carry_text_stay_raw() {
    let packed = [&[0][..], &[b'7'; 31]].concat().repeat(BLOB_ELEMENTS);
    let padded = [&b"0x1234"[..], &[0; BLOB_BYTES - 6]].concat();
    let small_numbers = [&[0; 31][..], b"7"].concat().repeat(BLOB_ELEMENTS);
    for raw in [packed, padded, small_numbers, vec![42; BLOB_BYTES]] {
        assert!(Fr::slice_to_bytes(&files::blob(&raw).unwrap(), ByteOrder::Big).unwrap() == raw);
    }
}

#[test]
fn the_program_names_files_reports_progress_and_writes_cells() {
    let folder = std::env::temp_dir().join(format!("zkstreams-blobs-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    for (name, contents) in [("setup", SETUP.as_bytes()), ("zero", &[0; BLOB_BYTES]), ("short", &[0; 5])] {
        std::fs::write(folder.join(name), contents).unwrap();
    }
    let run = |names: &[&str]| {
        let argument = |name: &&str| if name.starts_with("--") { name.into() } else { folder.join(name) };
        let (mut out, mut progress) = (Vec::new(), Vec::new());
        crate::run(names.iter().map(argument).collect(), &mut out, &mut progress)
            .map(|()| [out, progress].map(|text| String::from_utf8(text).unwrap()))
    };
    let [out, progress] = run(&[&["setup"][..], &["zero"; 257]].concat()).unwrap();
    assert!(out.lines().count() == 257 && out.lines().all(|line| line.starts_with("0xc000") && line.ends_with("zero")));
    assert!(progress.ends_with("256 of 257 blobs done\n257 of 257 blobs done\n"));
    run(&["--cells", "out", "setup", "zero"]).unwrap();
    assert!(std::fs::read(folder.join("out/zero.cells")).unwrap() == [0; 2 * BLOB_BYTES]);
    assert!(run(&["setup", "zero", "short"]).unwrap_err().to_string().contains("short: "));

    std::fs::File::create(folder.join("huge")).unwrap().set_len(100_000_000).unwrap();
    // An absolute name replaces the folder.
    for (name, size) in [("huge", "100000000"), ("/dev/zero", "over 4194304")] {
        for arguments in [["setup", name], [name, "zero"]] {
            let error = run(&arguments).unwrap_err().to_string();
            assert!(error.contains(&format!("{name}: it has {size} bytes, but no blob or setup")), "{error}");
        }
    }
    std::fs::remove_dir_all(folder).unwrap();
}
