// The last step of an MSM on the host: one pass of Horner's rule over what all devices returned.
#pragma once

#include <span>
#include <vector>

#include "ops/msm/windows.hpp"

namespace zks {

// What one device returned for some MSMs of a batch.
struct Contribution {
  std::vector<std::byte> results;
  Windows windows;
  bool joined;
  size_t first_msm;
  size_t msms;

  size_t points_per_msm() const { return joined ? 1 : windows.units(); }
};

// The devices' points are added in by their weights, highest first, so they share one chain of doublings even if their
// windows differ.
class Join {
 public:
  explicit Join(std::span<const Contribution> contributions);

  // In point operations.
  size_t cost() const { return terms_.size() + (terms_.empty() ? 0 : terms_[0].log_weight); }

  // Calls twice() for each doubling, and add(contribution, index of a point in its results).
  template <class Twice, class Add>
  void run(size_t msm, Twice twice, Add add) const {
    uint32_t log_weight = terms_.empty() ? 0 : terms_[0].log_weight;
    for (const Term& term : terms_) {
      for (; log_weight > term.log_weight; --log_weight) twice();
      const Contribution& part = *term.contribution;
      if (msm - part.first_msm < part.msms) add(part, (msm - part.first_msm) * part.points_per_msm() + term.unit);
    }
  }

 private:
  struct Term {
    uint32_t log_weight;
    const Contribution* contribution;
    uint32_t unit;
  };

  std::vector<Term> terms_;
};

}  // namespace zks
