// 31-bit prime fields in Montgomery form, as Plonky3 stores them.
#pragma once

#include "../bits.hpp"
#include "power.hpp"

namespace zks {

template <class P>
struct Field31 {
  using Params = P;
  using Int = uint32_t;
  using Inline = Field31;

  uint32_t value;

  ZKS_INLINE static constexpr Integer<2> modulus() { return Integer<2>::from_u64(kP); }
  ZKS_INLINE static Field31 zero() { return {}; }
  ZKS_INLINE static Field31 one() { return {kR}; }
  ZKS_INLINE static Field31 from_plain(uint32_t plain) { return Field31{kRSquared} * Field31{plain}; }
  ZKS_INLINE static Field31 from_u64(uint64_t small) { return from_plain(static_cast<uint32_t>(small % kP)); }
  ZKS_INLINE uint32_t to_plain() const { return (Field31{1} * *this).value; }

  ZKS_INLINE bool is_canonical() const { return value < kP; }
  ZKS_INLINE Field31 canonical() const { return *this; }
  ZKS_INLINE bool is_zero() const { return value == 0; }
  ZKS_INLINE bool operator==(const Field31& other) const { return value == other.value; }

  // Of a result and its correction by p, the wrong one has wrapped around and is the larger.
  ZKS_INLINE Field31 operator+(Field31 other) const { return reduced(value + other.value); }

  ZKS_INLINE Field31 operator-(Field31 other) const {
    const uint32_t difference = value - other.value;
    return {lesser(difference, difference + kP)};
  }

  ZKS_INLINE Field31 operator-() const { return zero() - *this; }

  ZKS_INLINE Field31 operator*(Field31 other) const {
    uint32_t low = 0;
    uint32_t high = 0;
    wide_multiply(low, high, value, other.value);
    Carry().multiply_add(Link::kFirst, low, high, low * kNegatedInverse, kP);
    return reduced(high);
  }

  // A loose value is below 2p, which `times` and `divided_by_pow2` accept.
  ZKS_INLINE Field31 loose_sum(Field31 other) const { return {value + other.value}; }
  ZKS_INLINE Field31 loose_difference(Field31 other) const { return {value - other.value + kP}; }
  ZKS_INLINE Field31 tightened() const { return reduced(value); }

  ZKS_INLINE Field31 square() const { return *this * *this; }
  ZKS_INLINE Field31 inverse() const { return fermat_inverse(*this); }
  ZKS_INLINE Field31 as_twiddle() const { return *this; }
  ZKS_INLINE Field31 times(Field31 twiddle) const { return twiddle * *this; }

  // For 0 < bits <= 32: the product divides by 2^32.
  ZKS_INLINE Field31 divided_by_pow2(uint32_t bits) const { return *this * Field31{uint32_t{1} << (32 - bits)}; }

 private:
  static constexpr uint32_t kP = P::kModulus;
  static constexpr auto kR = static_cast<uint32_t>(pow2(32) % kP);
  static constexpr auto kRSquared = static_cast<uint32_t>(uint64_t{kR} * kR % kP);
  // (p - 1)^2 is a multiple of 2^32, so p * (p - 2) is -1 modulo 2^32.
  static_assert(P::kTwoAdicity >= 16);
  static constexpr uint32_t kNegatedInverse = kP - 2;

  ZKS_INLINE static Field31 reduced(uint32_t below_2p) { return {lesser(below_2p, below_2p - kP)}; }
};

}  // namespace zks
