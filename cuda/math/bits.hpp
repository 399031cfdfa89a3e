// Integer helpers for sizes and indexes.
#pragma once

#include "portable.hpp"

namespace zks {

template <class T>
ZKS_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

ZKS_INLINE constexpr uint64_t ceil_div(uint64_t a, uint64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

ZKS_INLINE constexpr uint64_t round_up(uint64_t a, uint64_t multiple) { return ceil_div(a, multiple) * multiple; }

ZKS_INLINE constexpr uint64_t pow2(uint32_t exponent) { return uint64_t{1} << exponent; }

ZKS_INLINE constexpr uint64_t low_mask(uint32_t bits) { return pow2(bits) - 1; }

// The smallest k with 2^k >= n.
ZKS_HD constexpr uint32_t ceil_log2(uint64_t n) {
  uint32_t k = 0;
  while (k < 64 && pow2(k) < n) ++k;
  return k;
}

// The low `bits` bits of `value`, in reverse order.
ZKS_INLINE uint64_t reverse_bits(uint64_t value, uint32_t bits) {
#ifdef __CUDA_ARCH__
  value = __brevll(value);
#else
  value = __builtin_bswap64(value);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
#endif
  return bits == 0 ? 0 : value >> (64 - bits);
}

}  // namespace zks
