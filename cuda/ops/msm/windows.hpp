// How a scalar is cut into signed digits, and where each digit's bucket lies.
#pragma once

#include "math/bits.hpp"
#include "math/integer.hpp"
#include "ops/numbers/group_table.hpp"

namespace zks {

// Row t of a table holds 2^(t * row_bits) times the bases, so a scalar is first cut into one part for each row. Each
// part is cut into `sets` windows, whose widths differ by at most one, and window j of every part goes to bucket set j.
//
// Buckets come in units of 2^(narrow_bits - 1). A narrow window has one unit, and a wide one two. With 11 bits in 3
// sets:
//
//   bits of the part   10 9 8 | 7 6 5 4 | 3 2 1 0
//   set                   2   |    1    |    0         narrow_bits = 3, wide_sets = 2
//   units                 4   |   2, 3  |   0, 1       of 4 buckets each; units 1 and 3 are upper ones
//
// A digit d of set 1 lies between -8 and 8, and goes to bucket 8 + |d| - 1.
struct Windows {
  uint32_t rows;
  uint32_t sets;
  uint32_t narrow_bits;
  // The wide windows come first.
  uint32_t wide_sets;

  static constexpr Windows cut(uint32_t rows, uint32_t row_bits, uint32_t sets) {
    return {rows, sets, row_bits / sets, row_bits % sets};
  }

  ZKS_INLINE uint32_t bits(uint32_t set) const { return narrow_bits + (set < wide_sets ? 1 : 0); }
  ZKS_INLINE uint32_t log_unit() const { return narrow_bits - 1; }
  ZKS_INLINE uint32_t units() const { return sets + wide_sets; }
  ZKS_INLINE uint32_t first_unit(uint32_t set) const { return set + lesser(set, wide_sets); }
  ZKS_INLINE bool is_upper_unit(uint32_t unit) const { return unit < 2 * wide_sets && unit % 2 == 1; }

  // The buckets of the MSMs of a batch follow one another.
  ZKS_INLINE uint32_t first_bucket(uint32_t msm, uint32_t set) const {
    return (msm * units() + first_unit(set)) << log_unit();
  }
};

// The table of a fixed base: every digit times every window's power of two times the base.
struct FixedBaseTable {
  // Wider windows save additions for each scalar, and the table leaves the cache.
  static constexpr uint32_t kBits = 8;
  static constexpr uint32_t kWindows = 256 / kBits;
  static constexpr uint32_t kDigits = 1 << (kBits - 1);
};

// A digit is its bucket's index, and an entry is its point's; both have the sign in the top bit.
inline constexpr uint32_t kNegative = 1U << 31;
inline constexpr uint32_t kZeroDigit = UINT32_MAX;

// The low word of (high:low) >> bits, for bits below 32.
ZKS_INLINE uint32_t shift_down(uint32_t high, uint32_t low, uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bits);
#else
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> bits);
#endif
}

// Takes signed digits off the low end of an integer.
class DigitReader {
 public:
  // Reads the scalar modulo r as the representative nearest to zero. That has a bit to spare for the last carry, and
  // makes -1 as cheap as 1.
  template <class Scalar>
  ZKS_INLINE static DigitReader of(const U256& stored, ScalarForm form) {
    constexpr U256 kOrder = Scalar::modulus();
    U256 value = stored;
    if (form == ScalarForm::kMontgomery) {
      value = Scalar{stored}.to_plain();
    } else {
      reduce<Scalar, 256 - kOrder.bit_length()>(value);
    }
    uint32_t borrow = 0;
    const U256 negated = wrapping_sub(kOrder, value, borrow);
    wrapping_sub(negated, value, borrow);
    return {select(borrow, negated, value), borrow != 0};
  }

  ZKS_INLINE DigitReader(const U256& magnitude, bool negative) : rest_(magnitude), negative_(negative) {}

  // A digit of magnitude up to 2^(bits - 1), for bits from 1 to 30.
  ZKS_INLINE int32_t next(uint32_t bits) {
    const uint32_t window = (rest_.word[0] & ((1U << bits) - 1)) + carry_;
    ZKS_UNROLL
    for (int i = 0; i < 8; ++i) rest_.word[i] = shift_down(i < 7 ? rest_.word[i + 1] : 0, rest_.word[i], bits);
    carry_ = window > 1U << (bits - 1) ? 1 : 0;
    const auto digit = static_cast<int32_t>(window - (carry_ << bits));
    return negative_ ? -digit : digit;
  }

 private:
  template <class Scalar, int kShift>
  ZKS_INLINE static void reduce(U256& value) {
    constexpr U256 kMultiple = Scalar::modulus().shifted_up(kShift);
    value = reduce_once(value, kMultiple);
    if constexpr (kShift > 0) reduce<Scalar, kShift - 1>(value);
  }

  U256 rest_;
  bool negative_;
  uint32_t carry_ = 0;
};

}  // namespace zks
