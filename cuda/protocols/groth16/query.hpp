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
  // Gives null if the devices lack room.
  static std::unique_ptr<Query> resident(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                         PointCheck check);
  // Its points stay on the host, and cross the links in each proof.
  static std::unique_ptr<Query> streamed(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                         PointCheck check);

  bool is_resident() const { return bases_ != nullptr; }

  // The scalars are in Montgomery form, and move least if they are placed as the points are.
  PendingMsm start(StreamSet lane, const ShardedVector& scalars) const;

 private:
  Query(GroupId group, size_t size) : group_(group), size_(size) {}

  std::pair<size_t, PointFault> first_fault_on_host(Stream& stream) const;

  GroupId group_;
  size_t size_;
  std::unique_ptr<Bases> bases_;
  std::vector<std::byte> on_host_;
};

// A query whose scalars are variables of the assignment. The variables are dealt to the members, and each member has
// the points of its own, so no scalar crosses a link twice.
//
// If it is resident it leaves out the points at infinity. If not it keeps them, so that its scalars are the dealt
// assignment itself and take no memory.
class VariableQuery {
 public:
  // The list has a point for each variable from `first_variable` on, and `hands` has the variables of each member.
  VariableQuery(StreamSet members, const PointList& list, size_t first_variable, std::span<const Stripes> hands,
                PointCheck check);

  const Query& points() const { return *points_; }

  // The scalars of its points, from each member's hand of the assignment.
  ShardedVector pick_scalars(StreamSet lane, Shards hands) const;

 private:
  std::unique_ptr<Query> points_;
  // For each member, how many of its variables come before the list's.
  std::vector<size_t> skipped_;
  // For each member, where in the rest of its hand the resident points' scalars are. They are thread-safe.
  mutable std::deque<IndexList> picks_;
};

}  // namespace zks
