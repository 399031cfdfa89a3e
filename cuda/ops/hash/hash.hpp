// A permutation, and the sponge and the compression function that are made of it. zkstreams.h has the contracts.
#pragma once

#include "ops/hash/table.hpp"
#include "ops/polynomial/matrix.hpp"

namespace zks::hash {

// In elements.
struct Shape {
  uint32_t width;
  uint32_t rate;
  uint32_t digest_length;
};

class Hash {
 public:
  static Hash poseidon2(FieldId field, Shape shape, const RoundConstants& constants);

  FieldId field() const { return field_; }
  const Shape& shape() const { return shape_; }
  const Permutation& permutation() const { return *permutation_; }
  size_t state_bytes() const { return shape_.width * element_bytes(field_); }
  size_t digest_bytes() const { return shape_.digest_length * element_bytes(field_); }

  // Fails unless a state has room for two digests.
  void check_compresses() const;
  // Fails unless that is its field or an extension of it.
  void check_absorbs(FieldId column_field) const;

 private:
  Hash(FieldId field, Shape shape, std::shared_ptr<const Permutation> permutation);

  FieldId field_;
  Shape shape_;
  std::shared_ptr<const Permutation> permutation_;
};

// In place. Each shard has whole states.
void permute(const Hash& hash, Shards states);

// The digests may be sharded in any way.
void hash_rows(const Hash& hash, Shards digests, FieldId column_field, poly::Matrices columns);

// Each two digests of the input give one. Each shard of the output has whole digests.
void compress(const Hash& hash, Shards output, Shards input);

struct Grinding {
  // In ordinary host memory.
  Span state;
  uint32_t witness_index;
  uint32_t sample_index;
  uint32_t bits;
};

// The smallest integer which, put into the state, makes the permutation give a sample whose low bits are zero. Waits.
uint64_t grind(StreamSet streams, const Hash& hash, const Grinding& request);

}  // namespace zks::hash
