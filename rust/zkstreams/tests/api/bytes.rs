use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field as _, PrimeField};
use testkit::{Mirrored, Reference, native, one_native, random};
use zkstreams::ByteOrder::{Big, Little};
use zkstreams::{
    Affine, BabyBear, ErrorKind, Field, Goldilocks, KoalaBear, Ntt, PointCheck, U256, bls12_377, bls12_381, bn254,
};
use zkstreams_ark::{ArkGroup, native_points};

use crate::assert_fails;

fn check_field<F: Mirrored>(generator: u64) {
    assert_eq!(F::generator(), one_native(F::Ref::of(generator)));
    assert_eq!(F::from_u64(u64::MAX), one_native(F::Ref::of(u64::MAX)));
    assert_eq!(F::from_u64(0x0102).to_bytes(Little).unwrap()[..3], [2, 1, 0]);
    assert_eq!(Ntt::<F>::new(F::TWO_ADICITY).unwrap().root(), one_native(F::Ref::root(F::TWO_ADICITY)));
    assert_fails(Ntt::<F>::new(F::TWO_ADICITY + 1), ErrorKind::InvalidArgument, &["two-adicity"]);

    let elements = native::<F>(&random(1, 20)).to_vec();
    for order in [Big, Little] {
        assert_eq!(F::vec_from_bytes(&F::slice_to_bytes(&elements, order).unwrap(), order).unwrap(), elements);
    }
    // Every prime here ends in a byte of 1.
    let mut largest = one_native::<F>(F::Ref::of(0) - F::Ref::of(1)).to_bytes(Little).unwrap();
    assert!(F::from_bytes(&largest, Little).is_ok());
    largest[0] += 1;
    assert_fails(
        F::vec_from_bytes(&[vec![0; size_of::<F>()], largest].concat(), Little),
        ErrorKind::InvalidElement { index: 1 },
        &["element 1"],
    );
    for length in [0, size_of::<F>() - 1, 2 * size_of::<F>()] {
        assert_fails(F::from_bytes(&vec![0; length], Big), ErrorKind::LengthMismatch, &[&length.to_string()]);
    }
}

#[test]
fn elements_convert_and_are_checked() {
    check_field::<bn254::Fr>(5);
    check_field::<bls12_381::Fr>(7);
    check_field::<bls12_377::Fr>(22);
    check_field::<Goldilocks>(7);
    check_field::<BabyBear>(31);
    check_field::<KoalaBear>(3);
    let value = random::<ark_bn254::Fr>(1, 1)[0];
    let bytes = one_native::<bn254::Fr>(value).to_bytes(Big).unwrap();
    assert_eq!(bytes, value.into_bigint().to_bytes_be());
    assert_eq!(U256::from_bytes(bytes.clone().try_into().unwrap(), Big).0, value.into_bigint().0);
    assert_eq!(U256(value.into_bigint().0).to_bytes(Big)[..], bytes);
}

fn check_group<P: ArkGroup>() {
    assert_eq!(Affine::generator(), native_points(&[P::GENERATOR])[0]);
    let bytes_of = |point: ark_ec::short_weierstrass::Affine<P>| -> Vec<u8> {
        let numbers = point.x.to_base_prime_field_elements().chain(point.y.to_base_prime_field_elements());
        numbers.flat_map(|number| number.into_bigint().to_bytes_be()).collect()
    };
    let point = (P::GENERATOR * P::ScalarField::from(77)).into_affine();
    let ours = native_points(&[point])[0];
    let mut bytes = bytes_of(point);
    assert_eq!(ours.to_bytes(Big).unwrap(), bytes);
    assert_eq!(Affine::from_bytes(&bytes, Big), Ok(ours));
    assert!(Affine::<P::Native>::from_bytes(&vec![0; bytes.len()], Big).unwrap().is_infinity());

    let read_second =
        |second: &[u8], check| Affine::<P::Native>::vec_from_bytes(&[&bytes_of(point), second].concat(), Big, check);
    let second = ErrorKind::InvalidPoint { index: 1 };
    bytes[20] ^= 1;
    assert_fails(read_second(&bytes, PointCheck::Full), second, &["not on the curve"]);
    assert!(read_second(&bytes, PointCheck::Reduced).is_ok());
    bytes[0] = 0xff;
    assert_fails(read_second(&bytes, PointCheck::Reduced), second, &["modulus"]);
    if P::COFACTOR != [1] {
        let lift = |x: u64| ark_ec::short_weierstrass::Affine::<P>::get_point_from_x_unchecked(x.into(), true);
        let outside =
            (1..).filter_map(lift).find(|point| !point.mul_bigint(P::ScalarField::MODULUS).into_affine().is_zero());
        assert_fails(read_second(&bytes_of(outside.unwrap()), PointCheck::Full), second, &["subgroup"]);
    }
}

#[test]
fn points_convert_and_are_checked() {
    check_group::<ark_bn254::g1::Config>();
    check_group::<ark_bn254::g2::Config>();
    check_group::<ark_bls12_381::g1::Config>();
    check_group::<ark_bls12_381::g2::Config>();
    check_group::<ark_bls12_377::g1::Config>();
    check_group::<ark_bls12_377::g2::Config>();
}
