// Kernels that make or check bases.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/curve/group.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// A thread computes a few points, `threads` apart, with maker(i), and makes them affine with one inversion.
template <CurveGroup G, class Maker>
struct MakePoints {
  // More points share the inversion, and take more local memory.
  static constexpr uint32_t kPerThread = 8;
  static constexpr size_t kCost = 4000;

  Maker maker;
  WriteView<AffineOf<G>> out;
  uint64_t count;

  ZKS_HD uint64_t threads() const { return ceil_div(count, kPerThread); }

  ZKS_HD void operator()(uint64_t thread) const {
    XyzzOf<G> points[kPerThread];
    typename G::Coordinate prefix[kPerThread];
    uint32_t made = 0;
    for (uint64_t i = thread; i < count; i += threads()) points[made++] = maker(i);
    to_affine(points, prefix, made,
              [&](size_t k, const AffineOf<G>& point) { store(out + thread + k * threads(), point); });
  }
};

// 2^doublings times each point.
template <CurveGroup G>
struct Doubled {
  ReadView<AffineOf<G>> points;
  uint32_t doublings;

  ZKS_HD XyzzOf<G> operator()(uint64_t i) const {
    auto point = XyzzOf<G>::from(load(points + i));
    for (uint32_t k = 0; k < doublings; ++k) point = point.doubled();
    return point;
  }
};

template <CurveGroup G>
struct DigitMultiples : FixedBaseTable {
  // One for each window.
  ReadView<AffineOf<G>> powers;

  ZKS_HD XyzzOf<G> operator()(uint64_t i) const {
    return multiply(load(powers + i / kDigits), Integer<2>::from_u64(i % kDigits + 1));
  }
};

template <CurveGroup G>
struct FixedBaseMultiples : FixedBaseTable {
  ReadView<AffineOf<G>> table;
  ReadView<U256> scalars;
  ScalarForm form;

  ZKS_HD XyzzOf<G> operator()(uint64_t i) const {
    DigitReader reader = DigitReader::of<typename G::Scalar>(load(scalars + i), form);
    auto sum = XyzzOf<G>::infinity();
    for (uint32_t window = 0; window < kWindows; ++window) {
      const int32_t digit = reader.next(kBits);
      if (digit != 0) sum.add(load(table + window * kDigits + (digit < 0 ? -digit : digit) - 1).negated_if(digit < 0));
    }
    return sum;
  }
};

// A thread checks one point. `first_fault` ends as the least of index * 4 + fault.
template <CurveGroup G>
struct FindFaults {
  static constexpr size_t kCost = G::kHasCofactor ? 4000 : 3;

  ReadView<AffineOf<G>> points;
  typename G::Coordinate b;
  WriteView<uint64_t> first_fault;

  ZKS_HD void operator()(uint64_t i) const {
    const PointFault fault = find_fault<G>(load(points + i), b);
    if (fault != PointFault::kNone) atomic_min(first_fault, i * 4 + static_cast<uint64_t>(fault));
  }
};

}  // namespace zks
