// The two steps of a windowed scalar multiplication: reading a digit, and doubling several times.
#pragma once

#include "point.hpp"

// For a loop over point formulas, whose body is too large to be copied.
#ifdef __CUDA_ARCH__
#define ZKS_ROLLED _Pragma("unroll 1")
#else
#define ZKS_ROLLED
#endif

namespace zks {

// Booth's signed digit, of magnitude up to 2^(bits - 1): the window's bits as a two's complement number, plus the bit
// below them. No carry passes between windows, so they can be read in any order. They must cover one bit more than the
// integer has. With bits = 3:
//
//   46 = 0b 000 101 110      digits 0 + 1, -3 + 1, -2 + 0      46 = 1 * 64 - 2 * 8 - 2
template <int N>
ZKS_INLINE int32_t booth_digit(const Integer<N>& value, uint32_t window, uint32_t bits) {
  // Words are counted from an imagined zero word below the integer, which holds the bit below window 0.
  const uint32_t lowest = window * bits + 31;
  const auto word = [&](uint32_t index) -> uint64_t { return index - 1 < N ? value.word[index - 1] : 0; };
  const uint64_t pair = word(lowest / 32 + 1) << 32 | word(lowest / 32);
  const auto field = static_cast<uint32_t>(pair >> lowest % 32) & ((2U << bits) - 1);
  return static_cast<int32_t>((field + 1) / 2 - (field >> bits << bits));
}

// 2^doublings times the point. It passes through Jacobian coordinates (x / z^2, y / z^3), where a doubling takes seven
// products instead of nine (dbl-2009-l of the Explicit-Formulas Database). The way there and back takes four.
template <class F>
ZKS_KERNEL_INLINE Xyzz<F> doubled_times(const Xyzz<F>& point, uint32_t doublings) {
  F x = point.x * point.zz;
  F y = point.y * point.zzz;
  F z = point.zz;
  ZKS_ROLLED
  for (uint32_t i = 0; i < doublings; ++i) {
    z = z * (y + y);
    const F yy = y.square();
    const F two_yy = yy + yy;
    const F four_yy = two_yy + two_yy;
    const F s = x * four_yy;
    const F xx = x.square();
    const F m = xx + xx + xx;
    x = m.square() - s - s;
    y = F::product_sum(m, s - x, -two_yy, four_yy);
  }
  const F zz = z.square();
  return {x, y, zz, zz * z};
}

}  // namespace zks
