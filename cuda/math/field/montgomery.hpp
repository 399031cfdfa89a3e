// Montgomery products without their final subtraction, for a modulus p = P::kModulus of N words and R = 2^(32N). The
// device's and the host's classes share these functions and bounds:
//
//   product(a, b)        a * b / R, below a * b / R + p. Needs a + p < R; b may be any N words.
//   reduce(a)            a / R, at most p.
//   wide_product(a, b)   the 2N words of a * b.
//   split_product(a, s)  a * w for any N words a, below p * (1 + 2^-29).
#pragma once

#include "row_sum.hpp"

namespace zks {

template <class P>
inline constexpr int kWordsOf = sizeof(P::kModulus) / 4;

// R / p, rounded down.
template <class P>
inline constexpr uint64_t kHeadroomOf = (uint64_t{1} << 32) / (uint64_t{P::kModulus.word[kWordsOf<P> - 1]} + 1);

// -1/p modulo 2^64, by Newton's iteration.
template <class P>
inline constexpr uint64_t kNegatedInverse = [] {
  const uint64_t low = uint64_t{P::kModulus.word[1]} << 32 | P::kModulus.word[0];
  uint64_t inverse = 1;
  for (int i = 0; i < 6; ++i) inverse *= 2 - low * inverse;
  return 0 - inverse;
}();

// A factor w that is used many times, as w * 2^(64k + 96) modulo p for each 64-bit limb k of the other factor. The rows
// of all limbs then start together, which leaves three words to reduce instead of N.
template <int N>
struct SplitFactor {
  static constexpr int kDroppedWords = 3;

  Integer<N> for_limb[N / 2];
};

// The device's method.
template <class P>
class Montgomery32 {
  static constexpr int N = kWordsOf<P>;
  using Int = Integer<N>;
  using Wide = Integer<2 * N>;

 public:
  ZKS_INLINE static Int product(const Int& a, const Int& b) {
    RowSum<N> sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.add_row(i, a, b.word[i]);
      clear_word(sum, i);
    }
    return sum.template words_from<N>(N);
  }

  // a * b + c * d under one reduction. Needs a + c + p < R.
  ZKS_INLINE static Int product_sum(const Int& a, const Int& b, const Int& c, const Int& d) {
    RowSum<N> sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      sum.add_row(i, a, b.word[i]);
      sum.add_row(i, c, d.word[i]);
      clear_word(sum, i);
    }
    return sum.template words_from<N>(N);
  }

  // Needs 2a + p < R.
  ZKS_INLINE static Int square(const Int& a) {
    RowSum<N> sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) {
      add_square_row(sum, i, a);
      clear_word(sum, i);
    }
    return sum.template words_from<N>(N);
  }

  ZKS_INLINE static Int reduce(const Int& a) {
    RowSum<N> sum;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) sum.words[0][i] = a.word[i];
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) clear_word(sum, i);
    return sum.template words_from<N>(N);
  }

  ZKS_INLINE static Wide wide_product(const Int& a, const Int& b) { return long_product(a, b); }

  ZKS_INLINE static Int split_product(const Int& a, const SplitFactor<N>& factor) {
    RowSum<N, (kHeadroomOf<P> > N / 2 ? Top::kFits : Top::kSpills)> sum;
    ZKS_UNROLL
    for (int i = 0; i < factor.kDroppedWords; ++i) {
      ZKS_UNROLL
      for (int k = 0; k < N / 2; ++k) {
        if (i < 2) sum.add_row(i, factor.for_limb[k], a.word[2 * k + i]);
      }
      clear_word(sum, i);
    }
    return sum.template words_from<N>(factor.kDroppedWords);
  }

 private:
  // Adds the multiple of p that makes word i zero.
  template <class Sum>
  ZKS_INLINE static void clear_word(Sum& sum, int i) {
    constexpr Int kP = P::kModulus;
    Carry& carry = sum.carry;
    uint32_t* aligned = sum.words[i % 2];
    uint32_t* offset = sum.words[(i + 1) % 2];
    uint32_t m = 0;
    uint32_t m_times_ones_high = 0;
    if (kP.word[0] == 1) {
      // The assembler would fold a plain negation into each product and split its halves.
      m = carry.sub(Link::kFirst, carry.sub(Link::kFirst, 0, aligned[i]), offset[i]);
      m_times_ones_high = m == 0 ? 0 : m - 1;
    }
    // The carry of this sum belongs to word i + 1, where the next chain starts.
    if (i > 0) aligned[i] = carry.add(Link::kFirst, aligned[i], offset[i]);
    if (kP.word[0] != 1) m = aligned[i] * static_cast<uint32_t>(kNegatedInverse<P>);
    // The BLS moduli start with a word of 1, and one has a word of all ones. Those need no multiplier.
    const auto add_multiple = [&](Link link, uint32_t* pair, uint32_t constant) {
      if (kP.word[0] == 1 && (constant == 1 || constant == UINT32_MAX)) {
        pair[0] = carry.add(link, pair[0], constant == 1 ? m : aligned[i]);
        pair[1] = carry.add(Link::kNext, pair[1], constant == 1 ? 0 : m_times_ones_high);
      } else if ((constant & (constant - 1)) == 0) {
        // Nor do the words of Pasta's that are zero or a power of two.
        const uint64_t shifted = uint64_t{m} * constant;
        pair[0] = carry.add(link, pair[0], static_cast<uint32_t>(shifted));
        pair[1] = carry.add(Link::kNext, pair[1], static_cast<uint32_t>(shifted >> 32));
      } else {
        carry.multiply_add(link, pair[0], pair[1], m, constant);
      }
    };
    ZKS_UNROLL
    for (int j = 1; j < N; j += 2) add_multiple(link_at(i + j - 1), offset + i + j, kP.word[j]);
    sum.end_chain(i, 1);
    ZKS_UNROLL
    for (int j = 0; j < N; j += 2) add_multiple(link_at(j), aligned + i + j, kP.word[j]);
    sum.end_chain(i, 0);
  }
};

// The host's method: operand scanning on 64-bit limbs.
template <class P>
class Montgomery64 {
  static constexpr int N = kWordsOf<P>;
  static constexpr int kLimbs = N / 2;
  using Int = Integer<N>;
  using Wide = Integer<2 * N>;

 public:
  ZKS_INLINE static Int product(const Int& a, const Int& b) {
    Montgomery64 sum;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sum.limbs_[kLimbs] += sum.add_row(a, b.limb(i));
      sum.clear_limb();
    }
    return load<Int>(sum.limbs_);
  }

  ZKS_INLINE static Int reduce(const Int& a) {
    Montgomery64 sum;
    store(sum.limbs_, a);
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) sum.clear_limb();
    return load<Int>(sum.limbs_);
  }

  ZKS_INLINE static Wide wide_product(const Int& a, const Int& b) {
    Montgomery64 sum;
    Wide result;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sum.limbs_[kLimbs] = sum.add_row(a, b.limb(i));
      result.set_limb(i, sum.drop_limb());
    }
    store(result.word + N, load<Int>(sum.limbs_));
    return result;
  }

  ZKS_INLINE static Int split_product(const Int& a, const SplitFactor<N>& factor) {
    constexpr Int kP = P::kModulus;
    Montgomery64 sum;
    unsigned __int128 top = 0;
    ZKS_UNROLL
    for (int k = 0; k < kLimbs; ++k) top += sum.add_row(factor.for_limb[k], a.limb(k));
    top += sum.add_row(kP, sum.limbs_[0] * kNegatedInverse<P>);
    sum.limbs_[kLimbs] = static_cast<uint64_t>(top);
    sum.drop_limb();
    sum.limbs_[kLimbs] =
        static_cast<uint64_t>(top >> 64) + sum.add_row(kP, static_cast<uint32_t>(sum.limbs_[0] * kNegatedInverse<P>));
    Int result;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) result.set_limb(i, sum.limbs_[i] >> 32 | sum.limbs_[i + 1] << 32);
    return result;
  }

 private:
  // Returns the carry into the top limb.
  ZKS_INLINE uint64_t add_row(const Int& a, uint64_t factor) {
    uint64_t carry = 0;
    ZKS_UNROLL
    for (int j = 0; j < kLimbs; ++j) {
      // Sums of single limbs compile to far fewer moves than sums of 128-bit values.
      const auto product = static_cast<unsigned __int128>(a.limb(j)) * factor;
      auto low = static_cast<uint64_t>(product);
      auto high = static_cast<uint64_t>(product >> 64);
      high += __builtin_add_overflow(low, limbs_[j], &low) ? 1 : 0;
      high += __builtin_add_overflow(low, carry, &limbs_[j]) ? 1 : 0;
      carry = high;
    }
    return carry;
  }

  ZKS_INLINE void clear_limb() {
    constexpr Int kP = P::kModulus;
    limbs_[kLimbs] += add_row(kP, limbs_[0] * kNegatedInverse<P>);
    drop_limb();
  }

  ZKS_INLINE uint64_t drop_limb() {
    const uint64_t lowest = limbs_[0];
    ZKS_UNROLL
    for (int j = 0; j < kLimbs; ++j) limbs_[j] = limbs_[j + 1];
    limbs_[kLimbs] = 0;
    return lowest;
  }

  uint64_t limbs_[kLimbs + 1] = {};
};

template <class P>
using Montgomery = std::conditional_t<kOnDevice, Montgomery32<P>, Montgomery64<P>>;

}  // namespace zks
