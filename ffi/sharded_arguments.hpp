// Checked conversions of sharded vectors and matrices.
#pragma once

#include "arguments.hpp"
#include "distribute/sharded_matrix.hpp"
#include "distribute/sharded_vector.hpp"

namespace zks::ffi {

inline ShardedVector sharded_of(zks_sharded vector, const char* name) {
  ShardedVector converted{spans_of(vector.shards, name)};
  if (vector.run_bytes != nullptr) {
    const std::span<const size_t> runs = array(vector.run_bytes, vector.shards.count, "run_bytes");
    converted.runs.assign(runs.begin(), runs.end());
  }
  return converted;
}

inline ShardedMatrix matrix_of(const zks_matrix* pointer, const char* name) {
  const zks_matrix matrix = read_struct(pointer, name);
  return {.shards = spans_of(matrix.shards, name),
          .rows = matrix.rows,
          .columns = matrix.columns,
          .element_bytes = matrix.element_bytes,
          .major = choice<Major::kRow>(matrix.major, "major"),
          .split = choice<Split::kByColumns>(matrix.split, "split")};
}

}  // namespace zks::ffi
