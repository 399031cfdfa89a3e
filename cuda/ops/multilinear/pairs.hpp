// The two rows of a table that differ only in the first variable.
#pragma once

#include "ops/multilinear/multilinear.hpp"

namespace zks::multilinear {

// Row i of the pass reads the row of pair i where the variable has this value, 0 or 1.
inline expression::Reading half_of(const Matrix& table, Interval columns, size_t value, FirstVariable first) {
  const bool is_lowest = first == FirstVariable::kLowestBit;
  return {.matrix = &table,
          .columns = columns,
          .cycle = table.rows(),
          .offset = is_lowest ? value : value * table.rows() / 2,
          .step = is_lowest ? 2U : 1U};
}

inline void check_has_pairs(const Matrix& table, const char* name) {
  if (table.is_periodic()) fail(Status::kInvalidArgument, name, " is periodic, which a multilinear table cannot be");
  if (table.rows() < 2) fail(Status::kLengthMismatch, name, " has length ", table.rows(), ", and so has no variable");
  checked_log2(table.rows(), name);
}

}  // namespace zks::multilinear
