// Chooses the windows of small MSMs, and how many threads share each. Pure host logic.
#pragma once

#include "catalog/catalog.hpp"
#include "ops/small_msm/layout.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// How many threads keep the multipliers of the stream's device busy.
size_t lanes_of(const Stream& stream);

// A batch whose multiples are made for it alone.
struct SmallWork {
  size_t bases;
  size_t scalars;
  size_t msms;
};

DigitWindows windows_for(GroupId group, SmallWork work, size_t lanes);

// For multiples that stay, and may take this many bytes. Fails if that is too few for any.
DigitWindows lasting_windows(GroupId group, size_t bases, size_t bytes);

inline size_t multiples_bytes(GroupId group, DigitWindows windows, size_t bases) {
  return bases * windows.multiples_per_base() * point_bytes(group);
}

struct SumPlan {
  DigitWindows windows;
  size_t msms;
  size_t longest;
  // The threads that share a set of one MSM: a power of two.
  uint32_t slices;

  size_t sums() const { return msms * windows.sets * slices; }
  size_t scratch_bytes(GroupId group) const { return sums() * 2 * point_bytes(group); }
};

SumPlan plan_sums(DigitWindows windows, size_t msms, size_t longest, size_t lanes);

}  // namespace zks
