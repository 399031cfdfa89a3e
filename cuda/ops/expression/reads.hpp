// Groups the columns that a graph reads into views.
#pragma once

#include "ops/expression/program.hpp"

namespace zks::expression {

struct ColumnPlace {
  uint32_t matrix;
  uint32_t column;
};

// From the number of a column to its matrix.
class ColumnNumbers {
 public:
  explicit ColumnNumbers(std::span<const Shape> shapes);

  size_t count() const { return starts_.back(); }
  ColumnPlace place_of(uint32_t number) const;

 private:
  std::vector<size_t> starts_{0};
};

// A call's work on the host grows with the views and not with the columns, so a wide matrix should make few. But a view
// is also what a device fetches from another, so it should not span many columns that nobody reads.
class Reads {
 public:
  Reads(const Graph& graph, const Signature& signature);

  const std::vector<Read>& list() const { return reads_; }
  // The leaf for a column that the graph reads at this rotation.
  ValueId leaf(Values& values, uint32_t number, int32_t rotation) const;

 private:
  const Signature& signature_;
  ColumnNumbers numbers_;
  // By matrix, rotation and first column.
  std::vector<Read> reads_;
};

}  // namespace zks::expression
