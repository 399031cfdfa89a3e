// Generated from cuda/catalog/catalog.toml: run `make bindings` after changing that.

#[cfg(feature = "bn254")]
pairing!(ark_bn254, bn254, Bn254);

#[cfg(feature = "bls12-381")]
pairing!(ark_bls12_381, bls12_381, Bls12_381);

#[cfg(feature = "bls12-377")]
pairing!(ark_bls12_377, bls12_377, Bls12_377);

#[cfg(feature = "pallas")]
curve!(ark_pallas, pallas, ark_pallas::PallasConfig);

#[cfg(feature = "vesta")]
curve!(ark_vesta, vesta, ark_vesta::VestaConfig);

#[cfg(feature = "grumpkin")]
curve!(ark_grumpkin, grumpkin, ark_grumpkin::GrumpkinConfig);
