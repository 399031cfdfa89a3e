// Takes a batch that lies on the host through the devices, in slabs of columns, with uploads, kernels and downloads
// overlapping.
#pragma once

#include "distribute/collective.hpp"
#include "ops/ntt/plan.hpp"

namespace zks {

// A checked operand.
struct Matrix {
  Span span;
  Major major;
  size_t rows;
  size_t columns;
  size_t stride;
  size_t element_bytes;

  Batch batch() const { return major == Major::kRow ? Batch{span, 1, 0, columns} : Batch{span, columns, stride}; }

  // Some of the columns, packed into a buffer.
  Matrix packed(const Span& buffer, size_t count) const {
    return {buffer.slice(0, rows * count * element_bytes), major, rows, count, rows, element_bytes};
  }

  size_t pitch() const { return (major == Major::kRow ? columns : stride) * element_bytes; }
  Span from_column(size_t column) const { return span.from(column * (major == Major::kRow ? element_bytes : pitch())); }
};

// What is done to columns once they are on a device.
struct LocalWork {
  using Run = std::function<void(Stream&, const Batch& out, const Batch& in, Scratch)>;

  // Fetches the tables, which the result holds.
  std::function<Run(Stream&)> prepare;
  size_t least_table_bytes;
};

// One side may also be on the device of the only stream.
void run_in_pipeline(StreamSet streams, const Matrix& out, const Matrix& in, const LocalWork& work);

}  // namespace zks
