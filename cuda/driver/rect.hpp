// The shape of a copy.
#pragma once

#include <cstddef>

namespace zks {

// `rows` runs of `width` bytes, whose starts are a pitch apart on each side.
struct Rect {
  // Copy engines take about as long for a shorter row as for one of this length.
  static constexpr size_t kMinEngineRow = 4096;

  size_t width;
  size_t rows = 1;
  size_t to_pitch = width;
  size_t from_pitch = width;
  // Unless zero, the copy transposes items of this many bytes: item j of row i becomes item i of row j. `width` and
  // `rows` are then those of the source.
  size_t transposed_item = 0;

  bool transposes() const { return transposed_item != 0; }
  size_t bytes() const { return width * rows; }
  size_t to_width() const { return transposes() ? rows * transposed_item : width; }
  size_t to_rows() const { return transposes() ? width / transposed_item : rows; }

  // From the first byte of a side to its last.
  size_t to_extent() const { return (to_rows() - 1) * to_pitch + to_width(); }
  size_t from_extent() const { return (rows - 1) * from_pitch + width; }

  // The bytes that lie together on a side.
  size_t to_run() const { return to_extent() == bytes() ? bytes() : to_width(); }
  size_t from_run() const { return from_extent() == bytes() ? bytes() : width; }

  // The same copy, as one row if it can be.
  Rect simplified() const { return !transposes() && to_run() + from_run() == 2 * bytes() ? Rect{bytes()} : *this; }

  bool needs_kernel() const { return transposes() || (rows > 1 && width < kMinEngineRow); }
};

}  // namespace zks
