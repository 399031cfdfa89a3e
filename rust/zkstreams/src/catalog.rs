//! The one list of fields and groups. Each is behind the cargo feature of its name.
#![allow(unused_macros, reason = "a build may have no curve, or no field at all")]

macro_rules! field {
    ($(#[$doc:meta])* $name:ident($stored:ty), $plain:ty, $id:ident, $two_adicity:literal, $compared:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name($stored);

        // SAFETY: a transparent wrapper of integers.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: a transparent wrapper of integers. No call relies on an element being reduced for its safety.
        unsafe impl bytemuck::Pod for $name {}

        impl $crate::sealed::Sealed for $name {}

        impl $crate::Field for $name {
            type Plain = $plain;
            const TWO_ADICITY: u32 = $two_adicity;
            const ID: u32 = zkstreams_sys::$id;
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                $compared(self.0) == $compared(other.0)
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let bytes = $crate::Field::to_bytes(self, $crate::ByteOrder::Big).map_err(|_| std::fmt::Error)?;
                $crate::field::write_hex(f, &bytes)
            }
        }
    };
}

macro_rules! group {
    ($(#[$doc:meta])* $name:ident, $affine:ident, $id:ident, $numbers:literal, $limbs:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {}

        impl $crate::sealed::Sealed for $name {}

        impl $crate::Group for $name {
            type Scalar = Fr;
            type Limbs = [u64; $numbers * $limbs];
            const ID: u32 = zkstreams_sys::$id;
            const NUMBERS: usize = $numbers;
        }

        #[doc = concat!("A point of [`", stringify!($name), "`].")]
        pub type $affine = $crate::Affine<$name>;
    };
}

macro_rules! curve {
    ($field:ident, $two_adicity:literal, $g1:ident, $g2:ident, $limbs:literal) => {
        field!(
            /// The scalar field, in Montgomery form.
            Fr([u64; 4]), $crate::U256, $field, $two_adicity, std::convert::identity
        );
        group!(
            /// The group over the base field.
            G1, G1Affine, $g1, 2, $limbs
        );
        group!(
            /// The group over the quadratic extension.
            G2, G2Affine, $g2, 4, $limbs
        );

        impl $crate::Scalar<Fr> for Fr {
            const FORM: u32 = zkstreams_sys::ZKS_SCALAR_MONTGOMERY;
        }
    };
}

/// BN254, also called alt_bn128.
#[cfg(feature = "bn254")]
pub mod bn254 {
    curve!(ZKS_FIELD_BN254, 28, ZKS_GROUP_BN254_G1, ZKS_GROUP_BN254_G2, 4);
}

/// BLS12-381.
#[cfg(feature = "bls12-381")]
pub mod bls12_381 {
    curve!(ZKS_FIELD_BLS12_381, 32, ZKS_GROUP_BLS12_381_G1, ZKS_GROUP_BLS12_381_G2, 6);
}

/// BLS12-377.
#[cfg(feature = "bls12-377")]
pub mod bls12_377 {
    curve!(ZKS_FIELD_BLS12_377, 47, ZKS_GROUP_BLS12_377_G1, ZKS_GROUP_BLS12_377_G2, 6);
}

#[cfg(feature = "goldilocks")]
field!(
    /// The field of 2^64 - 2^32 + 1, as a plain integer. Inputs may exceed the prime; results do not.
    Goldilocks(u64), u64, ZKS_FIELD_GOLDILOCKS, 32, (|stored: u64| stored % 0xffff_ffff_0000_0001)
);

#[cfg(feature = "babybear")]
field!(
    /// The field of 2^31 - 2^27 + 1, in Montgomery form.
    BabyBear(u32), u32, ZKS_FIELD_BABYBEAR, 27, std::convert::identity
);

#[cfg(feature = "koalabear")]
field!(
    /// The field of 2^31 - 2^24 + 1, in Montgomery form.
    KoalaBear(u32), u32, ZKS_FIELD_KOALABEAR, 24, std::convert::identity
);
