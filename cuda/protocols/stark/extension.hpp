// The low-degree extension of a matrix, from any memory to shards of rows.
//
// A transform needs whole columns, and a hash whole rows. So in each round every member takes a piece of a few columns,
// extends it, and gives each other member its rows of the piece. Those copies overlap the next round's transforms and
// whatever the caller does with the columns that have arrived:
//
//   links      load 0 | load 1   | exchange 0 | exchange 1 | exchange 2
//   kernels           | extend 0 | extend 1   | use 0, extend 2 | use 1 ...
#pragma once

#include <functional>

#include "ops/ntt/local.hpp"
#include "ops/polynomial/bands.hpp"

namespace zks::stark {

// Columns of one height, with their values on the coset of `shift` by the field's default subgroup.
struct Values {
  // Side by side. They may be in ordinary host memory.
  std::vector<poly::Matrix> matrices;
  Element shift;
  Order order = Order::kNatural;
};

// The same, checked.
struct Source {
  Source(const Stream& lead, FieldId field, const Values& values, size_t index);

  Domain domain;
  Order order;
  size_t columns = 0;
  std::vector<MatrixBlock> blocks;
};

// The rows of each of so many members. The boundaries are round, so that a rotation maps few blocks onto each other.
std::vector<Interval> row_shards(size_t rows, size_t members);

// The columns have their values on the coset of the field's generator, in bit-reversed order. The result is
// column-major and has the rows of `row_shards`. It calls on_arrival(member, panel) for consecutive columns, once their
// copies are enqueued; that must not allocate.
using ArrivalHandler = std::function<void(size_t member, const poly::Panel&)>;
poly::Matrix extend_to_rows(StreamSet members, const Source& source, uint32_t log_blowup,
                            const ArrivalHandler& on_arrival = {});

}  // namespace zks::stark
