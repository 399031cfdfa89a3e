// BLS12-377, whose base field is the scalar field of BW6-761.
#pragma once

#include "group.hpp"

namespace zks::bls12_377 {

struct FqParams {
  static constexpr auto kModulus = Integer<12>::from_hex(
      "1ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001");
};

struct FrParams {
  static constexpr const char* kName = "bls12-377";
  static constexpr auto kModulus = U256::from_hex("12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001");
  static constexpr uint32_t kGenerator = 22;
  static constexpr uint32_t kTwoAdicity = 47;
};

using Fr = PrimeField<FrParams>;

struct G1 {
  static constexpr const char* kName = "bls12-377 G1";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = Base;
  static constexpr bool kHasCofactor = true;
  static constexpr const char* kGenerator[] = {
      "8848defe740a67c8fc6225bf87ff5485951e2caa9d41bb188282c8bd37cb5cd5481512ffcd394eeab9b16eb21be9ef",
      "1914a69c5102eff1f674f5d30afeec4bd7fb348ca3e52d96d182ad44fb82305c2fe3d3634a9591afd82de55559c8ea6"};
};

struct G2 {
  static constexpr const char* kName = "bls12-377 G2";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = QuadraticField<Base, 5>;
  static constexpr bool kHasCofactor = true;
  static constexpr const char* kGenerator[] = {
      "18480be71c785fec89630a2a3841d01c565f071203e50317ea501f557db6b9b71889f52bb53540274e3e48f7c005196",
      "ea6040e700403170dc5a51b1b140d5532777ee6651cecbe7223ece0799c9de5cf89984bff76fe6b26bfefa6ea16afe",
      "690d665d446f7bd960736bcbb2efb4de03ed7274b49a58e458c282f832d204f2cf88886d8c7c2ef094094409fd4ddf",
      "f8169fd28355189e549da3151a70aa61ef11ac3d591bf12463b01acee304c24279b83f5e52270bd9a1cdd185eb8f93"};
};

}  // namespace zks::bls12_377
