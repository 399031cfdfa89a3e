// What a caller asks of a batch of small MSMs, and the checks on that.
#pragma once

#include "distribute/collective.hpp"
#include "ops/numbers/group_table.hpp"
#include "ops/small_msm/multiples.hpp"

namespace zks {

struct SmallMsmRequest {
  GroupId group;
  // Either multiples, or points in any memory. Each of the spans has all the points; a stream takes the nearest.
  const Multiples* multiples = nullptr;
  Shards points;
  // The vectors of all MSMs, end to end.
  Shards scalars;
  ScalarForm form = ScalarForm::kMontgomery;
  size_t batch = 0;
  // Of each MSM, or empty if they are equal.
  std::span<const size_t> lengths;
  // Whether there is a base for each scalar. If not, every MSM takes its bases from the first on.
  bool own_bases = false;
};

// Where each MSM's scalars lie among all.
class ScalarVectors {
 public:
  // Fails unless the request's lengths agree, and its memory is the set's.
  ScalarVectors(StreamSet streams, const SmallMsmRequest& request);

  Interval of(Interval msms) const { return {start(msms.begin), start(msms.end()) - start(msms.begin)}; }
  size_t longest(Interval msms) const;
  // As SumDigits takes them: empty if the lengths are equal.
  std::span<const uint64_t> starts(Interval msms) const;

 private:
  size_t start(size_t msm) const { return starts_.empty() ? msm * length_ : starts_[msm]; }

  size_t length_ = 0;
  std::vector<uint64_t> starts_;
};

}  // namespace zks
