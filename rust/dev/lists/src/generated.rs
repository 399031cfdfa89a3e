// Generated from cuda/catalog/catalog.toml: run `make bindings` after changing that.

/// Prime fields and extensions.
#[macro_export]
macro_rules! for_each_field {
    ($callback:ident) => {
        $callback!(bn254, "bn254", ::zkstreams::bn254::Fr);
        $callback!(bls12_381, "bls12-381", ::zkstreams::bls12_381::Fr);
        $callback!(bls12_377, "bls12-377", ::zkstreams::bls12_377::Fr);
        $callback!(goldilocks, "goldilocks", ::zkstreams::Goldilocks);
        $callback!(goldilocks_ext2, "goldilocks-ext2", ::zkstreams::GoldilocksExt2);
        $callback!(babybear, "babybear", ::zkstreams::BabyBear);
        $callback!(babybear_ext4, "babybear-ext4", ::zkstreams::BabyBearExt4);
        $callback!(koalabear, "koalabear", ::zkstreams::KoalaBear);
        $callback!(koalabear_ext4, "koalabear-ext4", ::zkstreams::KoalaBearExt4);
        $callback!(pallas, "pallas", ::zkstreams::pallas::Fr);
        $callback!(vesta, "vesta", ::zkstreams::vesta::Fr);
        $callback!(grumpkin, "grumpkin", ::zkstreams::grumpkin::Fr);
    };
}

/// The fields that have an NTT.
#[macro_export]
macro_rules! for_each_transform_field {
    ($callback:ident) => {
        $callback!(bn254, "bn254", ::zkstreams::bn254::Fr);
        $callback!(bls12_381, "bls12-381", ::zkstreams::bls12_381::Fr);
        $callback!(bls12_377, "bls12-377", ::zkstreams::bls12_377::Fr);
        $callback!(goldilocks, "goldilocks", ::zkstreams::Goldilocks);
        $callback!(goldilocks_ext2, "goldilocks-ext2", ::zkstreams::GoldilocksExt2);
        $callback!(babybear, "babybear", ::zkstreams::BabyBear);
        $callback!(babybear_ext4, "babybear-ext4", ::zkstreams::BabyBearExt4);
        $callback!(koalabear, "koalabear", ::zkstreams::KoalaBear);
        $callback!(koalabear_ext4, "koalabear-ext4", ::zkstreams::KoalaBearExt4);
        $callback!(pallas, "pallas", ::zkstreams::pallas::Fr);
        $callback!(vesta, "vesta", ::zkstreams::vesta::Fr);
    };
}

/// The other fields.
#[macro_export]
macro_rules! for_each_field_without_transform {
    ($callback:ident) => {
        $callback!(grumpkin, "grumpkin", ::zkstreams::grumpkin::Fr);
    };
}

/// The extension fields.
#[macro_export]
macro_rules! for_each_extension {
    ($callback:ident) => {
        $callback!(goldilocks_ext2, "goldilocks-ext2", ::zkstreams::GoldilocksExt2);
        $callback!(babybear_ext4, "babybear-ext4", ::zkstreams::BabyBearExt4);
        $callback!(koalabear_ext4, "koalabear-ext4", ::zkstreams::KoalaBearExt4);
    };
}

/// Every curve's G1 and G2.
#[macro_export]
macro_rules! for_each_group {
    ($callback:ident) => {
        $callback!(bn254_g1, "bn254/g1", ::zkstreams::bn254::G1);
        $callback!(bn254_g2, "bn254/g2", ::zkstreams::bn254::G2);
        $callback!(bls12_381_g1, "bls12-381/g1", ::zkstreams::bls12_381::G1);
        $callback!(bls12_381_g2, "bls12-381/g2", ::zkstreams::bls12_381::G2);
        $callback!(bls12_377_g1, "bls12-377/g1", ::zkstreams::bls12_377::G1);
        $callback!(bls12_377_g2, "bls12-377/g2", ::zkstreams::bls12_377::G2);
        $callback!(pallas_g1, "pallas/g1", ::zkstreams::pallas::G1);
        $callback!(vesta_g1, "vesta/g1", ::zkstreams::vesta::G1);
        $callback!(grumpkin_g1, "grumpkin/g1", ::zkstreams::grumpkin::G1);
    };
}
