// From values to instructions.
#pragma once

#include <span>

#include "catalog/catalog.hpp"
#include "ops/expression/values.hpp"

namespace zks::expression {

struct Routine {
  std::vector<Instruction> instructions;
  // That its slots take in each thread.
  uint32_t planes = 0;
};

// Computes the results in their order, and each value that they need once.
Routine emit(FieldId field, const Values& values, std::span<const Result> results);

}  // namespace zks::expression
