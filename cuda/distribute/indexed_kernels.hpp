// The kernel of indexed scatter and gather.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"

namespace zks {

enum class Move : uint8_t { kFromArray, kIntoArray };

// A thread moves one unit of one item between an array and a packed list. Neighbouring threads share an item.
template <class Unit>
struct MoveIndexed {
  static constexpr size_t kCost = 1;

  WriteView<Unit> to;
  ReadView<Unit> from;
  ReadView<size_t> indexes;
  size_t units_per_item;
  Move move;

  ZKS_HD void operator()(uint64_t i) const {
    const size_t in_array = indexes[i / units_per_item] * units_per_item + i % units_per_item;
    store(to + (move == Move::kFromArray ? i : in_array), load(from + (move == Move::kFromArray ? in_array : i)));
  }
};

}  // namespace zks
