// FRI's steps on values in bit-reversed order. Each shard of an output is worked on by its home stream, and an input
// may be sharded in any way. Constants may lie in any memory, and no step waits. zkstreams.h has the contracts.
#pragma once

#include "launch/op.hpp"
#include "ops/expression/points.hpp"
#include "ops/fri/points.hpp"
#include "ops/polynomial/matrix.hpp"

namespace zks::fri {

// That columns over the base field have these values at these points.
struct Claim {
  poly::Matrices columns;
  Span points;
  // For each point, the values of all columns.
  Span values;
};

struct Reduction {
  FieldId field;
  Shards output;
  // Of the output and of every column. Its points lie in the base field.
  Domain domain;
  std::span<const Claim> claims;
  Span alpha;
};

// The sum of alpha^k * (value - column(x)) / (point - x), where k counts the values of all claims.
void reduce_openings(const Reduction& request);

struct Folding {
  FieldId field;
  // A power of two times shorter than the input.
  Shards output;
  Shards input;
  // Of the input. Its points lie in the base field.
  Domain domain;
  Span beta;
  // Empty, or as long as the output.
  Shards addend;
};

void fold(const Folding& request);

inline RowPoints read_points(Op& op, const expression::PointFactors& factors, uint64_t first_row) {
  return {op.read(factors.tables), factors.high.map.shift, first_row};
}

}  // namespace zks::fri
