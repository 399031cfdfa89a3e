// A sponge for each row of a matrix. It overwrites the start of its state with each block, and does not pad the last.
#pragma once

#include "ops/hash/hash.hpp"
#include "ops/polynomial/bands.hpp"

namespace zks::hash {

// For some rows on one stream, whose columns may arrive a few at a time.
class Sponges {
 public:
  enum class Arrival : uint8_t { kAtOnce, kInParts };

  // Allocates between steps. `hash` must outlive it.
  Sponges(Stream& stream, const Hash& hash, FieldId column_field, size_t rows, size_t columns, Arrival arrival);

  // The next columns.
  void absorb(const poly::Panel& panel);

  // Written once all columns are absorbed.
  const Span& digests() const { return digests_; }

 private:
  Stream* stream_;
  const Hash* hash_;
  uint32_t log_degree_;
  size_t columns_;
  size_t absorbed_columns_ = 0;
  Span states_;
  Span digests_;
};

// The digest of each row of the bands, in shards beside the rows. Fails unless the bands are sharded alike.
std::vector<Span> digests_of(const Hash& hash, FieldId column_field, const poly::Bands& bands);

}  // namespace zks::hash
