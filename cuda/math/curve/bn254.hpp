// BN254, also called alt_bn128: the curve of Ethereum's first pairing precompiles.
#pragma once

#include "group.hpp"

namespace zks::bn254 {

struct FqParams {
  static constexpr auto kModulus =
      Integer<8>::from_hex("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47");
};

struct FrParams {
  static constexpr const char* kName = "bn254";
  static constexpr auto kModulus = U256::from_hex("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001");
  static constexpr uint32_t kGenerator = 5;
  static constexpr uint32_t kTwoAdicity = 28;
};

using Fr = PrimeField<FrParams>;

struct G1 {
  static constexpr const char* kName = "bn254 G1";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = Base;
  static constexpr bool kHasCofactor = false;
  static constexpr const char* kGenerator[] = {"1", "2"};
};

struct G2 {
  static constexpr const char* kName = "bn254 G2";
  using Scalar = Fr;
  using Base = CoordinateField<FqParams>;
  using Coordinate = QuadraticField<Base, 1>;
  static constexpr bool kHasCofactor = true;
  static constexpr const char* kGenerator[] = {"1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed",
                                               "198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2",
                                               "12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa",
                                               "90689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b"};
};

}  // namespace zks::bn254
