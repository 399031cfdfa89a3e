// Montgomery products without their final subtraction, for a modulus p = P::kModulus of N words and R = 2^(32N).
//
// A sum of products a_k * b_k comes back as (sum + m * p) / R for some m < R, so below sum / R + p. No carry is lost
// while the a_k and p add up to less than R; the b_k may be any N words.
#pragma once

#include "math/integer.hpp"

namespace zks {

template <class P>
inline constexpr int kWordsOf = sizeof(P::kModulus) / 4;

// -1/p modulo 2^64, by Newton's iteration.
template <class P>
inline constexpr uint64_t kNegatedInverse = [] {
  const uint64_t low = uint64_t{P::kModulus.word[1]} << 32 | P::kModulus.word[0];
  uint64_t inverse = 1;
  for (int i = 0; i < 6; ++i) inverse *= 2 - low * inverse;
  return 0 - inverse;
}();

// The device's method. A 32-bit product fills an aligned pair of registers, so products at even and at odd word
// positions go to separate sums, and each row is two unbroken carry chains of wide multiply-adds.
template <class P>
class Montgomery32 {
  static constexpr int N = kWordsOf<P>;
  using Int = Integer<N>;

 public:
  ZKS_INLINE static Int product(const Int& a, const Int& b) {
    Montgomery32 sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.add_row(i, 0, a, b.word[i]);
      sum.clear_word(i);
    }
    return sum.upper_half();
  }

  // a * b + c * d under one reduction.
  ZKS_INLINE static Int product_sum(const Int& a, const Int& b, const Int& c, const Int& d) {
    Montgomery32 sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.add_row(i, 0, a, b.word[i]);
      sum.add_row(i, 0, c, d.word[i]);
      sum.clear_word(i);
    }
    return sum.upper_half();
  }

  // Row i multiplies word i by itself and by twice the words above it. Needs 2a + p < R.
  ZKS_INLINE static Int square(const Int& a) {
    Montgomery32 sum;
    Int row;
    ZKS_UNROLL
    for (int i = 1; i < N; ++i) row.word[i] = a.word[i] << 1 | a.word[i - 1] >> 31;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      row.word[i] = a.word[i];
      if (i + 1 < N) row.word[i + 1] = a.word[i + 1] << 1;
      sum.add_row(i, i, row, a.word[i]);
      sum.clear_word(i);
    }
    return sum.upper_half();
  }

  // a / R, at most p.
  ZKS_INLINE static Int reduce(const Int& a) {
    Montgomery32 sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) sum.words_[0][i] = a.word[i];
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) sum.clear_word(i);
    return sum.upper_half();
  }

 private:
  // Adds factor * a[first..] at word position i.
  ZKS_INLINE void add_row(int i, int first, const Int& a, uint32_t factor) {
    ZKS_UNROLL
    for (int parity = 1; parity >= 0; --parity) {
      uint32_t* sum = words_[(i + parity) % 2];
      Link link = Link::kFirst;
      ZKS_UNROLL
      for (int j = parity; j < N; j += 2) {
        if (j < first) continue;
        carry_.multiply_add(link, sum[i + j], sum[i + j + 1], a.word[j], factor);
        link = Link::kNext;
      }
      if (parity == 0 && link == Link::kNext) absorb_carry(i);
    }
  }

  // Adds the multiple of p that makes word i zero.
  ZKS_INLINE void clear_word(int i) {
    constexpr Int kP = P::kModulus;
    uint32_t* aligned = words_[i % 2];
    uint32_t* offset = words_[(i + 1) % 2];
    // When m is a plain negation, the assembler folds the sign into each product and splits its halves. A negation
    // that sets the flag stays where it is.
    uint32_t m = kP.word[0] == 1 ? carry_.sub(Link::kFirst, 0, aligned[i] + offset[i]) : 0;
    // The carry of this sum belongs to word i + 1, where the next chain starts.
    if (i > 0) aligned[i] = carry_.add(Link::kFirst, aligned[i], offset[i]);
    if (kP.word[0] != 1) m = aligned[i] * static_cast<uint32_t>(kNegatedInverse<P>);
    ZKS_UNROLL
    for (int j = 1; j < N; j += 2) {
      add_multiple(i == 0 && j == 1 ? Link::kFirst : Link::kNext, offset[i + j], offset[i + j + 1], kP.word[j], m);
    }
    ZKS_UNROLL
    for (int j = 0; j < N; j += 2) add_multiple(link_at(j), aligned[i + j], aligned[i + j + 1], kP.word[j], m);
    absorb_carry(i);
  }

  // The BLS moduli have words of 1 and of all ones, which need no multiplier.
  ZKS_INLINE void add_multiple(Link link, uint32_t& low, uint32_t& high, uint32_t constant, uint32_t m) {
    if (constant == 1 || constant == UINT32_MAX) {
      const uint32_t product_high = constant == 1 || m == 0 ? 0 : m - 1;
      low = carry_.add(link, low, constant == 1 ? m : 0 - m);
      high = carry_.add(Link::kNext, high, product_high);
    } else {
      carry_.multiply_add(link, low, high, m, constant);
    }
  }

  // The chain from word i ends just below the top word of the other sum.
  ZKS_INLINE void absorb_carry(int i) {
    uint32_t& top = words_[(i + 1) % 2][i + N];
    top = carry_.add(Link::kLast, top, 0);
  }

  ZKS_INLINE Int upper_half() {
    Int result;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) result.word[i] = carry_.add(link_at(i), words_[0][N + i], words_[1][N + i]);
    return result;
  }

  uint32_t words_[2][2 * N] = {};
  Carry carry_;
};

// The host's method: operand scanning on 64-bit limbs.
template <class P>
class Montgomery64 {
  static constexpr int kLimbs = kWordsOf<P> / 2;
  using Int = Integer<kWordsOf<P>>;
  using Wide = unsigned __int128;

 public:
  ZKS_INLINE static Int product(const Int& a, const Int& b) {
    Montgomery64 sum;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sum.add_row(a, b.limb(i));
      sum.drop_limb();
    }
    return sum.result();
  }

  ZKS_INLINE static Int product_sum(const Int& a, const Int& b, const Int& c, const Int& d) {
    Montgomery64 sum;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sum.add_row(a, b.limb(i));
      sum.add_row(c, d.limb(i));
      sum.drop_limb();
    }
    return sum.result();
  }

  ZKS_INLINE static Int square(const Int& a) { return product(a, a); }
  ZKS_INLINE static Int reduce(const Int& a) { return product(Int::from_u64(1), a); }

 private:
  ZKS_INLINE void add_row(const Int& a, uint64_t factor) {
    uint64_t carry = 0;
    ZKS_UNROLL
    for (int j = 0; j < kLimbs; ++j) {
      // Sums of single limbs compile to far fewer moves than sums of 128-bit values.
      const Wide product = Wide{a.limb(j)} * factor;
      auto low = static_cast<uint64_t>(product);
      auto high = static_cast<uint64_t>(product >> 64);
      high += __builtin_add_overflow(low, limbs_[j], &low) ? 1 : 0;
      high += __builtin_add_overflow(low, carry, &limbs_[j]) ? 1 : 0;
      carry = high;
    }
    limbs_[kLimbs] += carry;
  }

  ZKS_INLINE void drop_limb() {
    constexpr Int kP = P::kModulus;
    add_row(kP, limbs_[0] * kNegatedInverse<P>);
    ZKS_UNROLL
    for (int j = 0; j < kLimbs; ++j) limbs_[j] = limbs_[j + 1];
    limbs_[kLimbs] = 0;
  }

  ZKS_INLINE Int result() const { return load<Int>(limbs_); }

  uint64_t limbs_[kLimbs + 1] = {};
};

template <class P>
using Montgomery = std::conditional_t<kOnDevice, Montgomery32<P>, Montgomery64<P>>;

}  // namespace zks
