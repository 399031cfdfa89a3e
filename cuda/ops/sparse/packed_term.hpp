// A term of a sparse matrix as it lies on a device.
#pragma once

#include "math/portable.hpp"

namespace zks {

struct alignas(8) PackedTerm {
  // The values of `coefficient` that need no product. The column of a partial sum is an index into those sums.
  static constexpr uint32_t kOne = 0;
  static constexpr uint32_t kMinusOne = 1;
  static constexpr uint32_t kPartialSum = 2;
  // From here on, they number the shard's list of coefficients.
  static constexpr uint32_t kFirstListed = 3;

  uint32_t column;
  uint32_t coefficient;
};

}  // namespace zks
