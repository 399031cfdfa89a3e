// Kernels that make or check bases.
#pragma once

#include "driver/executor.hpp"
#include "math/curve/group.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// A thread computes a few points, `threads` apart, with maker(i), and makes them affine with one inversion.
template <class G, class Maker>
struct MakePoints {
  // More points share the inversion, and take more local memory.
  static constexpr uint32_t kPerThread = 8;
  static constexpr size_t kCost = 4000;

  Maker maker;
  AffineOf<G>* out;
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
template <class G>
struct Doubled {
  const AffineOf<G>* points;
  uint32_t doublings;

  ZKS_HD XyzzOf<G> operator()(uint64_t i) const {
    auto point = XyzzOf<G>::from(load(points + i));
    for (uint32_t k = 0; k < doublings; ++k) point = point.doubled();
    return point;
  }
};

// The table of a fixed base: every digit times every window's power of two times the base.
struct FixedBaseTable {
  // Wider windows save additions for each scalar, and the table leaves the cache.
  static constexpr uint32_t kBits = 8;
  static constexpr uint32_t kWindows = 256 / kBits;
  static constexpr uint32_t kDigits = 1 << (kBits - 1);
};

template <class G>
struct DigitMultiples : FixedBaseTable {
  // One for each window.
  const AffineOf<G>* powers;

  ZKS_HD XyzzOf<G> operator()(uint64_t i) const {
    return multiply(load(powers + i / kDigits), Integer<2>::from_u64(i % kDigits + 1));
  }
};

template <class G>
struct FixedBaseMultiples : FixedBaseTable {
  const AffineOf<G>* table;
  const U256* scalars;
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
template <class G>
struct FindFaults {
  static constexpr size_t kCost = G::kHasCofactor ? 4000 : 3;

  const AffineOf<G>* points;
  typename G::Coordinate b;
  uint64_t* first_fault;

  ZKS_HD void operator()(uint64_t i) const {
    const PointFault fault = find_fault<G>(load(points + i), b);
    if (fault != PointFault::kNone) atomic_min(first_fault, i * 4 + static_cast<uint64_t>(fault));
  }
};

}  // namespace zks
