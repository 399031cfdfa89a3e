// The kernel of indexed scatter and gather.
#pragma once

#include "driver/executor.hpp"

namespace zks {

enum class Move : uint8_t { kFromArray, kIntoArray };

// A thread moves one unit of one item between an array and a packed list. Neighbouring threads share an item.
template <class Unit>
struct MoveIndexed {
  static constexpr size_t kCost = 1;

  Unit* array;
  Unit* packed;
  const size_t* indexes;
  size_t units_per_item;
  Move move;

  ZKS_HD void operator()(uint64_t i) const {
    Unit* in_array = array + indexes[i / units_per_item] * units_per_item + i % units_per_item;
    if (move == Move::kFromArray) {
      store(packed + i, load(in_array));
    } else {
      store(in_array, load(packed + i));
    }
  }
};

}  // namespace zks
