// Columns of field elements, as a caller names them.
#pragma once

#include "catalog/catalog.hpp"
#include "distribute/sharded_matrix.hpp"
#include "ops/ntt/pipeline.hpp"

namespace zks::poly {

// Each part is a matrix of its own, laid out as `major` says. A vector is a matrix of width one.
struct Matrix {
  std::vector<Span> parts;
  size_t width = 1;
  // Only this many of the first rows count. Zero means all.
  size_t height = 0;
  Major major = Major::kColumn;
  Split split = Split::kByRows;
};

// Their columns are numbered from the first matrix to the last.
using Matrices = std::span<const Matrix>;

}  // namespace zks::poly
