// What a caller asks of an MSM, and the checks on that.
#pragma once

#include "ops/msm/bases.hpp"
#include "ops/msm/scalar_width.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

struct MsmRequest {
  GroupId group;
  // Either resident bases and a range of them, or points in any memory.
  const Bases* bases = nullptr;
  Interval range{};
  Span points;
  // End to end, `batch` vectors as long as the range.
  Shards scalars;
  ScalarForm form = ScalarForm::kMontgomery;
  size_t batch = 1;
  // Whether `points` has a vector for each MSM.
  bool own_bases = false;
  // For each stream; zero for the default.
  size_t scratch_limit = 0;
  // Those of a ShardedVector, if the scalars are not consecutive.
  std::span<const size_t> scalar_runs;
  ScalarWidth width;
};

// Returns it with a range even if the points are not resident.
MsmRequest checked_request(StreamSet streams, MsmRequest request);

// Fails unless the span has room for exactly that many points.
void check_results(GroupId group, size_t batch, const Span& results);

}  // namespace zks
