//! Each type's counterpart in arkworks or Plonky3. `generated.rs` pairs them, for every type of the catalog.

use ark_ff::{BigInteger, FftField, PrimeField};
use oracle::Reference;
use p3_field::extension::BinomialExtensionField;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, PrimeField64};
use zkstreams::{Field, Group};
use zkstreams_ark::ArkGroup;

/// A field whose reference type has the same stored form.
pub trait Mirrored: Field {
    /// From arkworks or Plonky3.
    type Ref: Reference;

    /// That library's generator of the multiplicative group.
    fn reference_generator() -> Self::Ref;

    /// That library's power.
    fn reference_pow(base: Self::Ref, exponent: u64) -> Self::Ref;

    /// Each coefficient as a little-endian integer below the prime. A prime field has one.
    fn reference_numbers(value: Self::Ref) -> Vec<Vec<u8>>;
}

/// A group whose reference type has the same stored form.
pub trait MirroredGroup: Group {
    /// From arkworks.
    type Ref: ArkGroup<Native = Self>;
}

macro_rules! arkworks_field {
    ($field:ty => $reference:ty) => {
        impl Mirrored for $field {
            type Ref = $reference;

            fn reference_generator() -> Self::Ref {
                FftField::GENERATOR
            }

            fn reference_pow(base: Self::Ref, exponent: u64) -> Self::Ref {
                ark_ff::Field::pow(&base, [exponent])
            }

            fn reference_numbers(value: Self::Ref) -> Vec<Vec<u8>> {
                vec![value.into_bigint().to_bytes_le()]
            }
        }
    };
}

macro_rules! plonky3_field {
    ($field:ty => $reference:ty) => {
        impl Mirrored for $field {
            type Ref = $reference;

            fn reference_generator() -> Self::Ref {
                p3_field::Field::GENERATOR
            }

            fn reference_pow(base: Self::Ref, exponent: u64) -> Self::Ref {
                base.exp_u64(exponent)
            }

            fn reference_numbers(value: Self::Ref) -> Vec<Vec<u8>> {
                type Base = <$reference as PrimeCharacteristicRing>::PrimeSubfield;
                let number = |base: &Base| base.as_canonical_u64().to_le_bytes()[..size_of::<Base>()].to_vec();
                BasedVectorSpace::<Base>::as_basis_coefficients_slice(&value).iter().map(number).collect()
            }
        }
    };
}

macro_rules! arkworks_group {
    ($group:ty => $reference:ty) => {
        impl MirroredGroup for $group {
            type Ref = $reference;
        }
    };
}

include!("generated.rs");
