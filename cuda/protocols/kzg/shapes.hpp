// What the kernels of KZG and their callers both name.
#pragma once

#include "math/bits.hpp"

namespace zks {

enum class Conversion : uint8_t { kFromBytes, kToBytes };

// How a blob's coefficients are cut for a division. A thread's work grows with both numbers, so they are about equal.
struct Chunks {
  uint64_t count;
  uint64_t length;

  static Chunks of(uint32_t log_length) { return {pow2(log_length / 2), pow2(log_length - log_length / 2)}; }
};

// The source of a cell is its place among the known cells of all blobs, or this.
inline constexpr uint64_t kMissingCell = UINT64_MAX;

}  // namespace zks
