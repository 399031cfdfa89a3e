// A sparse matrix that stays on the devices of a stream set, divided evenly by rows.
#pragma once

#include "distribute/sharded_vector.hpp"
#include "ops/sparse/table.hpp"
#include "ops/sparse/terms.hpp"

namespace zks {

// Never changes once made, so threads may share it.
class SparseMatrix {
 public:
  // The terms are in memory that the host can read. Their indexes are checked here, and never again.
  SparseMatrix(StreamSet streams, const SparseShape& shape, const Terms& terms);

  // Both sides may be in any memory and layout. A product in the shards that `scatter` would make is not copied.
  void multiply(const ShardedVector& product, const ShardedVector& vector) const;

  // The rows of one member, on a stream of its device that can use both operands. They are checked already.
  void multiply_shard(Stream& stream, size_t member, const Span& product, const Span& vector) const;

 private:
  bool is_sharded_like(const ShardedVector& product) const;
  size_t shard_bytes(size_t member) const { return stages_[member].back().size() * element_bytes(shape_.field); }

  SparseShape shape_;
  CudaStreams members_;
  // For each member, as in PackedShard.
  std::vector<std::vector<ResidentRows>> stages_;
};

}  // namespace zks
