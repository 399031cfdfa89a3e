// BabyBear, the field of 2^31 - 2^27 + 1, and its extension of degree 4.
#pragma once

#include "binomial_extension.hpp"
#include "field31.hpp"

namespace zks {

struct BabyBearParams {
  static constexpr const char* kName = "babybear";
  static constexpr uint32_t kModulus = 0x78000001;
  static constexpr uint32_t kGenerator = 31;
  static constexpr uint32_t kTwoAdicity = 27;
};

using BabyBear = Field31<BabyBearParams>;

struct BabyBearExt4Params {
  static constexpr const char* kName = "babybear extension";
  using Base = BabyBear;
  static constexpr int kDegree = 4;
  static constexpr uint32_t kW = 11;
  static constexpr uint64_t kGenerator[] = {8, 1, 0, 0};
  static constexpr uint32_t kTwoAdicity = BabyBearParams::kTwoAdicity;
};

using BabyBearExt4 = BinomialExtension<BabyBearExt4Params>;

}  // namespace zks
