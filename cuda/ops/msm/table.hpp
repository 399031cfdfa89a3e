// The launches of an MSM on one device, for one group. The operands are checked already.
#pragma once

#include <span>

#include "catalog/tables.hpp"
#include "ops/msm/join.hpp"
#include "ops/msm/plan.hpp"
#include "ops/msm/scalar_width.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// One launch's inputs: `msms` vectors of `length` scalars, end to end.
struct Chunk {
  Span scalars;
  ScalarForm form;
  Span points;
  size_t length;
  size_t msms;
  // As in Arrangement.
  size_t msm_stride;
  size_t row_stride;
  Buckets buckets;
  ScalarWidth width;
  // As in Recode. Empty unless a scalar may exceed its bound.
  Span excess;
};

class MsmTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing = "has no MSM";

  virtual bool has_hopper_kernels() const = 0;

  // Adds the chunk to the buckets in the scratch.
  virtual void accumulate(Stream& stream, const MsmPlan& plan, const Span& scratch, const Chunk& chunk) const = 0;

  // Reduces the buckets of `msms` MSMs. Each result is one point if the plan joins on the device, else one for each
  // unit.
  virtual void reduce(Stream& stream, const MsmPlan& plan, const Span& scratch, size_t msms,
                      const Span& results) const = 0;

  // On the host: adds up the contributions and writes one affine point for each MSM.
  virtual void finish(std::span<const Contribution> contributions, const Span& out) const = 0;

  // out[i] = 2^doublings * in[i].
  virtual void double_points(Stream& stream, const Span& out, const Span& in, uint32_t doublings) const = 0;

  // Fills a FixedBaseTable for one point on the host. `powers` is scratch of a point for each of its windows.
  virtual void tabulate(Stream& stream, const Span& table, const Span& powers, const void* base) const = 0;
  // out[i] = scalars[i] * the base of the table.
  virtual void multiply_tabulated(Stream& stream, const Span& out, const Span& table, const Span& scalars,
                                  ScalarForm form) const = 0;

  // Lowers the uint64_t in `first_fault` to the least of index * 4 + fault among the invalid points.
  virtual void find_faults(Stream& stream, const Span& first_fault, const Span& points) const = 0;

 protected:
  ~MsmTable() = default;
};

}  // namespace zks
