// How a kernel finds the elements of some columns, whatever their layout, order and rotation.
#pragma once

#include "math/bits.hpp"

namespace zks::expression {

// Rows are numbered in 32 bits, with one to spare for the sum of a row and a rotation.
inline constexpr size_t kMaxRows = size_t{1} << 31;

// From a row of the pass to the stored row that it reads. The default is the same row.
//
// In natural order a rotation is `offset`, and `wrap` is the number of rows. In bit-reversed order it is `turn`:
// reversing all 32 bits of a position leaves the row's natural index in the top bits, where a sum wraps by itself.
// With 8 rows and a rotation of 1:
//
//   position 0..0110  ->  011|0..0, row 3  ->  + 001|0..0 = 100|0..0, row 4  ->  position 0..0001
//
// A table that repeats then keeps the low bits of the result, by `mask`, or the high ones, by `shift`.
struct RowMap {
  uint32_t turn = 0;
  uint32_t offset = 0;
  uint32_t wrap = 0;
  uint32_t shift = 0;
  uint32_t mask = UINT32_MAX;

  ZKS_INLINE uint32_t operator()(uint32_t row) const {
    const uint32_t moved = reversed(reversed(row) + turn) + offset;
    // Below `wrap`, the difference is the larger.
    return lesser(moved, moved - wrap) >> shift & mask;
  }

  ZKS_INLINE static uint32_t reversed(uint32_t word) {
#ifdef __CUDA_ARCH__
    return __brev(word);
#else
    return static_cast<uint32_t>(reverse_bits(word, 32));
#endif
  }
};

// Strides are in bytes.
struct alignas(16) RowView {
  // Of row 0 of the first column. Only the rows that a launch reads need exist, so it is a number and no pointer.
  uintptr_t origin = 0;
  uint64_t column_stride = 0;
  uint32_t row_stride = 0;
  RowMap map;

  template <class T>
  ZKS_INLINE T* at(uint32_t column, uint32_t row) const {
    return reinterpret_cast<T*>(origin + column * column_stride + uint64_t{row} * row_stride);
  }
};

}  // namespace zks::expression
