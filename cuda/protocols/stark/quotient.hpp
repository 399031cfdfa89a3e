// The quotient of a STARK's constraints, committed in chunks as Plonky3 does.
#pragma once

#include "ops/expression/expression.hpp"
#include "protocols/stark/commitment.hpp"

namespace zks::stark {

// The expression's outputs add up to the quotient. Its columns are the four of SelectorsPass, and then these lists in
// order.
struct Quotient {
  const expression::Expression* expression;
  // Of one height. All their matrices count.
  std::span<const Commitment* const> traces;
  // One period of each, on the trace's rows.
  std::span<const Span> periodic;
  // Each element is a constant column.
  Span public_values;
  Span challenges;
  // The quotient's degree is below 2^log_chunks times the trace's height.
  uint32_t log_chunks;
};

// Matrix j has the coefficients over the base field of the quotient's values at the points j, j + 2^log_chunks and so
// on.
Commitment commit_quotient(StreamSet streams, const Scheme& scheme, const Quotient& request);

}  // namespace zks::stark
