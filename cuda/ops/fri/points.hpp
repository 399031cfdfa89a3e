// How a kernel finds the point of a row.
#pragma once

#include "ops/polynomial/views.hpp"

namespace zks::fri {

// The two tables of expression::point_factors, end to end, for rows that start at `first`.
struct RowPoints {
  poly::ReadBytes factors;
  uint32_t low_bits;
  uint64_t first;

  template <class F>
  ZKS_INLINE F at(uint64_t row) const {
    const uint64_t position = first + row;
    return poly::item<F>(factors, position & low_mask(low_bits)) *
           poly::item<F>(factors, pow2(low_bits) + (position >> low_bits));
  }
};

}  // namespace zks::fri
