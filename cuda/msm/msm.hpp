// Multi-scalar multiplication across a stream set.
#pragma once

#include "msm/bases.hpp"
#include "msm/steps.hpp"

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
};

// MSMs in flight. It holds nothing of the caller's, so it may be dropped at any time.
class PendingMsm {
 public:
  struct Part {
    Span results;
    Contribution contribution;
  };

  // Returns once inputs in ordinary host memory are staged.
  PendingMsm(StreamSet streams, MsmRequest request);

  bool is_done() const;

  // `out` is ordinary host memory for one affine point for each MSM.
  void wait(const Span& out) const;

 private:
  GroupId group_;
  size_t batch_;
  std::vector<Part> parts_;
};

// Fails unless the span has room for exactly that many points.
void check_results(GroupId group, size_t batch, const Span& results);

}  // namespace zks
