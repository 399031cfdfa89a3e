// One of a proving key's five lists of points, which Groth (2016) calls queries.
#pragma once

#include <deque>

#include "distribute/indexed.hpp"
#include "ops/msm/msm.hpp"

namespace zks {

// A list as the caller has it, in memory that the host can read.
struct PointList {
  const char* name;
  GroupId group;
  Span records;
  // Of these, `selection` is not used.
  BasesOptions options;

  size_t stride() const { return options.stride != 0 ? options.stride : point_bytes(group); }
  size_t size() const { return count_elements(records, stride(), name); }
  bool is_infinity(size_t index) const;
};

// Some points of a list, in the order of their scalars. A selection has the index in the list of each.
class Query {
 public:
  // Gives none if the devices lack room.
  static std::optional<Query> resident(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                       PointCheck check);
  // Its points stay on the host, and cross the links in each proof.
  static Query streamed(StreamSet members, const PointList& list, std::span<const size_t> selection, PointCheck check);

  bool is_resident() const { return bases_ != nullptr; }
  size_t size() const { return size_; }
  // For each member, the resident points that it takes in each round of dealing them.
  std::span<const size_t> runs() const { return bases_->runs(); }

  // The scalars are in Montgomery form, and move least if they are dealt in those runs.
  PendingMsm start(StreamSet lane, const ShardedVector& scalars) const;

 private:
  Query(GroupId group, size_t size) : group_(group), size_(size) {}

  std::pair<size_t, PointFault> first_fault_on_host(Stream& stream) const;

  GroupId group_;
  size_t size_;
  std::unique_ptr<Bases> bases_;
  std::vector<std::byte> on_host_;
};

// A query whose scalars are variables of the assignment. If it is resident it leaves out the points at infinity. If not
// it keeps them, so that its scalars are the assignment itself and take no memory.
class VariableQuery {
 public:
  // The list has a point for each variable from `first_variable` on.
  VariableQuery(StreamSet members, const PointList& list, size_t first_variable, PointCheck check);

  const Query& points() const { return *points_; }

  // The scalars of its points, from a whole assignment on the device of each stream.
  ShardedVector pick_scalars(StreamSet lane, Shards assignments) const;

 private:
  size_t first_variable_;
  std::optional<Query> points_;
  // For each member, if the points are resident. They are thread-safe.
  mutable std::deque<IndexList> variables_;
};

}  // namespace zks
