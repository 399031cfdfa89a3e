// Operations that make or check points on one device.
#pragma once

#include "ops/numbers/group_table.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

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
