// The device's long multiplication. A 32-bit product fills an aligned pair of registers, so products at even and at odd
// word positions go to separate sums, and each row is two unbroken carry chains of wide multiply-adds.
#pragma once

#include "../integer.hpp"

namespace zks {

// Whether the sum so far always ends within the top word of its latest row.
enum class Top : uint8_t { kFits, kSpills };

// A sum of rows of N words, which come in order of their position.
template <int N, Top kTop = Top::kFits>
struct RowSum {
  // Adds factor * a[first..] at word position i.
  ZKS_INLINE void add_row(int i, const Integer<N>& a, uint32_t factor, int first = 0) {
    ZKS_UNROLL
    for (int parity = 1; parity >= 0; --parity) {
      uint32_t* sum = words[(i + parity) % 2];
      Link link = Link::kFirst;
      ZKS_UNROLL
      for (int j = parity; j < N; j += 2) {
        if (j < first) continue;
        carry.multiply_add(link, sum[i + j], sum[i + j + 1], a.word[j], factor);
        link = Link::kNext;
      }
      if (link == Link::kNext) end_chain(i, parity);
    }
  }

  // The even chain ends just below the top word of the odd one. Where that can be full, each counts its own carries.
  ZKS_INLINE void end_chain(int i, int parity) {
    if (kTop == Top::kFits && parity == 1) return;
    uint32_t& above = kTop == Top::kFits ? words[(i + 1) % 2][i + N] : words[(i + parity) % 2][i + parity + N];
    above = carry.add(Link::kLast, above, 0);
  }

  // The same for the row at position 0 of an empty sum.
  ZKS_INLINE void set_first_row(const Integer<N>& a, uint32_t factor) {
    ZKS_UNROLL
    for (int j = 0; j < N; ++j) wide_multiply(words[j % 2][j], words[j % 2][j + 1], a.word[j], factor);
  }

  template <int kCount>
  ZKS_INLINE Integer<kCount> words_from(int first) {
    Integer<kCount> result;
    ZKS_UNROLL
    for (int i = first; i < first + kCount; ++i) {
      // No row puts anything in the lowest word of the odd sum.
      result.word[i - first] =
          i == 0 ? words[0][0] : carry.add(link_at(i - (first > 0 ? first : 1)), words[0][i], words[1][i]);
    }
    return result;
  }

  uint32_t words[2][2 * N + 1] = {};
  Carry carry;
};

template <int N>
ZKS_INLINE Integer<2 * N> long_product(const Integer<N>& a, const Integer<N>& b) {
  RowSum<N> sum;
  sum.set_first_row(a, b.word[0]);
  ZKS_UNROLL
  for (int i = 1; i < N; ++i) sum.add_row(i, a, b.word[i]);
  return sum.template words_from<2 * N>(0);
}

// a * b + c * d. Needs a + c < 2^(32N).
template <int N>
ZKS_INLINE Integer<2 * N> long_product_sum(const Integer<N>& a, const Integer<N>& b, const Integer<N>& c,
                                           const Integer<N>& d) {
  RowSum<N> sum;
  sum.set_first_row(a, b.word[0]);
  ZKS_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i > 0) sum.add_row(i, a, b.word[i]);
    sum.add_row(i, c, d.word[i]);
  }
  return sum.template words_from<2 * N>(0);
}

// Row i of a square multiplies word i by itself and by twice the words above it. Needs 2a < 2^(32N).
template <int N>
ZKS_INLINE void add_square_row(RowSum<N>& sum, int i, const Integer<N>& a) {
  Integer<N> row;
  ZKS_UNROLL
  for (int j = 0; j < N; ++j) row.word[j] = j <= i ? a.word[j] : a.word[j] << 1 | (j > i + 1 ? a.word[j - 1] >> 31 : 0);
  sum.add_row(i, row, a.word[i], i);
}

template <int N>
ZKS_INLINE Integer<2 * N> long_square(const Integer<N>& a) {
  RowSum<N> sum;
  ZKS_UNROLL
  for (int i = 0; i < N; ++i) add_square_row(sum, i, a);
  return sum.template words_from<2 * N>(0);
}

}  // namespace zks
