// Operations that make or check points on one device.
#pragma once

#include "ops/msm/windows.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

uint32_t scalar_bits(GroupId group);

// out[i] = 2^doublings * in[i].
void double_points(Stream& stream, GroupId group, const Span& out, const Span& in, uint32_t doublings);

// out[i] = scalars[i] * base. The base is one point in ordinary host memory; the scalars may be anywhere.
void multiply_fixed_base(Stream& stream, GroupId group, const Span& out, const Span& base, const Span& scalars,
                         ScalarForm form);

// Looks for the first invalid point. Several can run side by side before the first result is read.
class FaultSearch {
 public:
  FaultSearch(Stream& stream, GroupId group, const Span& points);

  std::pair<size_t, PointFault> result() const;

 private:
  Span first_fault_;
};

}  // namespace zks
