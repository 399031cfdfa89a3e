// The multiples of some bases for every digit, which stay on each device of a set between small MSMs.
#pragma once

#include "ops/small_msm/plan.hpp"
#include "runtime/stream/stream_set.hpp"

namespace zks {

// Never changes once made, so threads may share it.
class Multiples {
 public:
  // `table_bytes` is the most that they may take on each device.
  Multiples(StreamSet streams, GroupId group, const Span& bases, size_t table_bytes);

  GroupId group() const { return group_; }
  // Of the bases.
  size_t size() const { return size_; }
  DigitWindows windows() const { return windows_; }

  // Those of the streams whose device has the multiples. Fails if there are none.
  CudaStreams able_members(StreamSet streams) const;
  // The multiples of the bases from `first` on, on the device of one of those.
  Span on(const Stream& stream, size_t first = 0) const;

 private:
  GroupId group_;
  size_t size_;
  DigitWindows windows_;
  // One for each device, unless there are no bases.
  std::vector<Span> replicas_;
};

}  // namespace zks
