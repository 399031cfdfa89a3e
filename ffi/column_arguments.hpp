// Checked conversions for the calls that take columns, domains, expressions or hashes.
#pragma once

#include "arguments.hpp"
#include "ops/expression/expression.hpp"
#include "ops/merkle/tree.hpp"

namespace zks::ffi {

using ExpressionHandles = Handles<zks_expression, const expression::Expression>;
using HashHandles = Handles<zks_hash, const hash::Hash>;
using TreeHandles = Handles<zks_merkle_tree, const merkle::Tree>;

inline std::vector<poly::Matrix> matrices_of(zks_poly_columns columns, const char* name) {
  std::vector<poly::Matrix> matrices;
  for (const zks_poly_matrix& matrix : array(columns.matrices, columns.count, name)) {
    matrices.push_back({.parts = spans_of(matrix.parts, name),
                        .width = matrix.width,
                        .height = matrix.height,
                        .major = choice<Major::kRow>(matrix.major, "a matrix's major"),
                        .split = choice<Split::kByColumns>(matrix.split, "a matrix's split")});
  }
  return matrices;
}

inline merkle::Scheme scheme_of(const zks_merkle_scheme& scheme) {
  // No tree is higher than this.
  constexpr size_t kMaxHeight = 64;
  return {*HashHandles::get(scheme.sponge, "sponge"), *HashHandles::get(scheme.compression, "compression"),
          static_cast<uint32_t>(std::min(scheme.cap_height, kMaxHeight))};
}

}  // namespace zks::ffi
