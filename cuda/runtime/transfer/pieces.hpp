// Cuts a copy into parts that each fit a staging slot.
#pragma once

#include <algorithm>

#include "driver/rect.hpp"
#include "math/bits.hpp"

namespace zks {

// Whole rows of the source, or the same run within some of them.
struct RectPiece {
  // In bytes, from the start of each side of the whole copy.
  size_t to_offset;
  size_t from_offset;
  // From the source straight to the destination.
  Rect rect;

  // The two halves of that copy through a slot, in which the piece lies without gaps. The half that a device does is
  // the one that transposes.
  Rect into_slot() const { return {rect.width, rect.rows, rect.width, rect.from_pitch}; }
  Rect out_of_slot_by_device() const {
    return {rect.width, rect.rows, rect.to_pitch, rect.width, rect.transposed_item};
  }

  Rect into_slot_by_device() const {
    return {rect.width, rect.rows, rect.to_width(), rect.from_pitch, rect.transposed_item};
  }
  Rect out_of_slot() const { return {rect.to_width(), rect.to_rows(), rect.to_pitch, rect.to_width()}; }
};

class RectPieces {
 public:
  // No item is cut, and an item must fit in `most_bytes`.
  RectPieces(Rect rect, size_t item_bytes, size_t most_bytes) : rect_(rect) {
    // The rows of a piece become the runs of the other side.
    constexpr size_t kMinTransposedRun = 2048;
    const size_t item = std::max(item_bytes, rect.transposed_item);
    const size_t least_rows = rect.transposes() ? std::min(rect.rows, ceil_div(kMinTransposedRun, item)) : 1;
    width_ = std::min(rect.width, std::max<size_t>(most_bytes / least_rows / item, 1) * item);
    rows_ = std::max<size_t>(most_bytes / width_, 1);
  }

  size_t size() const { return per_row() * ceil_div(rect_.rows, rows_); }

  RectPiece operator[](size_t index) const {
    const size_t row = index / per_row() * rows_;
    const size_t column = index % per_row() * width_;
    Rect rect = rect_;
    rect.rows = std::min(rows_, rect_.rows - row);
    rect.width = std::min(width_, rect_.width - column);
    const size_t item = rect.transposed_item;
    return {.to_offset = rect.transposes() ? column / item * rect.to_pitch + row * item : row * rect.to_pitch + column,
            .from_offset = row * rect.from_pitch + column,
            .rect = rect};
  }

 private:
  size_t per_row() const { return ceil_div(rect_.width, width_); }

  Rect rect_;
  size_t width_;
  size_t rows_;
};

}  // namespace zks
