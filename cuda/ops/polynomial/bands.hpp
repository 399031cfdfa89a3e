// A call's columns, cut into the pieces that one launch can take.
//
// Neighbouring columns that are sharded alike form a band, and a band has a panel for each shard:
//
//                band 0     band 1
//              +---------+---------+
//   stream 0   | panel   |         |
//              +---------+  panel  |   stream 2
//   stream 1   | panel   |         |
//              +---------+---------+
#pragma once

#include "launch/op.hpp"
#include "ops/polynomial/operands.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

struct Panel {
  Stream* stream;
  Interval rows;
  size_t columns;
  // One matrix, or a vector for each column.
  std::vector<Span> spans;
  // In bytes. Separate vectors have no column stride, but a table of offsets.
  size_t row_stride;
  size_t column_stride;
  Span offsets;

  // Scratch with the stream, columns and layout of this panel, and this many rows.
  Panel allocate_like(size_t height, size_t element_bytes) const;

  bool is_row_major() const { return column_stride != 0 && column_stride < row_stride; }
  size_t cells() const { return rows.size * columns; }
  Length length() const { return length_for(cells() * (is_row_major() ? column_stride : row_stride)); }

  ReadPanel read(Op& op) const;
  WritePanel write(Op& op) const;
};

struct Band {
  Interval columns;
  std::vector<Panel> panels;

  size_t height() const { return panels.back().rows.end(); }
};

using Bands = std::vector<Band>;

// Fails unless there is a column, every column has a row, and the parts fit the shapes. The result is not yet
// `prepared`.
Bands bands_of(const Operands& operands, Matrices matrices, size_t element_bytes, const char* name);

// One sharded vector.
Band band_of(const Operands& operands, Shards parts, size_t element_bytes, const char* name);

// Two lists of matrices whose panels correspond, and have the streams of the outputs.
struct PairedBands {
  struct Side {
    Matrices matrices;
    size_t element_bytes;
    const char* name;
  };

  // Fails unless both have the same shapes, sharded alike.
  PairedBands(const Operands& operands, Side output, Side input);

  Bands outputs;
  Bands inputs;
};

// The same with the tables of offsets that separate vectors need. Those are scratch, so this belongs inside
// Workspace::reserve.
Bands prepared(Bands bands);

inline size_t column_count(const Bands& bands) { return bands.back().columns.end(); }

}  // namespace zks::poly
