// BLS12-381: the curve of Ethereum's blob commitments. Its points are exchanged in Zcash's format, by arkworks too.
#pragma once

#include "group.hpp"

namespace zks::bls12_381 {

struct FqParams {
  static constexpr auto kModulus = Integer<12>::from_hex(
      "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");
};

struct FrParams {
  static constexpr const char* kName = "bls12-381";
  static constexpr auto kModulus = U256::from_hex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");
  static constexpr uint32_t kGenerator = 7;
  static constexpr uint32_t kTwoAdicity = 32;
};

using Fr = PrimeField<FrParams>;

struct G1 {
  static constexpr const char* kName = "bls12-381 G1";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = Base;
  static constexpr bool kHasCofactor = true;
  static constexpr bool kHasZcashFormat = true;
  static constexpr const char* kGenerator[] = {
      "17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
      "8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1"};
};

struct G2 {
  static constexpr const char* kName = "bls12-381 G2";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = QuadraticField<Base, 1>;
  static constexpr bool kHasCofactor = true;
  static constexpr bool kHasZcashFormat = true;
  static constexpr const char* kGenerator[] = {
      "24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
      "13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e",
      "ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801",
      "606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be"};
};

}  // namespace zks::bls12_381
