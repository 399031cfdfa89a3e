// The kernels that reverse the bits of row indexes.
#pragma once

#include "driver/executor.hpp"
#include "driver/tile.hpp"
#include "launch/view.hpp"

namespace zks {

// An index is (y, middle, x), and its reverse is (reversed x, reversed middle, reversed y). A block exchanges the tiles
// of a middle and of its reverse, so the output may be the input.
template <class T>
struct ReverseTiles {
  static constexpr size_t kCost = 1;
  static constexpr uint32_t kMaxThreads = Tile<T>::kThreads;
  static constexpr uint32_t kLogSide = Tile<T>::kLogSide;
  static constexpr uint32_t kSide = Tile<T>::kSide;

  WriteView<T> out;
  ReadView<T> in;
  uint64_t out_stride;
  uint64_t in_stride;
  uint32_t middle_bits;

  Grid grid(uint64_t columns) const { return {columns << middle_bits, kMaxThreads, 2, 2 * Tile<T>::kBytes}; }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    const uint64_t column = block >> middle_bits;
    const uint64_t middle = block & low_mask(middle_bits);
    const uint64_t mirror = reverse_bits(middle, middle_bits);
    if (mirror < middle) return;
    const uint32_t x = thread % kSide;
    for (uint32_t side = 0; side < (mirror == middle ? 1 : 2); ++side) {
      std::byte* tile = shared + side * Tile<T>::kBytes;
      for (uint32_t y = thread / kSide; y < kSide; y += kMaxThreads / kSide) {
        const uint64_t index = (uint64_t{y} << middle_bits | (side == phase ? middle : mirror)) << kLogSide | x;
        if (phase == 0) {
          store(Tile<T>::at(tile, y, x), load(in + column * in_stride + index));
        } else {
          store(out + column * out_stride + index,
                load(Tile<T>::at(tile, reverse_bits(x, kLogSide), reverse_bits(y, kLogSide))));
        }
      }
    }
  }
};

// For short columns and for rows of several elements: a thread exchanges one element with its mirror.
template <class T>
struct ReverseRows {
  static constexpr size_t kCost = 1;

  WriteView<T> out;
  ReadView<T> in;
  uint64_t out_stride;
  uint64_t in_stride;
  uint64_t width;
  uint32_t log_rows;

  ZKS_HD void operator()(uint64_t i) const {
    const uint64_t column = i / width >> log_rows;
    const uint64_t row = i / width & low_mask(log_rows);
    const uint64_t mirror = reverse_bits(row, log_rows);
    if (mirror < row) return;
    const T* source = in + column * in_stride + i % width;
    T* target = out + column * out_stride + i % width;
    const T first = load(source + row * width);
    const T second = load(source + mirror * width);
    store(target + row * width, second);
    store(target + mirror * width, first);
  }
};

}  // namespace zks
