// Generated from cuda/catalog/catalog.toml: run `make bindings` after changing that.

arkworks_field!(zkstreams::bn254::Fr => ark_bn254::Fr);
arkworks_group!(zkstreams::bn254::G1 => ark_bn254::g1::Config);
arkworks_group!(zkstreams::bn254::G2 => ark_bn254::g2::Config);
arkworks_field!(zkstreams::bls12_381::Fr => ark_bls12_381::Fr);
arkworks_group!(zkstreams::bls12_381::G1 => ark_bls12_381::g1::Config);
arkworks_group!(zkstreams::bls12_381::G2 => ark_bls12_381::g2::Config);
arkworks_field!(zkstreams::bls12_377::Fr => ark_bls12_377::Fr);
arkworks_group!(zkstreams::bls12_377::G1 => ark_bls12_377::g1::Config);
arkworks_group!(zkstreams::bls12_377::G2 => ark_bls12_377::g2::Config);
plonky3_field!(zkstreams::Goldilocks => p3_goldilocks::Goldilocks);
plonky3_field!(zkstreams::GoldilocksExt2 => BinomialExtensionField<p3_goldilocks::Goldilocks, 2>);
plonky3_field!(zkstreams::BabyBear => p3_baby_bear::BabyBear);
plonky3_field!(zkstreams::BabyBearExt4 => BinomialExtensionField<p3_baby_bear::BabyBear, 4>);
plonky3_field!(zkstreams::KoalaBear => p3_koala_bear::KoalaBear);
plonky3_field!(zkstreams::KoalaBearExt4 => BinomialExtensionField<p3_koala_bear::KoalaBear, 4>);
arkworks_field!(zkstreams::pallas::Fr => ark_pallas::Fr);
arkworks_group!(zkstreams::pallas::G1 => ark_pallas::PallasConfig);
arkworks_field!(zkstreams::vesta::Fr => ark_vesta::Fr);
arkworks_group!(zkstreams::vesta::G1 => ark_vesta::VestaConfig);
arkworks_field!(zkstreams::grumpkin::Fr => ark_grumpkin::Fr);
arkworks_group!(zkstreams::grumpkin::G1 => ark_grumpkin::GrumpkinConfig);
