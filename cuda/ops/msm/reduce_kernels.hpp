// From buckets to one sum for each window, and from those to the result.
#pragma once

#include "math/curve/quad.hpp"
#include "ops/msm/kernels.hpp"

namespace zks {

// Step s folds a unit's first 2^(k-s+1) buckets in half, adding the upper half to the lower, and does the same to the
// upper halves that earlier steps left behind. After k steps, bucket 2^b is the sum of those whose index has bit b, and
// bucket 0 is the sum of all. That takes two additions for each bucket, like a running sum, but has depth k.
//
// With k = 3, writing 15 for the sum of buckets 1 and 5, and leaving out what is no longer read:
//
//   bucket      0     1     2     3     4     5     6     7
//   step 1      04    15    26    37    4     5     6     7       4 additions
//   step 2      0246  1357  26    37    46    57                  2 in the lower half, 2 in the upper
//   step 3      all   1357  2367        4567                      one for each run
struct FoldStep {
  uint32_t log_unit;
  uint32_t step;

  ZKS_INLINE uint32_t additions() const { return step << (log_unit - step); }
  // From a bucket to the one that is added to it.
  ZKS_INLINE uint32_t distance() const { return 1U << (log_unit - step); }

  ZKS_INLINE size_t target(uint32_t unit, uint32_t addition) const {
    const uint32_t run = addition >> (log_unit - step);
    return (size_t{unit} << log_unit) + (run == 0 ? 0 : 1U << (log_unit - run)) + (addition & (distance() - 1));
  }
};

// A thread does one addition of a step.
template <CurveGroup G>
struct FoldBuckets : HotLoop<G> {
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 14;

  WriteView<Point> buckets;
  FoldStep fold;

  ZKS_HD void operator()(uint64_t thread) const {
    const auto index = static_cast<uint32_t>(thread);
    Point* lower = buckets + fold.target(index / fold.additions(), index % fold.additions());
    Point sum = load(lower);
    sum.add(load(lower + fold.distance()));
    store(lower, sum);
  }
};

// A quad does one addition of a step. Once a step fits in one block, that block runs all that are left.
template <CurveGroup G>
struct FoldInQuads {
  using Point = Quad<typename G::Coordinate>;
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 256;
  static constexpr uint32_t kQuads = kMaxThreads / kQuadLanes;

  WriteView<XyzzOf<G>> buckets;
  FoldStep first;

  ZKS_INLINE uint32_t blocks_per_unit() const { return (first.additions() + kQuads - 1) / kQuads; }

  Grid grid(uint64_t units) const {
    return {units * blocks_per_unit(), kMaxThreads, blocks_per_unit() == 1 ? first.log_unit - first.step + 1 : 1};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* /*shared*/) const {
    const FoldStep fold{first.log_unit, first.step + phase};
    const uint32_t unit = static_cast<uint32_t>(block) / blocks_per_unit();
    thread += static_cast<uint32_t>(block) % blocks_per_unit() * kMaxThreads;
    if (!joins_quad_work(thread, fold.additions())) return;
    const bool adds = thread / kQuadLanes < fold.additions();
    XyzzOf<G>* lower = adds ? buckets + fold.target(unit, thread / kQuadLanes) : nullptr;
    quad_add(Point::load_point(lower), Point::load_point(adds ? lower + fold.distance() : nullptr)).store_point(lower);
  }
};

// A block turns one folded unit into the sum of its buckets, each times its digit. Bucket j has digit j + 1, plus 2^k
// in an upper unit: quad b < k brings the term of bit b, quad k that of the upper unit, and quad k + 1 the one.
template <CurveGroup G>
struct WeighUnits {
  using Point = Quad<typename G::Coordinate>;
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 128;

  ReadView<XyzzOf<G>> buckets;
  WriteView<XyzzOf<G>> unit_sums;
  Windows windows;

  ZKS_INLINE uint32_t terms() const { return windows.log_unit() + 2; }

  Grid grid(uint64_t units) const {
    return {units, static_cast<uint32_t>(round_up(terms(), kQuadsPerWarp) * kQuadLanes), 1 + ceil_log2(terms()),
            static_cast<uint32_t>(terms() * sizeof(XyzzOf<G>))};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t unit, uint32_t thread, std::byte* shared) const {
    auto* partial = reinterpret_cast<XyzzOf<G>*>(shared);
    const uint32_t quad = thread / kQuadLanes;
    if (phase == 0) {
      if (joins_quad_work(thread, terms())) term(unit, quad).store_point(quad < terms() ? partial + quad : nullptr);
      return;
    }
    const uint32_t distance = 1U << (phase - 1);
    const uint32_t pairs = (terms() + distance - 1) >> phase;
    if (!joins_quad_work(thread, pairs)) return;
    XyzzOf<G>* lower = quad < pairs ? partial + (quad << phase) : nullptr;
    quad_add(Point::load_point(lower), Point::load_point(quad < pairs ? lower + distance : nullptr))
        .store_point(quad == 0 && 2 * distance >= terms() ? unit_sums + unit : lower);
  }

 private:
  ZKS_INLINE Point term(uint64_t unit, uint32_t quad) const {
    const uint32_t k = windows.log_unit();
    const bool exists = quad == k ? windows.is_upper_unit(unit % windows.units()) : quad < terms();
    Point term = Point::load_point(exists ? buckets + (unit << k) + (quad < k ? 1U << quad : 0) : nullptr);
    const uint32_t doublings = term.is_zero_in(2) || quad > k ? 0 : quad;
    for (uint32_t i = 0; in_any_quad(i < doublings); ++i) term = term.replaced_if(i < doublings, quad_double(term));
    return term;
  }
};

// Horner's rule over one MSM's unit sums: calls twice() for each bit of a window, then add(unit) for its units.
template <class Twice, class Add>
ZKS_INLINE void join_windows(const Windows& windows, Twice twice, Add add) {
  for (uint32_t set = windows.sets; set-- > 0;) {
    for (uint32_t i = 0; i < windows.bits(set) && set + 1 < windows.sets; ++i) twice();
    for (uint32_t unit = windows.first_unit(set); unit < windows.first_unit(set + 1); ++unit) add(unit);
  }
}

// A quad finishes one MSM of a batch too large for the host.
template <CurveGroup G>
struct JoinWindows {
  using Point = Quad<typename G::Coordinate>;
  static constexpr size_t kCost = 800;
  static constexpr uint32_t kMaxThreads = 32;

  ReadView<XyzzOf<G>> unit_sums;
  WriteView<XyzzOf<G>> results;
  Windows windows;
  uint64_t msms;

  uint64_t threads() const { return round_up(msms, kQuadsPerWarp) * kQuadLanes; }

  ZKS_HD void operator()(uint64_t thread) const {
    if (!joins_quad_work(thread, msms)) return;
    const uint64_t msm = thread / kQuadLanes;
    const XyzzOf<G>* own = unit_sums + lesser(msm, msms - 1) * windows.units();
    Point sum = Point::load_point(nullptr);
    join_windows(
        windows, [&] { sum = quad_double(sum); },
        [&](uint32_t unit) { sum = quad_add(sum, Point::load_point(own + unit)); });
    sum.store_point(msm < msms ? results + msm : nullptr);
  }
};

}  // namespace zks
