// A matrix whose shards each hold some of its rows, or some of its columns.
#pragma once

#include <optional>

#include "distribute/copy_list.hpp"
#include "distribute/partition.hpp"

namespace zks {

// The values are those of zks_major, zks_split and zks_neighbours.
enum class Major : uint8_t { kColumn, kRow };
enum class Split : uint8_t { kByRows, kByColumns };
enum class Neighbours : uint8_t { kAfter, kBefore };

// The arguments of a `copy`.
struct BlockCopy {
  Span to;
  Span from;
  Rect rect;
};

// Some rows of some columns, as they lie in memory. A line is a row of a row-major block, and else a column.
struct MatrixBlock {
  Span span;
  Interval rows;
  Interval columns;
  Major major;
  size_t element_bytes;
  size_t line_bytes = (major == Major::kRow ? columns.size : rows.size) * element_bytes;

  Span from(size_t row, size_t column) const;
  // Of the elements that both have, if there are any.
  std::optional<BlockCopy> copy_from(const MatrixBlock& source) const;
};

// Each shard is a matrix of its own, without gaps, and has as many of the rows or columns as its size says. A whole
// matrix, which may be on the host, is a single shard.
struct ShardedMatrix {
  std::vector<Span> shards;
  size_t rows;
  size_t columns;
  size_t element_bytes;
  Major major;
  Split split;

  // The rows or columns of each shard. Fails unless the shards make up the matrix.
  std::vector<Interval> parts(const char* name) const;
  std::vector<MatrixBlock> blocks(const char* name) const;
};

// The sides are disjoint and have one shape. Each element moves once, straight to its place, and no scratch is needed.
void copy_matrix(const ShardedMatrix& to, const ShardedMatrix& from);

// For a matrix that is split by rows. Each halo gets as many rows as it has room for, in the matrix's major, from just
// after or just before those of its shard. The first row follows the last.
void fetch_neighbours(Shards halos, const ShardedMatrix& matrix, Neighbours side);

}  // namespace zks
