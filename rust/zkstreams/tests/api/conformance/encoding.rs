use std::process::Command;

use ark_ec::short_weierstrass::Affine as ArkAffine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize, Compress, Validate};
use testkit::MirroredGroup;
use zkstreams::encoding::{Compression, Format, decode, encode, encoded_size};
use zkstreams::{Affine, ErrorKind, PointCheck, bls12_381, bn254, pallas};
use zkstreams_ark::{ArkGroup, native_points};

use crate::assert_fails;

suite!(
    for_each_group as ArkConfig,
    on_host: [bytes_are_those_of_arkworks, refuses_what_arkworks_refuses, the_first_bad_point_is_named],
    on_backends: []
);

const COMPRESSIONS: [(Compression, Compress); 2] =
    [(Compression::Compressed, Compress::Yes), (Compression::Uncompressed, Compress::No)];

/// From infinity on. Both signs of `y` occur.
fn multiples<P: ArkGroup>(count: u64) -> Vec<ArkAffine<P>> {
    (0..count).map(|k| (P::GENERATOR * P::ScalarField::from(k)).into_affine()).collect()
}

fn ark_bytes<P: ArkGroup>(points: &[ArkAffine<P>], compress: Compress) -> Vec<u8> {
    let mut bytes = Vec::new();
    points.iter().for_each(|point| point.serialize_with_mode(&mut bytes, compress).unwrap());
    bytes
}

fn bytes_are_those_of_arkworks<P: ArkGroup>() {
    let points = multiples::<P>(16);
    for (compression, compress) in COMPRESSIONS {
        let bytes = ark_bytes(&points, compress);
        assert_eq!(encoded_size::<P::Native>(Format::Arkworks, compression), Ok(bytes.len() / points.len()));
        assert_eq!(encode(native_points(&points), Format::Arkworks, compression).unwrap(), bytes);
        assert_eq!(decode(&bytes, Format::Arkworks, compression, PointCheck::Full).unwrap(), native_points(&points));
    }
}

/// Each bit at either end of a record is flipped, which gives every kind of fault and some other good points.
fn refuses_what_arkworks_refuses<P: ArkGroup>() {
    for (compression, compress) in COMPRESSIONS {
        let good = ark_bytes(&[P::GENERATOR], compress);
        for (at, bit) in [0, good.len() - 1].into_iter().flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            let mut bytes = good.clone();
            bytes[at] ^= 1 << bit;
            let ours = decode::<P::Native>(&bytes, Format::Arkworks, compression, PointCheck::Full).ok();
            let theirs = ArkAffine::<P>::deserialize_with_mode(&bytes[..], compress, Validate::Yes).ok();
            // arkworks ignores the bits beside a flag of infinity, and those of a byte that only holds flags.
            let is_canonical = |point: &ArkAffine<P>| {
                let again = ark_bytes(&[*point], compress);
                let has_other_sign = compress == Compress::No && at > 0 && bit == 7 && *point == P::GENERATOR;
                again == bytes || has_other_sign
            };
            let expected = theirs.filter(is_canonical).map(|point| native_points(&[point]).to_vec());
            assert_eq!(ours, expected, "{compression:?}, bit {bit} of byte {at}");
        }
    }
}

fn the_first_bad_point_is_named<P: ArkGroup>() {
    let lift = |x: u64| ArkAffine::<P>::get_point_from_x_unchecked(x.into(), true);
    let read = |points: &[ArkAffine<P>], compression, compress, check| {
        decode::<P::Native>(&ark_bytes(points, compress), Format::Arkworks, compression, check)
    };
    // Enough for several threads, of which a later one meets its bad point sooner.
    let with_bad = |bad: ArkAffine<P>| {
        let mut points = vec![P::GENERATOR; 64];
        (points[31], points[32], points[60]) = (bad, bad, bad);
        points
    };
    let first = ErrorKind::InvalidPoint { index: 31 };

    let x = (1..).find(|&x| lift(x).is_none()).unwrap();
    let off_curve = with_bad(ArkAffine::new_unchecked(x.into(), P::GENERATOR.y));
    assert_fails(read(&off_curve, Compression::Uncompressed, Compress::No, PointCheck::Full), first, &["curve"]);
    assert_fails(read(&off_curve, Compression::Compressed, Compress::Yes, PointCheck::Reduced), first, &["curve"]);
    assert!(read(&off_curve, Compression::Uncompressed, Compress::No, PointCheck::Reduced).is_ok());

    if P::COFACTOR != [1] {
        let is_outside = |point: &ArkAffine<P>| !point.mul_bigint(P::ScalarField::MODULUS).into_affine().is_zero();
        let outside = with_bad((1..).filter_map(lift).find(is_outside).unwrap());
        for (compression, compress) in COMPRESSIONS {
            assert_fails(read(&outside, compression, compress, PointCheck::Full), first, &["subgroup"]);
            assert_eq!(read(&outside, compression, compress, PointCheck::Reduced).unwrap(), native_points(&outside));
        }
    }
}

#[test]
fn zcash_bytes_are_those_of_blst() {
    macro_rules! check {
        ($group:ty, $scheme:ident) => {
            for k in 1..16u8 {
                let mut secret = [0; 32];
                secret[31] = k;
                let key = blst::$scheme::SecretKey::from_bytes(&secret).unwrap().sk_to_pk();
                let point = vec![Affine::<$group>::generator() * zkstreams::U256([k.into(), 0, 0, 0])];
                for (compression, bytes) in
                    [(Compression::Compressed, &key.compress()[..]), (Compression::Uncompressed, &key.serialize()[..])]
                {
                    assert_eq!(encode(&point, Format::Zcash, compression).unwrap(), bytes);
                    assert_eq!(decode(bytes, Format::Zcash, compression, PointCheck::Full).unwrap(), point);
                }
            }
        };
    }
    check!(bls12_381::G1, min_pk);
    check!(bls12_381::G2, min_sig);
}

#[test]
fn bytes_are_those_of_gnark() {
    fn check<G: MirroredGroup>(name: &str, listing: &str) {
        let lines: Vec<Vec<&str>> =
            listing.lines().map(|line| line.split(' ').collect()).filter(|words: &Vec<_>| words[0] == name).collect();
        let has_format = encoded_size::<G>(Format::Gnark, Compression::Compressed).is_ok();
        assert_eq!(!lines.is_empty(), has_format, "tests/gnark/main.go must list {name} if it has the format");
        let points = multiples::<G::Ref>(lines.len() as u64);
        for (column, compression) in [(2, Compression::Compressed), (3, Compression::Uncompressed)] {
            let bytes = hex::decode(lines.iter().map(|words| words[column]).collect::<String>()).unwrap();
            if has_format {
                assert_eq!(encode(native_points(&points), Format::Gnark, compression).unwrap(), bytes, "{name}");
                let decoded = decode(&bytes, Format::Gnark, compression, PointCheck::Full).unwrap();
                assert_eq!(decoded, native_points(&points), "{name}");
            }
        }
    }

    let go = std::env::var_os("GO").unwrap_or("go".into());
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gnark");
    let run = Command::new(go).args(["run", "."]).current_dir(folder).output().expect("Go, which `make test` installs");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let listing = String::from_utf8(run.stdout).unwrap();
    macro_rules! check_group {
        ($identifier:ident, $name:literal, $group:ty) => {
            check::<$group>($name, &listing);
        };
    }
    testkit::for_each_group!(check_group);
}

#[test]
fn a_format_that_the_group_lacks_and_a_cut_record_are_refused() {
    let (compressed, full) = (Compression::Compressed, PointCheck::Full);
    assert_fails(encode::<bn254::G1>(&[], Format::Zcash, compressed), ErrorKind::Unsupported, &["bn254", "Zcash"]);
    assert_fails(encode::<pallas::G1>(&[], Format::Gnark, compressed), ErrorKind::Unsupported, &["pallas", "gnark"]);
    let cut = decode::<bls12_381::G1>(&[0xc0; 49], Format::Zcash, compressed, full);
    assert_fails(cut, ErrorKind::LengthMismatch, &["49", "48"]);
    assert_eq!(decode::<bls12_381::G1>(&[], Format::Zcash, compressed, full), Ok(vec![]));
    // Unlike the other two formats, Zcash's needs the flag for infinity.
    let zeros = decode::<bls12_381::G1>(&[0; 96], Format::Zcash, Compression::Uncompressed, PointCheck::Reduced);
    assert_fails(zeros, ErrorKind::InvalidPoint { index: 0 }, &["curve"]);
}
