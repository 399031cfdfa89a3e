// Pallas, y^2 = x^3 + 5. With Vesta it forms the Pasta cycle: each one's scalar field is the other's base field.
#pragma once

#include "group.hpp"

namespace zks::pallas {

struct FqParams {
  static constexpr auto kModulus = U256::from_hex("40000000000000000000000000000000224698fc094cf91b992d30ed00000001");
};

struct FrParams {
  static constexpr const char* kName = "pallas";
  static constexpr auto kModulus = U256::from_hex("40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001");
  static constexpr uint32_t kGenerator = 5;
  static constexpr uint32_t kTwoAdicity = 32;
};

using Fr = PrimeField<FrParams>;

struct G1 {
  static constexpr const char* kName = "pallas G1";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = Base;
  static constexpr bool kHasCofactor = false;
  static constexpr const char* kGenerator[] = {"40000000000000000000000000000000224698fc094cf91b992d30ed00000000", "2"};
};

}  // namespace zks::pallas
