// The kernels of Pippenger's method that know the curve. Coordinates are lazy (see prime_field.hpp) throughout.
#pragma once

#include "driver/executor.hpp"
#include "math/group.hpp"
#include "msm/pieces.hpp"
#include "msm/windows.hpp"

namespace zks {

// For the kernels that do nearly all the arithmetic.
template <class G>
struct HotLoop {
  using F = typename G::Coordinate::Inline;
  using Point = Xyzz<F>;

  static constexpr uint32_t kMaxThreads = kAddingThreads;
  static constexpr uint32_t kMinBlocks = adding_blocks(sizeof(Affine<F>));
};

// A thread writes the digits of one scalar, in the order of Arrangement::entries.
template <class G>
struct Recode {
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 256;

  const U256* scalars;
  uint32_t* digits;
  Windows windows;
  uint32_t length;
  ScalarForm form;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t msm = static_cast<uint32_t>(thread) / length;
    DigitReader reader = DigitReader::of<typename G::Scalar>(load(scalars + thread), form);
    uint32_t* own = digits + (msm * windows.sets * windows.rows * length + static_cast<uint32_t>(thread) % length);
    for (uint32_t row = 0; row < windows.rows; ++row) {
      for (uint32_t set = 0; set < windows.sets; ++set) {
        const int32_t digit = reader.next(windows.bits(set));
        const uint32_t bucket = windows.first_bucket(msm, set) + (digit < 0 ? -digit : digit) - 1;
        own[size_t{set * windows.rows + row} * length] = digit == 0 ? kZeroDigit : bucket | (digit < 0 ? kNegative : 0);
      }
    }
  }
};

// A thread sums one piece.
template <class G>
struct SumPieces : HotLoop<G> {
  using typename HotLoop<G>::F;
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 200;

  const Affine<F>* points;
  const uint32_t* entries;
  const Piece* pieces;
  const Totals* totals;
  Point* sums;

  ZKS_HD void operator()(uint64_t thread) const {
    if (thread >= totals->pieces) return;
    const Piece piece = load(pieces + thread);
    Point sum = piece.seed == kNoSeed ? Point::infinity() : load(sums + piece.seed);
    const uint32_t end = piece.start + piece.length;
    uint32_t next = piece.length > 0 ? entries[piece.start] : 0;
    for (uint32_t i = piece.start; i < end;) {
      const uint32_t entry = next;
      if (++i < end) next = entries[i];
      const Affine<F> point = load(points + (entry & ~kNegative));
      prefetch_value(points + (next & ~kNegative));
      sum.add(point.negated_if((entry & kNegative) != 0));
    }
    store(sums + piece.target, sum);
  }
};

// A thread adds a pair of slots and goes up their bucket's binary tree. Of the two threads that meet at a node, the
// first leaves its sum and stops, and the second goes on. So one launch serves any depth, and nobody waits.
template <class G>
struct MergeSlots : HotLoop<G> {
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 28;

  Merge* merges;
  const Totals* totals;
  Point* buckets;
  Point* slots;

  ZKS_HD void operator()(uint64_t thread) const {
    if (2 * thread >= totals->slots) return;
    const Merge& merge = merges[thread];
    const uint32_t count = merge.slots;
    Point* own = slots + merge.first_slot;
    auto position = static_cast<uint32_t>(2 * thread - merge.first_slot);
    Point sum = load(own + position);
    for (uint32_t width = 1; width < count; width *= 2) {
      const uint32_t sibling = position ^ width;
      if (sibling >= count) continue;
      if (width > 1) {
        store(own + position, sum);
        if (increment_and_publish(&merges[(merge.first_slot + (position | width)) / 2].arrivals) == 0) return;
      }
      sum.add(load(own + sibling));
      position &= ~width;
    }
    store(buckets + merge.bucket, sum);
  }
};

// Step s folds a unit's first 2^(k-s+1) buckets in half, adding the upper half to the lower, and does the same to the
// upper halves that earlier steps left behind. After k steps, bucket 2^b is the sum of those whose index has bit b, and
// bucket 0 is the sum of all. That takes two additions for each bucket, like a running sum, but has depth k.
template <class G>
struct FoldBuckets : HotLoop<G> {
  using HotLoop<G>::kMaxThreads;
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 14;

  Point* buckets;
  uint32_t log_unit;
  uint32_t first_step;

  ZKS_INLINE uint32_t additions(uint32_t step) const { return step << (log_unit - step); }
  ZKS_INLINE uint32_t blocks_per_unit() const { return (additions(first_step) + kMaxThreads - 1) / kMaxThreads; }

  // Once a step fits in one block, that block runs all that are left.
  Grid grid(uint64_t units) const {
    return {units * blocks_per_unit(), kMaxThreads, blocks_per_unit() == 1 ? log_unit - first_step + 1 : 1};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* /*shared*/) const {
    const uint32_t step = first_step + phase;
    const uint32_t index = static_cast<uint32_t>(block) % blocks_per_unit() * kMaxThreads + thread;
    if (index >= additions(step)) return;
    const uint32_t half = 1U << (log_unit - step);
    const uint32_t run = index >> (log_unit - step);
    Point* lower = buckets + (size_t{static_cast<uint32_t>(block) / blocks_per_unit()} << log_unit) +
                   (run == 0 ? 0 : 1U << (log_unit - run)) + (index & (half - 1));
    Point sum = load(lower);
    sum.add(load(lower + half));
    store(lower, sum);
  }
};

// A block turns one folded unit into the sum of its buckets, each times its digit. Bucket j has digit j + 1, plus 2^k
// in an upper unit: thread b < k brings the term of bit b, thread k that of the upper unit, thread k + 1 the one.
template <class G>
struct WeighUnits {
  using Point = XyzzOf<G>;
  static constexpr size_t kCost = 14;
  static constexpr uint32_t kMaxThreads = 32;

  const Point* buckets;
  Point* unit_sums;
  Windows windows;

  ZKS_INLINE uint32_t terms() const { return windows.log_unit() + 2; }
  Grid grid(uint64_t units) const {
    return {units, terms(), 1 + ceil_log2(terms()), static_cast<uint32_t>(terms() * sizeof(Point))};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t unit, uint32_t thread, std::byte* shared) const {
    Point* partial = reinterpret_cast<Point*>(shared);
    const uint32_t k = windows.log_unit();
    if (phase == 0) {
      Point term = Point::infinity();
      if (thread != k || windows.is_upper_unit(unit % windows.units())) {
        term = load(buckets + (unit << k) + (thread < k ? 1U << thread : 0));
      }
      for (uint32_t i = 0; thread <= k && i < thread && !term.is_infinity(); ++i) term = term.doubled();
      store(partial + thread, term);
      return;
    }
    const uint32_t distance = 1U << (phase - 1);
    if (thread % (2 * distance) != 0 || thread + distance >= terms()) return;
    Point sum = load(partial + thread);
    sum.add(load(partial + thread + distance));
    store(2 * distance >= terms() ? unit_sums + unit : partial + thread, sum);
  }
};

// Horner's rule over one MSM's unit sums.
template <class F>
ZKS_HD Xyzz<F> join_windows(const Xyzz<F>* unit_sums, const Windows& windows) {
  auto sum = Xyzz<F>::infinity();
  for (uint32_t set = windows.sets; set-- > 0;) {
    for (uint32_t i = 0; i < windows.bits(set) && !sum.is_infinity(); ++i) sum = sum.doubled();
    for (uint32_t unit = windows.first_unit(set); unit < windows.first_unit(set + 1); ++unit)
      sum.add(load(unit_sums + unit));
  }
  return sum;
}

// A thread finishes one MSM of a batch too large for the host.
template <class G>
struct JoinWindows {
  static constexpr size_t kCost = 2500;
  static constexpr uint32_t kMaxThreads = 32;

  const XyzzOf<G>* unit_sums;
  XyzzOf<G>* results;
  Windows windows;

  ZKS_HD void operator()(uint64_t msm) const {
    store(results + msm, join_windows(unit_sums + msm * windows.units(), windows));
  }
};

}  // namespace zks
