//! Every function against the `c-kzg` crate's, which is given the same seeded setup.

use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use testkit::{Ceremony, on_every_backend, random_blob, streams};
use zkstreams::bls12_381::Fr;
use zkstreams::{Arithmetic, Backend, ByteOrder, Field, Ntt};
use zkstreams_kzg::*;

on_every_backend!(
    commitments_and_blob_proofs_equal_c_kzgs,
    proofs_at_a_point_equal_c_kzgs,
    cells_and_their_proofs_equal_c_kzgs,
    recovery_equals_c_kzgs,
    bad_numbers_and_points_are_refused_and_named,
    bad_cells_are_refused_and_named,
);

static CEREMONY: LazyLock<Ceremony> = LazyLock::new(|| Ceremony::new(1));

static THEIRS: LazyLock<c_kzg::KzgSettings> =
    LazyLock::new(|| c_kzg::KzgSettings::parse_kzg_trusted_setup(&CEREMONY.text(), 0).unwrap());

/// On one device and on three, each from another form of the setup. They are made once, since that takes the host seconds.
fn ours(backend: Backend) -> &'static [KzgSettings; 2] {
    static SETTINGS: [OnceLock<[KzgSettings; 2]>; 2] = [const { OnceLock::new() }; 2];
    SETTINGS[usize::from(backend == Backend::Cuda)].get_or_init(|| {
        [(1, CEREMONY.text()), (3, CEREMONY.json())]
            .map(|(count, text)| KzgSettings::parse_kzg_trusted_setup(streams(backend, count), &text).unwrap())
    })
}

fn scalar(value: Fr) -> Bytes32 {
    Bytes32::from_bytes(&Fr::slice_to_bytes(&[value], ByteOrder::Big).unwrap()).unwrap()
}

fn modulus() -> Bytes32 {
    let mut bytes = scalar(-Fr::one());
    bytes[31] += 1;
    bytes
}

/// Seeded, zero, constant, all r - 1, and seeded.
fn blobs() -> Vec<Blob> {
    let constant = |value| scalar(value).repeat(FIELD_ELEMENTS_PER_BLOB);
    let all = [random_blob(1), constant(Fr::zero()), constant(Fr::from_u64(7)), constant(-Fr::one()), random_blob(2)];
    all.iter().map(|bytes| Blob::from_bytes(bytes).unwrap()).collect()
}

fn their(blob: &Blob) -> Box<c_kzg::Blob> {
    Box::new(c_kzg::Blob::from_bytes(blob.as_ref()).unwrap())
}

fn their_cells(cells: &[Cell]) -> Vec<c_kzg::Cell> {
    cells.iter().map(|cell| c_kzg::Cell::new(cell.to_bytes())).collect()
}

type Extension = (Vec<Cell>, Vec<KzgProof>);

fn converted((cells, proofs): (Box<[c_kzg::Cell; 128]>, Box<[c_kzg::KzgProof; 128]>)) -> Extension {
    (cells.iter().map(|cell| cell.to_bytes().into()).collect(), proofs.iter().map(|proof| (**proof).into()).collect())
}

/// c-kzg's cells and proofs of `blobs`.
static EXTENSIONS: LazyLock<Vec<Extension>> = LazyLock::new(|| {
    blobs().iter().map(|blob| converted(THEIRS.compute_cells_and_kzg_proofs(&their(blob)).unwrap())).collect()
});

#[track_caller]
fn assert_extensions(got: &(Vec<CellsPerExtBlob>, Vec<ProofsPerExtBlob>), expected: &[Extension]) {
    assert_eq!((got.0.len(), got.1.len()), (expected.len(), expected.len()));
    for (i, (cells, proofs)) in expected.iter().enumerate() {
        testkit::assert_same(&got.0[i], cells, format_args!("the cells of blob {i}"));
        testkit::assert_same(&got.1[i], proofs, format_args!("the proofs of blob {i}"));
    }
}

fn commitments_and_blob_proofs_equal_c_kzgs(backend: Backend) {
    let blobs = blobs();
    let (mut commitments, mut proofs) = (Vec::new(), Vec::new());
    for blob in blobs.iter().map(their) {
        let commitment = THEIRS.blob_to_kzg_commitment(&blob).unwrap().to_bytes();
        let proof = THEIRS.compute_blob_kzg_proof(&blob, &commitment).unwrap().to_bytes();
        assert!(THEIRS.verify_blob_kzg_proof(&blob, &commitment, &proof).unwrap(), "the setup is inconsistent");
        commitments.push(KzgCommitment::new(*commitment));
        proofs.push(KzgProof::new(*proof));
    }
    let given: Vec<_> = commitments.iter().map(KzgCommitment::to_bytes).collect();
    for kzg in ours(backend) {
        assert_eq!(kzg.blob_to_kzg_commitment_batch(&blobs).unwrap(), commitments);
        assert_eq!(kzg.compute_blob_kzg_proof_batch(&blobs, &given).unwrap(), proofs);
        assert_eq!(kzg.blob_to_kzg_commitment(&blobs[0]).unwrap(), commitments[0]);
        assert_eq!(kzg.compute_blob_kzg_proof(&blobs[0], &given[0]).unwrap(), proofs[0]);
        assert_eq!(kzg.compute_blob_kzg_proof_batch(&[], &[]).unwrap(), []);
    }
}

fn proofs_at_a_point_equal_c_kzgs(backend: Backend) {
    let inside = Ntt::<Fr>::for_len(FIELD_ELEMENTS_PER_BLOB).unwrap().root().pow(1234);
    let outside = Fr::generator().pow(1 << 40);
    let all = blobs();
    let cases = [(0, inside), (1, inside), (2, outside), (3, inside), (4, outside), (0, Fr::zero()), (4, -Fr::one())];
    let blobs: Vec<_> = cases.iter().map(|case| all[case.0]).collect();
    let zs = cases.map(|case| scalar(case.1));
    let open = |(blob, z): (&Blob, &Bytes32)| {
        let (proof, value) = THEIRS.compute_kzg_proof(&their(blob), &(**z).into()).unwrap();
        (KzgProof::new(*proof), Bytes32::new(*value))
    };
    let expected: Vec<_> = blobs.iter().zip(&zs).map(open).collect();
    for kzg in ours(backend) {
        assert_eq!(kzg.compute_kzg_proof_batch(&blobs, &zs).unwrap(), expected);
        assert_eq!(kzg.compute_kzg_proof(&blobs[0], &zs[0]).unwrap(), expected[0]);
    }
}

fn cells_and_their_proofs_equal_c_kzgs(backend: Backend) {
    let blobs = blobs();
    for kzg in ours(backend) {
        let batch = kzg.compute_cells_and_kzg_proofs_batch(&blobs).unwrap();
        assert_extensions(&batch, &EXTENSIONS);
        assert!(kzg.compute_cells_batch(&blobs).unwrap() == batch.0);
        assert!(*kzg.compute_cells(&blobs[4]).unwrap() == batch.0[4]);
        assert_extensions(&kzg.compute_cells_and_kzg_proofs_batch(&[]).unwrap(), &[]);
    }
    let (cells, proofs) = ours(backend)[0].compute_cells_and_kzg_proofs(&blobs[0]).unwrap();
    assert_extensions(&(vec![*cells], vec![*proofs]), &EXTENSIONS[..1]);
}

/// A GPU takes the transforms over points only for a batch that would keep the host busy for a minute.
#[test]
#[ignore = "needs a GPU"]
fn gpu_proves_the_cells_of_hundreds_of_blobs() {
    let expected: Vec<_> = EXTENSIONS.iter().cycle().take(300).cloned().collect();
    let batch = ours(Backend::Cuda)[0].compute_cells_and_kzg_proofs_batch(&blobs().repeat(60)).unwrap();
    assert_extensions(&batch, &expected);
}

fn known(blob: usize, keeps: impl Fn(&u64) -> bool) -> (Vec<u64>, Vec<Cell>) {
    (0..128).filter(keeps).map(|index| (index, EXTENSIONS[blob].0[index as usize])).unzip()
}

fn borrowed(cases: &[(Vec<u64>, Vec<Cell>)]) -> Vec<(&[u64], &[Cell])> {
    cases.iter().map(|(indices, cells)| (&indices[..], &cells[..])).collect()
}

fn recovery_equals_c_kzgs(backend: Backend) {
    type KnownCells = (Vec<u64>, Vec<Cell>);
    static CASES: LazyLock<(Vec<KnownCells>, Vec<Extension>)> = LazyLock::new(|| {
        let scattered = known(0, |index| index * 37 % 128 < 64);
        // More than half, of which one disagrees with the others.
        let mut wrong = known(4, |index| index % 3 != 0);
        wrong.1[5][31] ^= 1;
        let cases = vec![scattered, known(1, |&index| index >= 64), known(3, |_| true), wrong];
        let recover = |(indices, cells): &(Vec<u64>, Vec<Cell>)| {
            converted(THEIRS.recover_cells_and_kzg_proofs(indices, &their_cells(cells)).unwrap())
        };
        let expected = cases.iter().map(recover).collect();
        (cases, expected)
    });
    let (cases, expected) = &*CASES;
    assert!(expected[0] == EXTENSIONS[0]);
    for kzg in ours(backend) {
        assert_extensions(&kzg.recover_cells_and_kzg_proofs_batch(&borrowed(cases)).unwrap(), expected);
    }
    let (indices, cells) = known(4, |&index| index >= 64);
    let (cells, proofs) = ours(backend)[0].recover_cells_and_kzg_proofs(&indices, &cells).unwrap();
    assert_extensions(&(vec![*cells], vec![*proofs]), &EXTENSIONS[4..]);
}

/// (0, 2), which has order 3.
fn outside_the_subgroup() -> [u8; 48] {
    std::array::from_fn(|i| if i == 0 { 0x80 } else { 0 })
}

fn bad_numbers_and_points_are_refused_and_named(backend: Backend) {
    let good = blobs();
    let zs = [Bytes32::default(); 5];
    let infinity = Bytes48::from_hex(&format!("0xc0{}", "00".repeat(47))).unwrap();
    for kzg in ours(backend) {
        for (element, number) in [(0, modulus()), (4095, Bytes32::new([0xff; 32]))] {
            let mut blobs = good.clone();
            for blob in &mut blobs[3..] {
                blob[32 * element..][..32].copy_from_slice(number.as_ref());
            }
            assert!(THEIRS.blob_to_kzg_commitment(&their(&blobs[3])).is_err());
            for error in [
                kzg.blob_to_kzg_commitment_batch(&blobs).err(),
                kzg.compute_kzg_proof_batch(&blobs, &zs).err(),
                kzg.compute_blob_kzg_proof_batch(&blobs, &[infinity; 5]).err(),
                kzg.compute_cells_batch(&blobs).err(),
                kzg.compute_cells_and_kzg_proofs_batch(&blobs).err(),
            ] {
                assert!(error.unwrap().to_string().starts_with(&format!("blob 3: element {element} is not below")));
            }
        }

        assert!(THEIRS.compute_kzg_proof(&their(&good[0]), &(*modulus()).into()).is_err());
        let error = kzg.compute_kzg_proof_batch(&good[..2], &[zs[0], modulus()]);
        assert!(matches!(error, Err(Error::InvalidZ { blob: 1 })));
        assert!(matches!(kzg.compute_kzg_proof_batch(&good, &zs[1..]), Err(Error::MismatchLength(_))));
        assert!(matches!(kzg.compute_blob_kzg_proof_batch(&good, &[infinity]), Err(Error::MismatchLength(_))));

        let changed = |mut bytes: [u8; 48], at: usize, value: u8| {
            bytes[at] = value;
            bytes
        };
        let off_the_curve = changed(outside_the_subgroup(), 47, 1);
        let signed_infinity = changed(*infinity, 0, 0xe0);
        for bad in
            [[0; 48], [0x9f; 48], outside_the_subgroup(), off_the_curve, signed_infinity, changed(*infinity, 47, 1)]
        {
            assert!(THEIRS.compute_blob_kzg_proof(&their(&good[0]), &bad.into()).is_err());
            let error = kzg.compute_blob_kzg_proof_batch(&good[..2], &[infinity, bad.into()]);
            assert!(matches!(error, Err(Error::InvalidKzgCommitment { blob: 1 })), "{bad:?}");
        }
    }
    assert!(matches!(Blob::from_bytes(&[0; BYTES_PER_BLOB - 1]), Err(Error::InvalidBytesLength(_))));
    assert!(matches!(Bytes32::from_hex(&"g".repeat(64)), Err(Error::InvalidHexFormat(_))));
}

fn bad_cells_are_refused_and_named(backend: Backend) {
    type Change = fn(&mut Vec<u64>, &mut Vec<Cell>);
    let changes: [(Change, &str); 7] = [
        (|indices, cells| (indices.truncate(63), cells.truncate(63)).0, "blob 1 has 63 cells"),
        (|indices, cells| (indices.extend(128..193), cells.resize(129, Cell::default())).0, "blob 1 has 129 cells"),
        (|indices, _| indices.truncate(63), "63 cell indices but 64 cells for blob 1"),
        (|indices, _| indices[63] = 128, "blob 1: cell index 128 is not below"),
        (|indices, _| indices[1] = 64, "blob 1: cell index 64 follows 64"),
        (|indices, _| indices.swap(0, 1), "blob 1: cell index 64 follows 65"),
        (|_, cells| cells[2][64..96].copy_from_slice(modulus().as_ref()), "blob 1: element 2 of cell 66"),
    ];
    for (change, words) in changes {
        let mut cases = [known(0, |&index| index < 64), known(0, |&index| index >= 64)];
        let (indices, cells) = &mut cases[1];
        change(indices, cells);
        assert!(THEIRS.recover_cells_and_kzg_proofs(indices, &their_cells(cells)).is_err(), "{words}");
        for kzg in ours(backend) {
            let error = kzg.recover_cells_and_kzg_proofs_batch(&borrowed(&cases)).err().unwrap().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}

#[test]
fn bad_setups_are_refused_and_named() {
    let Ceremony { g1_monomial: monomial, g1_lagrange: lagrange, g2_monomial: g2 } = &*CEREMONY;
    let replaced = |list: &[u8], at: usize, bytes: &[u8]| [&list[..at], bytes, &list[at + bytes.len()..]].concat();
    let refusal = |monomial: &[u8], lagrange: &[u8], g2: &[u8]| {
        KzgSettings::load_trusted_setup(streams(Backend::Cpu, 1), monomial, lagrange, g2).unwrap_err().to_string()
    };
    let cases: [([&[u8]; 3], &str); 7] = [
        ([&[], lagrange, g2], "g1_monomial has 0 points"),
        ([monomial, &lagrange[1..], g2], "g1_lagrange[4095] is cut off"),
        ([monomial, lagrange, &g2[96..]], "g2_monomial has 64 points"),
        ([&replaced(monomial, 96, &[0]), lagrange, g2], "g1_monomial[2] is not a compressed point of G1"),
        ([monomial, &replaced(lagrange, 48, &[0x9f; 48]), g2], "g1_lagrange[1] is not a compressed point of G1"),
        ([monomial, lagrange, &replaced(g2, 96, &[0])], "g2_monomial[1] is not a compressed point of G2"),
        ([lagrange, monomial, g2], "monomial form"),
    ];
    cases.par_iter().for_each(|&([monomial, lagrange, g2], words)| {
        assert!(c_kzg::KzgSettings::load_trusted_setup(monomial, lagrange, g2, 0).is_err(), "{words}");
        let error = refusal(monomial, lagrange, g2);
        assert!(error.contains(words), "{error}");
    });
    // c-kzg takes this one, and then gives wrong commitments.
    let swapped = replaced(lagrange, 0, &[&lagrange[48..96], &lagrange[..48]].concat());
    assert!(refusal(monomial, &swapped, g2).contains("out of order"));

    let json = CEREMONY.json();
    for (text, words) in [
        (json[..1000].to_owned(), "not JSON: EOF while parsing a string at line 12"),
        (json.replace("g1_lagrange", "setup_G1"), "no key g1_lagrange"),
        (json.replacen("\"0x", "\"0x0", 1), "g1_monomial[0] is not 96 hexadecimal digits"),
        ("{\"g1_lagrange\": 7}".to_owned(), "g1_lagrange should be a list"),
        ("{\"g1_lagrange\": []}".to_owned(), "g1_lagrange has 0 points"),
    ] {
        let error = TrustedSetup::parse(&text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let missing = KzgSettings::load_trusted_setup_file(streams(Backend::Cpu, 1), "no-such-setup.txt");
    assert!(missing.unwrap_err().to_string().starts_with("no-such-setup.txt: "));
}
