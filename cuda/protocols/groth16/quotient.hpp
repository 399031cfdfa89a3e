// From the values of the constraints to the scalars of the quotient's query.
//
// Every column is bit-reversed and consecutive as values, and cyclic as coefficients, which are the layouts in which a
// sharded transform makes only one exchange. The matrices' rows and the query's points are ordered to suit when they
// are loaded, so a proof permutes nothing.
#pragma once

#include "ops/sparse/sparse_matrix.hpp"
#include "protocols/groth16/domains.hpp"

namespace zks {

// Of the members, as many as one transform of this size can be divided over.
size_t transform_members(size_t members, uint32_t log_size);

// The columns a, b and c, of which a reduction to odd values is given only two.
class Quotient {
 public:
  // The lane has `transform_members` streams.
  Quotient(StreamSet lane, const Domain& coset, Reduction reduction);

  static size_t given_columns(Reduction reduction) { return reduction == Reduction::kCoefficients ? 3 : 2; }

  // Both set the columns. There is an assignment on the device of each stream.
  void multiply(std::span<const SparseMatrix> matrices, Shards assignments);
  // These are in natural order and in any memory, and end in zeros if they are short.
  void copy_solved(std::span<const Span> solved);

  // The n - 1 coefficients, or the n values in bit-reversed order.
  ShardedVector scalars() &&;

 private:
  void transform_column(const Domain& domain, Direction direction, Order values, const ShardedVector& column) const;

  StreamSet lane_;
  Domain coset_;
  Reduction reduction_;
  Order given_order_ = Order::kBitReversed;
  std::array<ShardedVector, 3> columns_;
};

}  // namespace zks
