//! The fields and groups, each behind the cargo feature of its name. The macros say what a type is, and
//! `catalog/generated.rs` invokes them for the types of the backend's catalog.
#![allow(unused_macros, reason = "a build may have no curve, or no field at all")]

/// The form in which equal elements have equal bits. Only Goldilocks has two forms of some elements.
macro_rules! compared {
    (Goldilocks, $stored:expr) => {
        $stored % 0xffff_ffff_0000_0001
    };
    ($other:ident, $stored:expr) => {
        $stored
    };
}

macro_rules! prime_field {
    ($(#[$doc:meta])* $name:ident($stored:ty), $plain:ty, $id:ident, $two_adicity:literal) => {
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
                compared!($name, self.0) == compared!($name, other.0)
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let bytes = $crate::Field::to_bytes(self, $crate::ByteOrder::Big).map_err(|_| std::fmt::Error)?;
                $crate::field::write_hex(f, &bytes)
            }
        }

        $crate::arithmetic::operators!($name);
    };
}

macro_rules! small_field {
    ($(#[$doc:meta])* $name:ident($stored:ty), $id:ident, two_adicity = $two_adicity:literal) => {
        prime_field!($(#[$doc])* $name($stored), $stored, $id, $two_adicity);
    };
}

macro_rules! scalar_field {
    ($id:ident, two_adicity = $two_adicity:literal) => {
        prime_field!(
            /// The scalar field, in Montgomery form.
            Fr([u64; 4]), $crate::U256, $id, $two_adicity
        );

        impl $crate::MsmScalar<Fr> for Fr {
            const MSM_FORM: u32 = zkstreams_sys::ZKS_SCALAR_MONTGOMERY;
        }

        impl $crate::Scalar<Fr> for Fr {
            const FORM: u32 = zkstreams_sys::ZKS_SCALAR_MONTGOMERY;
        }
    };
}

macro_rules! extension {
    ($name:ident([$base:ident; $degree:literal]), $id:ident) => {
        #[doc = concat!("The extension of degree ", $degree, " over [`", stringify!($base), "`], as in Plonky3.")]
        ///
        /// An element is stored as its coefficients, the constant one first.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name([$base; $degree]);

        // SAFETY: a transparent wrapper of an array of a `Pod` type.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: a transparent wrapper of an array of a `Pod` type.
        unsafe impl bytemuck::Pod for $name {}

        impl $crate::sealed::Sealed for $name {}

        impl $crate::Field for $name {
            type Plain = [<$base as $crate::Field>::Plain; $degree];
            const TWO_ADICITY: u32 = <$base as $crate::Field>::TWO_ADICITY;
            const ID: u32 = zkstreams_sys::$id;
        }

        impl $crate::ExtensionField for $name {
            type Base = $base;
            type Coefficients = [$base; $degree];
            const DEGREE: usize = $degree;

            fn from_coefficients(coefficients: Self::Coefficients) -> Self {
                Self(coefficients)
            }

            fn to_coefficients(self) -> Self::Coefficients {
                self.0
            }
        }

        #[cfg(any(feature = "expressions", feature = "merkle", feature = "polynomials"))]
        impl $crate::Contains<$base> for $name {}

        impl From<$base> for $name {
            fn from(constant: $base) -> Self {
                $crate::ExtensionField::from_base(constant)
            }
        }

        $crate::arithmetic::operators!($name);
        $crate::arithmetic::operators!($name, times $base);
    };
}

macro_rules! group {
    (G1, $id:ident, limbs = $limbs:literal) => {
        group!(
            /// The group over the base field.
            G1, G1Affine, $id, 2, $limbs
        );
    };
    (G2, $id:ident, limbs = $limbs:literal) => {
        group!(
            /// The group over the quadratic extension.
            G2, G2Affine, $id, 4, $limbs
        );
    };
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

include!("catalog/generated.rs");
