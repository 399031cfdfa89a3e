// Points that stay on the devices of a stream set between MSMs.
#pragma once

#include <optional>

#include "distribute/collective.hpp"
#include "ops/numbers/group_table.hpp"

namespace zks {

enum class Placement : uint8_t {
  kAuto,         // replicated if small, else sharded
  kSharded,      // in stripes, so that any long range of the bases loads the devices evenly
  kReplicated,   // whole on each device, so that a batch is handed out as whole MSMs
  kConsecutive,  // as `scatter` leaves scalars
  kCyclic,       // as a sharded inverse transform leaves coefficients
};

struct BasesOptions {
  Placement placement = Placement::kAuto;
  // Bytes from one record to the next; zero if the records are bare points.
  size_t stride = 0;
  // Of a byte in the record that is nonzero for infinity. Host records only.
  std::optional<size_t> infinity_offset;
  // The most that points and their tables may take on each device; zero for no tables.
  size_t table_bytes = 0;
  // If set, the bases are the records at these indexes. Host records only.
  std::optional<std::span<const size_t>> selection;
  // If not empty, these stand in for the placement's runs.
  std::span<const size_t> runs;
};

// For each stream, the items that it takes in each round of dealing `size` of them.
std::vector<size_t> runs_for(Placement placement, StreamSet streams, size_t size);

// Fails unless a record has room for the point, and for the flag after it.
void check_record_layout(GroupId group, const BasesOptions& options);

// Never changes once made, so threads may share it.
class Bases {
 public:
  struct Shard {
    // Row-major: `rows` rows of `count` points.
    Span table;
    Stripes stripes;
    size_t count;
    // Its stream's place in the set that the bases were made on.
    size_t member;
  };

  Bases(StreamSet streams, GroupId group, const Span& records, const BasesOptions& options);

  GroupId group() const { return group_; }
  size_t size() const { return size_; }
  uint32_t rows() const { return rows_; }
  bool is_replicated() const { return replicated_; }
  std::span<const Shard> shards() const { return shards_; }

  // For each stream of that set, the points that it takes in each round of dealing them. Scalars that are dealt in the
  // same way need not move.
  std::span<const size_t> runs() const { return runs_; }

  // Fails, naming the first point that is unreduced, off the curve or outside the subgroup.
  void validate() const;
  // That point, or PointFault::kNone.
  std::pair<size_t, PointFault> first_fault() const;

 private:
  GroupId group_;
  size_t size_;
  uint32_t rows_ = 1;
  bool replicated_;
  std::vector<size_t> runs_;
  std::vector<Shard> shards_;
};

}  // namespace zks
