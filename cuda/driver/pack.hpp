// The copies that a copy engine does slowly or not at all: those of short rows, and transposing ones.
#pragma once

#include "driver/executor.hpp"
#include "driver/tile.hpp"

namespace zks {

// Call it from the body of a launch.
void pack_rect(Launch on, void* to, const void* from, Rect rect);

// A thread moves one unit, and neighbouring threads write neighbouring units. All lengths are in units.
template <class Unit>
struct PackUnits {
  static constexpr size_t kCost = 1;
  static constexpr uint32_t kMaxThreads = 256;

  Unit* to;
  const Unit* from;
  uint64_t to_width;
  uint64_t to_pitch;
  uint64_t from_pitch;
  uint64_t transposed_item;

  ZKS_HD void operator()(uint64_t i) const {
    const uint64_t row = i / to_width;
    const uint64_t column = i % to_width;
    const uint64_t source =
        transposed_item == 0 ? row * from_pitch + column
                             : column / transposed_item * from_pitch + row * transposed_item + column % transposed_item;
    store(to + row * to_pitch + column, load(from + source));
  }
};

// A block transposes one tile. All lengths are in items, and `rows` and `columns` are those of the source.
template <class T>
struct TransposeTiles {
  static constexpr size_t kCost = 1;
  static constexpr uint32_t kMaxThreads = Tile<T>::kThreads;
  static constexpr uint32_t kSide = Tile<T>::kSide;
  static constexpr uint32_t kRowsAtOnce = kMaxThreads / kSide;

  T* to;
  const T* from;
  uint64_t rows;
  uint64_t columns;
  uint64_t to_pitch;
  uint64_t from_pitch;

  Grid grid() const { return {ceil_div(rows, kSide) * ceil_div(columns, kSide), kMaxThreads, 2, Tile<T>::kBytes}; }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    // Blocks that run together go down the source, and so write the neighbouring parts of the same rows.
    const uint64_t top = block % ceil_div(rows, kSide) * kSide;
    const uint64_t left = block / ceil_div(rows, kSide) * kSide;
    const uint32_t x = thread % kSide;
    ZKS_UNROLL
    for (uint32_t step = 0; step < kSide; step += kRowsAtOnce) {
      const uint32_t y = thread / kSide + step;
      if (phase == 0 && top + y < rows && left + x < columns) {
        store(Tile<T>::at(shared, y, x), load(from + (top + y) * from_pitch + left + x));
      } else if (phase == 1 && top + x < rows && left + y < columns) {
        store(to + (left + y) * to_pitch + top + x, load(Tile<T>::at(shared, x, y)));
      }
    }
  }
};

}  // namespace zks
