// Scatter and gather through a list of indexes.
#pragma once

#include <map>
#include <mutex>

#include "distribute/collective.hpp"

namespace zks {

// Checked once on the host, and uploaded once to each device that needs it. Thread-safe.
class IndexList {
 public:
  // Sources may repeat. Destinations may not, and serve as sources too.
  enum class Role : uint8_t { kSources, kDestinations };

  // `bound` is the number of items in the array that the indexes point into.
  IndexList(std::span<const size_t> indexes, size_t bound, Role role);

  std::span<const size_t> indexes() const { return indexes_; }
  size_t bound() const { return bound_; }
  Role role() const { return role_; }
  Span on(Stream& stream);

 private:
  std::vector<size_t> indexes_;
  size_t bound_;
  Role role_;
  std::mutex mutex_;
  std::map<std::pair<const Device*, const Rehearsal*>, Span> uploaded_;
};

// Item k of the shards, end to end, is item list[k] of the array.
void scatter_indexed(const Span& source, IndexList& list, size_t item_bytes, Shards shards);
// Items that the list does not name keep their value.
void gather_indexed(Shards shards, IndexList& list, size_t item_bytes, const Span& destination);

}  // namespace zks
