// The checks of sharded operands, which come before any shard is touched.
#pragma once

#include <optional>

#include "distribute/sharded_vector.hpp"

namespace zks {

struct ShardedOperand {
  const ShardedVector& vector;
  size_t element_bytes;
  const char* name;
};

// A shard that is not empty.
struct Member {
  size_t index;
  Stream* stream;
};

// Fails unless kernels on its homes can use it.
std::vector<Member> members_of(const ShardedOperand& operand);

// Fails unless `other` has the same elements in each shard, where the homes of `first` can use them.
void check_sharded_alike(const ShardedOperand& first, const ShardedOperand& other);

// The same for an output, which may be the input but not overlap it otherwise.
void check_output_for(const ShardedOperand& out, const ShardedOperand& in);

// The step from the position of one element of a shard to that of the next, if it is always the same.
std::optional<size_t> index_step(const ShardedOperand& operand);

}  // namespace zks
