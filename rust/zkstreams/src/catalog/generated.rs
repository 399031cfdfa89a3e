// Generated from cuda/catalog/catalog.toml: run `make bindings` after changing that.

/// BN254, also called alt_bn128.
#[cfg(feature = "bn254")]
pub mod bn254 {
    scalar_field!(ZKS_FIELD_BN254, two_adicity = 28);
    group!(G1, ZKS_GROUP_BN254_G1, limbs = 4);
    group!(G2, ZKS_GROUP_BN254_G2, limbs = 4);
}

/// BLS12-381.
#[cfg(feature = "bls12-381")]
pub mod bls12_381 {
    scalar_field!(ZKS_FIELD_BLS12_381, two_adicity = 32);
    group!(G1, ZKS_GROUP_BLS12_381_G1, limbs = 6);
    group!(G2, ZKS_GROUP_BLS12_381_G2, limbs = 6);
}

/// BLS12-377.
#[cfg(feature = "bls12-377")]
pub mod bls12_377 {
    scalar_field!(ZKS_FIELD_BLS12_377, two_adicity = 47);
    group!(G1, ZKS_GROUP_BLS12_377_G1, limbs = 6);
    group!(G2, ZKS_GROUP_BLS12_377_G2, limbs = 6);
}

#[cfg(feature = "goldilocks")]
small_field!(
    /// The field of 2^64 - 2^32 + 1, as a plain integer. Inputs may exceed the prime; results do not.
    Goldilocks(u64), ZKS_FIELD_GOLDILOCKS, two_adicity = 32
);

#[cfg(all(feature = "goldilocks", feature = "extensions"))]
extension!(GoldilocksExt2([Goldilocks; 2]), ZKS_FIELD_GOLDILOCKS_EXT2);

#[cfg(feature = "babybear")]
small_field!(
    /// The field of 2^31 - 2^27 + 1, in Montgomery form.
    BabyBear(u32), ZKS_FIELD_BABYBEAR, two_adicity = 27
);

#[cfg(all(feature = "babybear", feature = "extensions"))]
extension!(BabyBearExt4([BabyBear; 4]), ZKS_FIELD_BABYBEAR_EXT4);

#[cfg(feature = "koalabear")]
small_field!(
    /// The field of 2^31 - 2^24 + 1, in Montgomery form.
    KoalaBear(u32), ZKS_FIELD_KOALABEAR, two_adicity = 24
);

#[cfg(all(feature = "koalabear", feature = "extensions"))]
extension!(KoalaBearExt4([KoalaBear; 4]), ZKS_FIELD_KOALABEAR_EXT4);

/// Pallas, whose scalar field is the base field of Vesta.
#[cfg(feature = "pallas")]
pub mod pallas {
    scalar_field!(ZKS_FIELD_PALLAS, two_adicity = 32);
    group!(G1, ZKS_GROUP_PALLAS_G1, limbs = 4);
}

/// Vesta, whose scalar field is the base field of Pallas.
#[cfg(feature = "vesta")]
pub mod vesta {
    scalar_field!(ZKS_FIELD_VESTA, two_adicity = 32);
    group!(G1, ZKS_GROUP_VESTA_G1, limbs = 4);
}

/// Grumpkin, whose scalar field is the base field of BN254, and has no NTT.
///
/// Its scalar field has no NTT.
#[cfg(feature = "grumpkin")]
pub mod grumpkin {
    scalar_field!(ZKS_FIELD_GRUMPKIN, two_adicity = 1);
    group!(G1, ZKS_GROUP_GRUMPKIN_G1, limbs = 4);
}
