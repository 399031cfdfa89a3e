// A matrix whose shards each hold some of its rows, or some of its columns.
#pragma once

#include "distribute/copy_list.hpp"
#include "distribute/partition.hpp"

namespace zks {

// The values are those of zks_major, zks_split and zks_neighbours.
enum class Major : uint8_t { kColumn, kRow };
enum class Split : uint8_t { kByRows, kByColumns };
enum class Neighbours : uint8_t { kAfter, kBefore };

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
};

// The sides are disjoint and have one shape. Each element moves once, straight to its place, and no scratch is needed.
void copy_matrix(const ShardedMatrix& to, const ShardedMatrix& from);

// For a matrix that is split by rows. Each halo gets as many rows as it has room for, in the matrix's major, from just
// after or just before those of its shard. The first row follows the last.
void fetch_neighbours(Shards halos, const ShardedMatrix& matrix, Neighbours side);

}  // namespace zks
