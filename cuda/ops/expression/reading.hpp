// Which stored rows a stretch of a pass reads, and how a kernel finds them.
#pragma once

#include "ops/expression/matrix.hpp"
#include "ops/expression/row_view.hpp"

namespace zks::expression {

// Row i of the pass reads these columns in row (i * step + offset) % cycle, with both rows counted in natural order.
struct Reading {
  const Matrix* matrix;
  Interval columns;
  // The rows of the matrix, or if that is periodic, of the pass.
  size_t cycle;
  size_t offset = 0;
  // More than one only in natural order, and where nothing wraps around.
  size_t step = 1;
  // In which the matrix and the pass both have their rows.
  Order order = Order::kNatural;

  static Reading all_of(const Matrix& matrix);

  bool is_periodic() const { return matrix->is_periodic(); }
  bool is_turned() const { return order == Order::kBitReversed && offset != 0; }
  // Whether one local part has every row, so that the stream never fetches any.
  bool is_whole_on(const Stream& stream) const;
};

// The stored rows that a window of the pass reads.
struct Source {
  // They may go on at row 0 after the last of the cycle.
  Interval rows;
  // Null if they must be fetched.
  const Matrix::Part* part;
  RowMap map;
  // The value of the map at the first of `rows`.
  size_t first_mapped;
};

Source source_of(const Stream& stream, const Reading& reading, Interval window);

// The least aligned block of a power of two of rows that has all these.
Interval enclosing_block(Interval rows);

// A view, and the memory behind it.
struct Located {
  Span span;
  RowView view;
};

// `fetched` is the copy of a source that has no part.
Located locate(const Reading& reading, const Source& source, const Span& fetched);

}  // namespace zks::expression
