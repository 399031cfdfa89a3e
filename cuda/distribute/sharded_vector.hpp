// A vector in shards of any layout, and the move from one layout to another.
#pragma once

#include "distribute/copy_list.hpp"
#include "distribute/partition.hpp"

namespace zks {

// The bytes are dealt to the shards in rounds: in each, shard i takes the next runs[i]. With runs of 2, 1 and 3:
//
//   byte    0 1 2 3 4 5 6 7 8 9
//   shard   0 0 1 2 2 2 0 0 1 2
//
// Cyclic shards have runs of one item. With no runs there is one round, and the shards are consecutive. A whole array,
// which may be on the host, is a single shard.
struct ShardedVector {
  std::vector<Span> shards;
  std::vector<size_t> runs;

  size_t bytes() const { return total_bytes(shards); }
  // Also true if the runs happen to leave them so.
  bool is_consecutive() const;
  // The bytes of one shard.
  Stripes stripes(size_t shard) const;

  // Fails unless each shard has the bytes that the runs give it.
  void check(const char* name) const;
};

// The sides are disjoint and have one size. Each byte moves once, except between two different layouts that both have
// several rounds: those meet in consecutive shards, which take as much memory as the destination.
void redistribute(const ShardedVector& to, const ShardedVector& from, Workers workers = Workers::kDestinations);

// A copy in consecutive shards, of the sizes and on the streams of the vector's own.
ShardedVector consecutive_copy(const ShardedVector& vector);

}  // namespace zks
