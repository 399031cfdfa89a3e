// Products of lazy coordinates whose reduction runs on the tensor cores (see reduction_matrix.hpp). Each lane has
// operands of its own, but all lanes of a warp must make every call.
#pragma once

#include "driver/hopper.cuh"
#include "math/field/quadratic_field.hpp"
#include "ops/msm/pieces.hpp"
#include "ops/msm/reduction_matrix.hpp"

namespace zks::tensor {

template <class P>
static __device__ const ReductionMatrix<P> kReductionMatrix = ReductionMatrix<P>::make();

// A tensor core spreads each row over four lanes, so the low halves and the sums are transposed in shared memory.
template <class P, int N = kWordsOf<P>>
ZKS_DEVICE Integer<N> reduce(const Integer<2 * N>& wide) {
  using Matrix = ReductionMatrix<P>;
  constexpr int kUnits = Matrix::kUnits;
  struct WarpMemory {
    Fragment low[kUnits][kWarpLanes];
    Fragment sums[Matrix::kSteps][kWarpLanes];
  };
  __shared__ WarpMemory of_warp[kAddingThreads / kWarpLanes];
  WarpMemory& memory = of_warp[threadIdx.x / kWarpLanes];
  const uint32_t lane = lane_index();

  Fragment columns[Matrix::kLoads];
  ZKS_UNROLL
  for (int i = 0; i < Matrix::kLoads; ++i) columns[i] = load<Fragment>(kReductionMatrix<P>.words[i][lane]);
  const auto column = [&](int step, int unit) {
    return columns[Matrix::word_for(step, unit) / 4].word[Matrix::word_for(step, unit) % 4];
  };

  ZKS_UNROLL
  for (int unit = 0; unit < kUnits; ++unit) {
    const uint32_t* words = wide.word + 4 * unit;
    store(&memory.low[unit][lane], Fragment{{words[0], words[1], words[2], words[3]}});
  }
  __syncwarp();
  // The first two units of lanes 0 to 15, the same of lanes 16 to 31, and the third unit of all.
  Fragment rows[3];
  ZKS_UNROLL
  for (int i = 0; i < kUnits; ++i)
    rows[i] = load_transposed(i < 2 ? &memory.low[lane / 16][16 * i + lane % 16] : &memory.low[i][lane]);
  ZKS_UNROLL
  for (int step = 0; step < Matrix::kSteps; ++step) {
    Fragment joined;
    ZKS_UNROLL
    for (int half = 0; half < 2; ++half) {
      Fragment sums = multiply_bytes(rows[half], column(step, 0), column(step, 1));
      if constexpr (kUnits == 3)
        multiply_more_bytes(sums, rows[2].word[2 * half], rows[2].word[2 * half + 1], column(step, 2));
      joined.word[2 * half] = join_columns(sums.word[0], sums.word[1]);
      joined.word[2 * half + 1] = join_columns(sums.word[2], sums.word[3]);
    }
    store_transposed(&memory.sums[step][lane], joined);
  }
  __syncwarp();
  Integer<N> digits[2];
  ZKS_UNROLL
  for (int step = 0; step < Matrix::kSteps; ++step) {
    const Fragment own = load(&memory.sums[step][lane]);
    ZKS_UNROLL
    for (int i = 0; i < 4; ++i) digits[step % 2].word[step / 2 * 4 + i] = own.word[i];
  }
  return Matrix::finish(digits[0], digits[1], wide.half(1));
}

template <class P, Code kCode>
using Lazy = PrimeField<P, Range::kLazy, kCode>;

template <class P, Code kCode>
ZKS_DEVICE Lazy<P, kCode> product(const Lazy<P, kCode>& a, const Lazy<P, kCode>& b) {
  return {reduce<P>(long_product(a.value, b.value))};
}

template <class P, Code kCode>
ZKS_DEVICE Lazy<P, kCode> square(const Lazy<P, kCode>& a) {
  return {reduce<P>(long_square(a.value))};
}

// a * b - c * d.
template <class P, Code kCode, class F = Lazy<P, kCode>>
ZKS_DEVICE F product_difference(const Lazy<P, kCode>& a, const F& b, const F& c, const F& d) {
  constexpr auto kTwoP = F::modulus().doubled();
  uint32_t borrow = 0;
  return F::from_reduced_sum(
      reduce<P>(long_product_sum(a.value, b.value, wrapping_sub(kTwoP, c.value, borrow), d.value)));
}

// Called, since a point addition of inline ones would outgrow the instruction cache.
template <class F, int k>
__device__ __noinline__ QuadraticField<F, k> product(QuadraticField<F, k> a, QuadraticField<F, k> b) {
  return QuadraticField<F, k>::karatsuba(a, b, [](const auto& wide) { return reduce<typename F::Params>(wide); });
}

template <class F, int k>
__device__ __noinline__ QuadraticField<F, k> square(QuadraticField<F, k> a) {
  return a.square_with([](const F& x, const F& y) { return product(x, y); });
}

template <class F, int k, class Quadratic = QuadraticField<F, k>>
ZKS_DEVICE Quadratic product_difference(const QuadraticField<F, k>& a, const Quadratic& b, const Quadratic& c,
                                        const Quadratic& d) {
  return product(a, b) - product(c, d);
}

// True of zero and of few other values, from one word.
template <class P, Code kCode>
ZKS_DEVICE bool may_be_zero(const Lazy<P, kCode>& a) {
  return a.value.word[0] == 0 || a.value.word[0] == a.modulus().word[0];
}

template <class F, int k>
ZKS_DEVICE bool may_be_zero(const QuadraticField<F, k>& a) {
  return may_be_zero(a.c0);
}

}  // namespace zks::tensor
