use ark_ff::{BigInteger, PrimeField};
use testkit::{one_native, random};
use zkstreams::ByteOrder::Big;
use zkstreams::{Field, U256, bn254};

#[test]
fn plain_integers_convert() {
    let value = random::<ark_bn254::Fr>(1, 1)[0];
    let bytes = one_native::<bn254::Fr>(value).to_bytes(Big).unwrap();
    assert_eq!(bytes, value.into_bigint().to_bytes_be());
    assert_eq!(U256::from_bytes(bytes.clone().try_into().unwrap(), Big).0, value.into_bigint().0);
    assert_eq!(U256(value.into_bigint().0).to_bytes(Big)[..], bytes);
}
