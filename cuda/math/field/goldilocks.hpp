// The field of p = 2^64 - 2^32 + 1, stored as plain integers like Plonky3's. Stored values may exceed p: `canonical`
// brings them below it, which sums and differences need.
#pragma once

#include "../bits.hpp"
#include "binomial_extension.hpp"
#include "power.hpp"

namespace zks {

struct Goldilocks {
  struct Params {
    static constexpr const char* kName = "goldilocks";
    static constexpr uint32_t kGenerator = 7;
    static constexpr uint32_t kTwoAdicity = 32;
  };
  using Int = uint64_t;
  using Inline = Goldilocks;

  uint64_t value;

  ZKS_INLINE static constexpr Integer<2> modulus() { return Integer<2>::from_u64(kP); }
  ZKS_INLINE static Goldilocks zero() { return {}; }
  ZKS_INLINE static Goldilocks one() { return {1}; }
  ZKS_INLINE static Goldilocks from_plain(uint64_t plain) { return Goldilocks{plain}.canonical(); }
  ZKS_INLINE static Goldilocks from_u64(uint64_t small) { return from_plain(small); }
  ZKS_INLINE uint64_t to_plain() const { return canonical().value; }

  ZKS_INLINE bool is_canonical() const { return value < kP; }
  ZKS_INLINE Goldilocks canonical() const { return {value < kP ? value : value - kP}; }
  ZKS_INLINE bool is_zero() const { return canonical().value == 0; }
  ZKS_INLINE bool operator==(const Goldilocks& other) const { return to_plain() == other.to_plain(); }

  ZKS_INLINE Goldilocks operator+(Goldilocks other) const { return *this - Goldilocks{kP - other.value}; }

  // A borrow added 2^64, which is p + (2^32 - 1): its mask is the correction.
  ZKS_INLINE Goldilocks operator-(Goldilocks other) const {
    uint32_t borrow = 0;
    const Integer<2> difference = wrapping_sub(Integer<2>::from_u64(value), Integer<2>::from_u64(other.value), borrow);
    return {(uint64_t{difference.word[1]} << 32 | difference.word[0]) - borrow};
  }

  ZKS_INLINE Goldilocks operator-() const { return zero() - *this; }
  ZKS_INLINE Goldilocks operator*(Goldilocks other) const { return times(other.as_twiddle()); }
  ZKS_INLINE Goldilocks square() const { return *this * *this; }
  ZKS_INLINE Goldilocks inverse() const { return fermat_inverse(*this); }

  // There is no spare bit for loose values.
  ZKS_INLINE Goldilocks loose_sum(Goldilocks other) const { return *this + other; }
  ZKS_INLINE Goldilocks loose_difference(Goldilocks other) const { return *this - other; }
  ZKS_INLINE Goldilocks tightened() const { return *this; }

  // Twiddles carry a factor 2^64, because Montgomery's reduction is the cheapest here and ends below p.
  ZKS_INLINE Goldilocks as_twiddle() const { return times({kRSquared}); }

  ZKS_INLINE Goldilocks times(Goldilocks twiddle) const {
    const unsigned __int128 product = static_cast<unsigned __int128>(value) * twiddle.value;
    const auto x0 = static_cast<uint32_t>(product);
    const auto x1 = static_cast<uint32_t>(product >> 32);
    // m = (x1 + x0 : x0) is the low half over p, and the high half of m * p is m - (m >> 32) - carry.
    Carry carry;
    const uint32_t m1 = carry.add(Link::kFirst, x1, x0);
    const uint32_t excess = carry.add(Link::kLast, m1, 0);
    return Goldilocks{static_cast<uint64_t>(product >> 64)} - Goldilocks{(uint64_t{m1} << 32 | x0) - excess};
  }

  // For 0 < bits <= 64.
  ZKS_INLINE Goldilocks divided_by_pow2(uint32_t bits) const { return times({pow2(64 - bits)}); }

 private:
  static constexpr uint64_t kP = 0xffffffff00000001;
  static constexpr uint64_t kRSquared = 0xfffffffe00000001;
};

struct GoldilocksExt2Params {
  static constexpr const char* kName = "goldilocks extension";
  using Base = Goldilocks;
  static constexpr int kDegree = 2;
  static constexpr uint32_t kW = 7;
  static constexpr uint64_t kGenerator[] = {18081566051660590251U, 16121475356294670766U};
  static constexpr uint32_t kTwoAdicity = Goldilocks::Params::kTwoAdicity;
};

using GoldilocksExt2 = BinomialExtension<GoldilocksExt2Params>;

}  // namespace zks
