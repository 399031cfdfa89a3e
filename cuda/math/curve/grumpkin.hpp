// Grumpkin, y^2 = x^3 - 17. It forms a cycle with BN254: each one's scalar field is the other's base field.
#pragma once

#include "group.hpp"

namespace zks::grumpkin {

struct FqParams {
  static constexpr auto kModulus = U256::from_hex("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001");
};

struct FrParams {
  static constexpr const char* kName = "grumpkin";
  static constexpr auto kModulus = U256::from_hex("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47");
  static constexpr uint32_t kGenerator = 3;
  static constexpr uint32_t kTwoAdicity = 1;
};

using Fr = PrimeField<FrParams>;

struct G1 {
  static constexpr const char* kName = "grumpkin G1";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = Base;
  static constexpr bool kHasCofactor = false;
  static constexpr const char* kGenerator[] = {"1", "2cf135e7506a45d632d270d45f1181294833fc48d823f272c"};
};

}  // namespace zks::grumpkin
