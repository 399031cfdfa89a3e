#include "ops/small_msm/plan.hpp"

#include "ops/numbers/group_table.hpp"

namespace zks {
namespace {

constexpr uint32_t kMinBits = 2;
constexpr uint32_t kMaxBits = 12;
// The windows of bases that are used once.
constexpr uint32_t kSingleUseBits = 4;
// Wider windows than those are chosen only up to this size.
constexpr size_t kMaxPassingBytes = size_t{256} << 20;
// What lasting multiples are chosen for.
constexpr size_t kUsualLength = 64;

// Costs, in field products. Those of a quad are for each of its four threads.
constexpr double kAdditionCost = 9;
constexpr double kDoublingCost = 7;
constexpr double kQuadAdditionCost = 5;
constexpr double kQuadDoublingCost = 4;
// An addition, the way back to affine, and a share of the thread's inversion. Each further bit lengthens the thread's
// way to its first multiple.
constexpr double kMultipleCost = 24;
constexpr double kMultipleCostPerBit = 2;

// From narrow windows to wide ones, and for each width from one row to one for every window.
template <class Visit>
void for_each_windows(GroupId group, Visit visit) {
  const uint32_t covered = scalar_bits(group) + 1;
  for (uint32_t bits = kMinBits; bits <= kMaxBits; ++bits) {
    const auto count = static_cast<uint32_t>(ceil_div(covered, bits));
    for (uint32_t sets = count, rows = 0; sets > 0; --sets) {
      const auto needed = static_cast<uint32_t>(ceil_div(count, sets));
      if (needed != rows) visit(DigitWindows{bits, needed, static_cast<uint32_t>(ceil_div(count, needed))}, count);
      rows = needed;
    }
  }
}

// A step with fewer threads than the device has lanes takes as long as one with that many.
double step_cost(size_t threads, double cost_of_each, size_t lanes) {
  return static_cast<double>(std::max(threads, lanes)) * cost_of_each;
}

double cost_of_sums(DigitWindows windows, uint32_t count, SmallWork work, size_t lanes) {
  const double nonzero = 1 - 0.5 / windows.digits();
  const double join = (windows.sets - 1) * (windows.bits * kQuadDoublingCost + kQuadAdditionCost);
  return static_cast<double>(work.scalars) * count * nonzero * kAdditionCost + step_cost(4 * work.msms, join, lanes);
}

double cost_of_multiples(DigitWindows windows, size_t bases, size_t lanes) {
  const double last_row = (windows.rows - 1) * windows.sets * windows.bits * kDoublingCost;
  const double each = kMultipleCost + kMultipleCostPerBit * (std::max(windows.bits, kSingleUseBits) - kSingleUseBits);
  return step_cost(bases * windows.rows / 2, last_row, lanes) +
         static_cast<double>(bases * windows.rows * (windows.digits() - 1)) * each;
}

// Among those of at most `bytes`, of which there must be one.
template <class Cost>
DigitWindows cheapest(GroupId group, size_t bases, size_t bytes, Cost cost_of) {
  const size_t most_per_base = bytes / point_bytes(group) / std::max<size_t>(bases, 1);
  DigitWindows best{};
  double least = 0;
  for_each_windows(group, [&](DigitWindows windows, uint32_t count) {
    if (windows.multiples_per_base() > most_per_base) return;
    const double cost = cost_of(windows, count);
    if (best.bits == 0 || cost < least) std::tie(best, least) = std::pair{windows, cost};
  });
  return best;
}

}  // namespace

size_t lanes_of(const Stream& stream) {
  // One warp on each of a multiprocessor's four schedulers, or enough tasks to even out the host's threads.
  const size_t each = stream.driver().backend() == Backend::kCuda ? 128 : 4;
  return stream.device().properties().multiprocessors * each;
}

DigitWindows windows_for(GroupId group, SmallWork work, size_t lanes) {
  const size_t bytes = std::max(kMaxPassingBytes, multiples_bytes(group, {kSingleUseBits, 1, 0}, work.bases));
  return cheapest(group, work.bases, bytes, [&](DigitWindows windows, uint32_t count) {
    return cost_of_multiples(windows, work.bases, lanes) + cost_of_sums(windows, count, work, lanes);
  });
}

DigitWindows lasting_windows(GroupId group, size_t bases, size_t bytes) {
  if (const size_t least = multiples_bytes(group, {kMinBits, 1, 0}, std::max<size_t>(bases, 1)); bytes < least) {
    fail(Status::kInvalidArgument, "table_bytes is ", bytes, ", but the multiples of ", bases, " bases need at least ",
         least);
  }
  return cheapest(group, bases, bytes, [&](DigitWindows windows, uint32_t count) {
    return cost_of_sums(windows, count, {bases, kUsualLength, 1}, 1);
  });
}

SumPlan plan_sums(DigitWindows windows, size_t msms, size_t longest, size_t lanes) {
  // Slices are halved to fill the device, and further, while they stay long, so that it ends evenly.
  constexpr size_t kFillingLanes = 1;
  constexpr size_t kEvenLanes = 12;
  constexpr size_t kLongSlice = 64;
  SumPlan plan{windows, msms, longest, 1};
  while (2 * size_t{plan.slices} <= longest) {
    const bool is_long = longest * windows.rows / plan.slices >= 2 * kLongSlice;
    if (plan.sums() >= lanes * (is_long ? kEvenLanes : kFillingLanes)) break;
    plan.slices *= 2;
  }
  return plan;
}

}  // namespace zks
