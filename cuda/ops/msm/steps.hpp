// The launches of an MSM on one device, for any group.
#pragma once

#include <span>

#include "ops/msm/plan.hpp"
#include "runtime/dispatch.hpp"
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
};

// Adds the chunk to the buckets in the scratch.
void accumulate(Stream& stream, GroupId group, const MsmPlan& plan, const Span& scratch, const Chunk& chunk);

// Reduces the buckets of `msms` MSMs. Each result is one point if the plan joins on the device, else one for each unit.
void reduce(Stream& stream, GroupId group, const MsmPlan& plan, const Span& scratch, size_t msms, const Span& results);

// What one device returned for some MSMs of a batch.
struct Contribution {
  std::vector<std::byte> results;
  Windows windows;
  bool joined;
  size_t first_msm;
  size_t msms;
};

// On the host: adds up the contributions and writes one affine point for each MSM.
void finish(GroupId group, std::span<const Contribution> contributions, const Span& out);

}  // namespace zks
