// How the kernels of this folder address their memory. The views are of bytes, so that what a launch is told has one
// type for all fields, and is worked out by code that is compiled once.
#pragma once

#include "launch/view.hpp"
#include "math/bits.hpp"

namespace zks::poly {

using ReadBytes = ReadView<std::byte>;
using WriteBytes = WriteView<std::byte>;

template <class T>
ZKS_INLINE T item(const std::byte* items, uint64_t index) {
  return load<T>(items + index * sizeof(T));
}

template <class T>
ZKS_INLINE void set_item(std::byte* items, uint64_t index, const T& value) {
  store(items + index * sizeof(T), value);
}

// Offsets from one allocation to another wrap around.
template <class Byte>
ZKS_INLINE Byte* offset_by(Byte* origin, uint64_t offset) {
  return reinterpret_cast<Byte*>(reinterpret_cast<uintptr_t>(origin) + offset);
}

// The rows or the columns of a matrix. They are a stride of bytes apart, unless a table lists their offsets.
struct Axis {
  uint64_t count = 0;
  uint64_t stride = 0;
  ReadView<uint64_t> offsets;

  ZKS_INLINE uint64_t offset(uint64_t index) const { return offsets != nullptr ? offsets[index] : index * stride; }
};

struct Cell {
  uint64_t row;
  uint64_t column;
};

template <class Byte>
struct PanelView {
  View<Byte> origin;
  Axis rows;
  Axis columns;
  bool is_row_major = false;

  ZKS_INLINE Byte* at(Cell cell) const {
    return offset_by(origin.get(), columns.offset(cell.column) + cell.row * rows.stride);
  }

  // Deals out `height` rows of these columns, so that neighbouring threads get neighbours in memory.
  ZKS_INLINE Cell cell_of(uint64_t thread, uint64_t height) const {
    if (columns.count == 1) return {thread, 0};
    const uint64_t line = is_row_major ? columns.count : height;
    const uint64_t major = thread / line;
    const uint64_t minor = thread - major * line;
    return is_row_major ? Cell{major, minor} : Cell{minor, major};
  }
};

using ReadPanel = PanelView<const std::byte>;
using WritePanel = PanelView<std::byte>;

}  // namespace zks::poly
