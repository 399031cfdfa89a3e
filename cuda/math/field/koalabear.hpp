// KoalaBear, the field of 2^31 - 2^24 + 1, and its extension of degree 4.
#pragma once

#include "binomial_extension.hpp"
#include "field31.hpp"

namespace zks {

struct KoalaBearParams {
  static constexpr const char* kName = "koalabear";
  static constexpr uint32_t kModulus = 0x7f000001;
  static constexpr uint32_t kGenerator = 3;
  static constexpr uint32_t kTwoAdicity = 24;
};

using KoalaBear = Field31<KoalaBearParams>;

struct KoalaBearExt4Params {
  static constexpr const char* kName = "koalabear extension";
  using Base = KoalaBear;
  static constexpr int kDegree = 4;
  static constexpr uint32_t kW = 3;
  static constexpr uint64_t kGenerator[] = {2, 1, 0, 0};
  static constexpr uint32_t kTwoAdicity = KoalaBearParams::kTwoAdicity;
};

using KoalaBearExt4 = BinomialExtension<KoalaBearExt4Params>;

}  // namespace zks
