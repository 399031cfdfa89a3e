// Straus's method (1964): every digit of every scalar picks a multiple of its base from a table. A few dozen points
// cannot fill Pippenger's buckets, while this needs no sort and gives every thread the same number of additions.
#pragma once

#include "launch/view.hpp"
#include "math/curve/group.hpp"
#include "math/curve/quad.hpp"
#include "math/curve/scalar_steps.hpp"
#include "ops/numbers/group_table.hpp"
#include "ops/small_msm/layout.hpp"

namespace zks {

// A thread writes the multiple for digit 1 of one row of one base.
template <CurveGroup G>
struct StartRows {
  static constexpr size_t kCost = 400;

  WriteView<AffineOf<G>> multiples;
  ReadView<AffineOf<G>> bases;
  uint64_t count;
  DigitWindows windows;

  ZKS_HD void operator()(uint64_t thread) const {
    const auto row = static_cast<uint32_t>(thread / count);
    AffineOf<G> point = load(bases + thread % count);
    if (row > 0) {
      const XyzzOf<G> raised = doubled_times(XyzzOf<G>::from(point), row * windows.sets * windows.bits);
      point = raised.to_affine(raised.zzz.inverse());
    }
    store(multiples + windows.first_multiple(thread % count, row), point);
  }
};

// A thread writes the multiples for a few consecutive digits from 2 on, with one inversion.
template <CurveGroup G>
struct FillRows {
  static constexpr uint32_t kPerThread = 8;
  static constexpr size_t kCost = 200;
  static constexpr uint32_t kMinBlocks = 3;

  WriteView<AffineOf<G>> multiples;
  // Of all bases together.
  uint64_t rows;
  uint32_t digits;

  uint64_t threads() const { return rows * ceil_div(digits - 1, kPerThread); }

  ZKS_HD void operator()(uint64_t thread) const {
    AffineOf<G>* row = multiples + thread % rows * digits;
    const auto first_digit = static_cast<uint32_t>(2 + thread / rows * kPerThread);
    const uint32_t count = lesser(digits + 1 - first_digit, uint32_t{kPerThread});
    const AffineOf<G> base = load(row);
    XyzzOf<G> points[kPerThread];
    XyzzOf<G> multiple =
        first_digit == 2 ? XyzzOf<G>::from(base) : multiply(base, Integer<2>::from_u64(first_digit - 1));
    ZKS_ROLLED
    for (uint32_t i = 0; i < count; ++i) {
      multiple.add(base);
      points[i] = multiple;
    }
    typename G::Coordinate prefix[kPerThread];
    to_affine(points, prefix, count,
              [&](size_t i, const AffineOf<G>& point) { store(row + first_digit - 1 + i, point); });
  }
};

// To plain integers below the order.
template <CurveGroup G>
struct ReduceScalars {
  using Scalar = typename G::Scalar;
  static constexpr size_t kCost = 2;

  WriteView<U256> out;
  ReadView<U256> in;
  ScalarForm form;

  ZKS_HD void operator()(uint64_t i) const {
    const U256 stored = load(in + i);
    store(out + i, (form == ScalarForm::kPlain ? Scalar::from_plain(stored) : Scalar{stored}).to_plain());
  }
};

// A thread adds up one set's digits of every `slices`-th scalar of one MSM. Its sum has the thread's own index,
// (msm * sets + set) * slices + slice.
template <CurveGroup G>
struct SumDigits {
  using F = typename G::Coordinate::Inline;
  static constexpr size_t kCost = 400;
  // As many as fit without spilling an addition.
  static constexpr uint32_t kMinBlocks = sizeof(F) == 32 ? 4 : 3;

  WriteView<Xyzz<F>> sums;
  ReadView<Affine<F>> multiples;
  ReadView<U256> scalars;
  // Where each vector starts, and where the last one ends, from any origin. Null if all have `length` items.
  ReadView<uint64_t> starts;
  uint64_t length;
  VectorChoice scalar_vectors;
  VectorChoice base_vectors;
  DigitWindows windows;
  uint32_t slices;

  ZKS_HD void operator()(uint64_t thread) const {
    const auto set = static_cast<uint32_t>(thread / slices % windows.sets);
    const uint64_t msm = thread / slices / windows.sets;
    const uint64_t vector = scalar_vectors.of(msm);
    const uint64_t slice = thread % slices;
    const U256* end = scalars + start_of(vector + 1);
    const Affine<F>* row = multiples + windows.first_multiple(start_of(base_vectors.of(msm)) + slice, 0);

    auto sum = Xyzz<F>::infinity();
    for (const U256* scalar = scalars + start_of(vector) + slice; scalar < end; scalar += slices) {
      ZKS_ROLLED
      for (uint32_t i = 0; i < windows.rows; ++i, row += windows.digits()) {
        const int32_t digit = booth_digit(*scalar, i * windows.sets + set, windows.bits);
        if (digit != 0) sum.add(load(row + (digit < 0 ? -digit : digit) - 1).negated_if(digit < 0));
      }
      row += windows.first_multiple(slices - 1, 0);
    }
    store(sums + thread, sum);
  }

 private:
  ZKS_INLINE uint64_t start_of(uint64_t vector) const {
    return starts.get() != nullptr ? starts[vector] - starts[0] : vector * length;
  }
};

// A quad joins `count` sums that lie `stride` apart by Horner's rule, and leaves the result in the first. Without
// doublings that adds up slices, and with a window's bits it weighs the sets.
template <CurveGroup G>
struct JoinSums {
  using Point = Quad<typename G::Coordinate>;
  static constexpr size_t kCost = 200;
  static constexpr uint32_t kMaxThreads = 32;

  WriteView<XyzzOf<G>> sums;
  uint64_t joins;
  uint32_t count;
  uint32_t stride;
  uint32_t doublings;

  uint64_t threads() const { return round_up(joins, kQuadsPerWarp) * kQuadLanes; }

  ZKS_HD void operator()(uint64_t thread) const {
    if (!joins_quad_work(thread, joins)) return;
    const bool has_work = thread / kQuadLanes < joins;
    const auto term = [&](uint32_t i) {
      return has_work ? sums + (thread / kQuadLanes * count + i) * stride : nullptr;
    };
    Point sum = Point::load_point(term(count - 1));
    for (uint32_t i = count - 1; i-- > 0;) {
      const uint32_t needed = in_any_quad(!sum.is_zero_in(2)) ? doublings : 0;
      ZKS_ROLLED
      for (uint32_t k = 0; k < needed; ++k) sum = quad_double(sum);
      sum = quad_add(sum, Point::load_point(term(i)));
    }
    sum.store_point(term(0));
  }
};

template <CurveGroup G>
struct SumsToAffine {
  static constexpr size_t kCost = 100;
  static constexpr uint32_t kMaxThreads = 64;

  WriteView<AffineOf<G>> results;
  ReadView<XyzzOf<G>> sums;
  uint32_t stride;

  ZKS_HD void operator()(uint64_t msm) const {
    const XyzzOf<G> sum = load(sums + msm * stride);
    store(results + msm, sum.is_infinity() ? AffineOf<G>{} : sum.to_affine(sum.zzz.inverse()));
  }
};

}  // namespace zks
