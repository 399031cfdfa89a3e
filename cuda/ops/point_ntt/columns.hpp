// Where the points of a batch lie.
#pragma once

#include "math/bits.hpp"

namespace zks {

struct PointColumns {
  uint64_t count;
  uint32_t log_rows;
  // In points.
  uint64_t column_stride;
  uint64_t row_stride;
  // Whether row i lies where row (i reversed) would.
  bool is_reversed = false;

  static PointColumns column_major(uint64_t count, uint32_t log_rows) { return {count, log_rows, pow2(log_rows), 1}; }
  static PointColumns row_major(uint64_t count, uint32_t log_rows) { return {count, log_rows, 1, count}; }

  ZKS_INLINE uint64_t points() const { return count << log_rows; }

  ZKS_INLINE uint64_t position(uint64_t column, uint64_t row) const {
    return column * column_stride + (is_reversed ? reverse_bits(row, log_rows) : row) * row_stride;
  }
};

}  // namespace zks
