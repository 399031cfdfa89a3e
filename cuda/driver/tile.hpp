// A square of items in shared memory, through which a kernel reorders them while both of its sides stay coalesced.
#pragma once

#include "math/portable.hpp"

namespace zks {

template <class T>
struct Tile {
  // Rows of 128 to 512 bytes.
  static constexpr uint32_t kLogSide = sizeof(T) < 32 ? 5 : 4;
  static constexpr uint32_t kSide = 1 << kLogSide;
  static constexpr uint32_t kThreads = 256;
  // One more column keeps a column's elements in different banks.
  static constexpr uint32_t kBytes = kSide * (kSide + 1) * sizeof(T);

  ZKS_INLINE static T* at(std::byte* shared, uint32_t row, uint32_t column) {
    return reinterpret_cast<T*>(shared) + row * (kSide + 1) + column;
  }
};

}  // namespace zks
