// The launches of small MSMs on one device, for one group. The operands are checked already.
#pragma once

#include "ops/numbers/group_table.hpp"
#include "ops/small_msm/plan.hpp"

namespace zks {

// See SumDigits.
struct SumOperands {
  // One affine point for each MSM.
  Span results;
  Span scratch;
  Span multiples;
  // Reduced, and plain.
  Span scalars;
  VectorChoice scalar_vectors;
  VectorChoice base_vectors;
  Span starts;
};

class SmallMsmTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing =
      "has no path for small MSMs: that needs a G1, and the cargo feature `small-msm` or the CMake option "
      "ZKSTREAMS_SMALL_MSM";

  virtual void tabulate(Stream& stream, const Span& multiples, const Span& bases, DigitWindows windows) const = 0;

  // `out` is `in` or disjoint from it.
  virtual void reduce_scalars(Stream& stream, const Span& out, const Span& in, ScalarForm form) const = 0;

  virtual void sum(Stream& stream, const SumPlan& plan, const SumOperands& operands) const = 0;

 protected:
  ~SmallMsmTable() = default;
};

}  // namespace zks
