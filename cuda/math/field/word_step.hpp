// What is left of a Montgomery reduction when a product by a matrix of reduced rows has done the rest.
#pragma once

#include "montgomery.hpp"

namespace zks {

// Two neighbouring sums of byte products, each below 2^23.
ZKS_INLINE uint32_t join_columns(uint32_t low, uint32_t high) {
#ifdef __CUDA_ARCH__
  // A plain shift would become a multiply-add, and the multiplier is what limits these kernels.
  return low + __funnelshift_l(0, high, 8);
#else
  return low + (high << 8);
#endif
}

// The number whose digits, 16 bits apart, are even[0], odd[0], even[1] and so on. `top` gets the word above the result.
template <int N>
ZKS_INLINE Integer<N> join_digits(const Integer<N>& even, const Integer<N>& odd, uint32_t& top) {
  Carry carry;
  Integer<N> sum;
  ZKS_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto shifted = static_cast<uint32_t>((uint64_t{odd.word[i]} << 32 | (i > 0 ? odd.word[i - 1] : 0)) >> 16);
    sum.word[i] = carry.add(link_at(i), even.word[i], shifted);
  }
  top = carry.add(Link::kLast, odd.word[N - 1] >> 16, 0);
  return sum;
}

// ((top:low) + m * p) / 2^32 + addend, modulo 2^(32N), for the m below 2^32 that makes the division exact.
template <class P, int N = kWordsOf<P>>
ZKS_INLINE Integer<N> word_step(Integer<N> low, uint32_t top, Integer<N> addend) {
  constexpr Integer<N> kP = P::kModulus;
  const uint32_t m = low.word[0] * static_cast<uint32_t>(kNegatedInverse<P>);
  Carry carry;
  ZKS_UNROLL
  for (int j = 0; j < N; j += 2) carry.multiply_add(link_at(j), low.word[j], low.word[j + 1], m, kP.word[j]);
  top = carry.add(Link::kLast, top, 0);
  ZKS_UNROLL
  for (int j = 0; j < N; j += 2) carry.multiply_add(link_at(j), addend.word[j], addend.word[j + 1], m, kP.word[j + 1]);
  ZKS_UNROLL
  for (int i = 0; i < N; ++i) addend.word[i] = carry.add(link_at(i), addend.word[i], i + 1 < N ? low.word[i + 1] : top);
  return addend;
}

}  // namespace zks
