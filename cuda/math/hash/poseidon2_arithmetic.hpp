// The steps of Poseidon2 for which a 31-bit field has a shorter way.
#pragma once

#include "../field/field31.hpp"

namespace zks::poseidon2 {

template <int kDegree, class T, class Multiply>
ZKS_INLINE T raised(T x, Multiply multiply) {
  static_assert(kDegree == 3 || kDegree == 7);
  const T square = multiply(x, x);
  const T cube = multiply(square, x);
  if constexpr (kDegree == 3) return cube;
  return multiply(multiply(square, square), cube);
}

// (x + constant)^kDegree
template <int kDegree, class F>
ZKS_INLINE F sbox(F x, F constant) {
  return raised<kDegree>(x + constant, [](F a, F b) { return a * b; });
}

// Montgomery's product on signed numbers, which maps those between -p and p to such a number.
template <class P>
ZKS_INLINE int32_t signed_product(int32_t a, int32_t b) {
  constexpr auto kP = static_cast<int32_t>(P::kModulus);
  // p * (p - 2) is -1 modulo 2^32.
  constexpr uint32_t kNegatedInverse = P::kModulus - 2;
#ifdef __CUDA_ARCH__
  // Left to itself, the compiler widens the factors of a chain of these to 64 bits.
  int32_t result;
  asm("{ .reg .s64 wide; .reg .b32 low, high, quotient;"
      "  mul.wide.s32 wide, %1, %2; mov.b64 {low, high}, wide; mul.lo.u32 quotient, low, %3;"
      "  mad.lo.cc.s32 low, quotient, %4, low; madc.hi.s32 %0, quotient, %4, high; }"
      : "=r"(result)
      : "r"(a), "r"(b), "n"(kNegatedInverse), "n"(kP));
  return result;
#else
  const int64_t product = int64_t{a} * b;
  const auto quotient = static_cast<int32_t>(static_cast<uint32_t>(product) * kNegatedInverse);
  return static_cast<int32_t>((product + int64_t{quotient} * kP) >> 32);
#endif
}

// Only the last product needs a correction.
template <int kDegree, class P>
ZKS_INLINE Field31<P> sbox(Field31<P> x, Field31<P> constant) {
  const auto sum = static_cast<int32_t>(x.value + constant.value - P::kModulus);
  const auto power =
      static_cast<uint32_t>(raised<kDegree>(sum, [](int32_t a, int32_t b) { return signed_product<P>(a, b); }));
  return {lesser(power, power + P::kModulus)};
}

template <uint32_t kBits, class F>
ZKS_INLINE F halved(F x) {
  return x.divided_by_pow2(kBits);
}

// With x = high * 2^k - low, and -1 / 2^k = (p - 1) / 2^k, the result is high + low * (p - 1) / 2^k. That is below p.
template <uint32_t kBits, class P>
ZKS_INLINE Field31<P> halved(Field31<P> x) {
  static_assert(kBits <= P::kTwoAdicity);
  constexpr uint32_t kMask = low_mask(kBits);
  const uint32_t rounded_up = x.value + kMask;
  return {(rounded_up >> kBits) + (~rounded_up & kMask) * (P::kModulus >> kBits)};
}

}  // namespace zks::poseidon2
