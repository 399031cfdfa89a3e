// Modular inversion by Bernstein and Yang's division steps. It takes about a twentieth of the multiplications of
// Fermat's method, and has almost no branches, so the lanes of a warp stay together.
//
// It keeps d * x = f and e * x = g modulo p while it runs a binary GCD on f = p and g = x. Thirty steps at a time
// depend only on the low words, and amount to one 2 x 2 matrix, which is then applied to the whole numbers.
#pragma once

#include "montgomery.hpp"

namespace zks {

template <class P>
class GcdInverse {
  using Int = Integer<kWordsOf<P>>;

 public:
  // Below 2p, for x below p. Zero gives zero.
  ZKS_OUTLINE static Int of(Int x) {
    constexpr Signed kP = split(P::kModulus);
    Signed f = kP;
    Signed g = split(x);
    Signed d{};
    Signed e{{1}};
    int32_t twice_delta = 1;
    for (int round = 0; round < kMaxRounds && !is_zero(g); ++round) {
      const Matrix matrix = division_steps(twice_delta, f.limb[0], g.limb[0]);
      apply<false>(matrix, f, g);
      apply<true>(matrix, d, e);
    }
    // Now f is 1 or -1, and d has grown by at most p / 2 a round.
    combine(d, f.limb[kLimbs - 1] < 0 ? -1 : 1, 0);
    while (d.limb[kLimbs - 1] < 0 || d.limb[kLimbs - 1] > kP.limb[kLimbs - 1])
      combine(d, 1, d.limb[kLimbs - 1] < 0 ? 1 : -1);
    return join(d);
  }

 private:
  static constexpr int kBits = 30;
  static constexpr int32_t kMask = (1 << kBits) - 1;
  static constexpr int kLimbs = 32 * kWordsOf<P> / kBits + 1;
  // The proven bound is under three steps a bit.
  static constexpr int kMaxRounds = 3 * kLimbs;

  // The top limb has the sign.
  struct Signed {
    int32_t limb[kLimbs];
  };

  // 2^30 * (f, g) becomes (ff * f + fg * g, gf * f + gg * g).
  struct Matrix {
    int32_t ff, fg, gf, gg;
  };

  ZKS_INLINE static constexpr Signed split(const Int& value) {
    Signed result{};
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      const int word = kBits * i / 32;
      const uint64_t above = word + 1 < kWordsOf<P> ? value.word[word + 1] : 0;
      result.limb[i] = static_cast<int32_t>((above << 32 | value.word[word]) >> (kBits * i % 32)) & kMask;
    }
    return result;
  }

  ZKS_INLINE static Int join(const Signed& value) {
    Int result;
    ZKS_UNROLL
    for (int i = 0; i < kWordsOf<P>; ++i) {
      const int limb = 32 * i / kBits;
      const auto pair = static_cast<uint64_t>(value.limb[limb + 1]) << kBits | static_cast<uint64_t>(value.limb[limb]);
      result.word[i] = static_cast<uint32_t>(pair >> (32 * i % kBits));
    }
    return result;
  }

  ZKS_INLINE static bool is_zero(const Signed& value) {
    int32_t any = 0;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) any |= value.limb[i];
    return any == 0;
  }

  ZKS_INLINE static Matrix division_steps(int32_t& twice_delta, uint32_t f, uint32_t g) {
    // Each row is a number's low word and its two matrix entries.
    uint32_t first[3] = {f, 1, 0};
    uint32_t second[3] = {g, 0, 1};
    for (int step = 0; step < kBits; ++step) {
      const uint32_t odd = 0 - (second[0] & 1);
      const uint32_t swap = twice_delta > 0 ? odd : 0;
      ZKS_UNROLL
      for (int k = 0; k < 3; ++k) {
        const uint32_t old = second[k];
        second[k] += ((first[k] & odd) ^ swap) - swap;
        first[k] = (old & swap) | (first[k] & ~swap);
      }
      twice_delta = 2 + (swap != 0 ? -twice_delta : twice_delta);
      second[0] >>= 1;
      first[1] <<= 1;
      first[2] <<= 1;
    }
    return reinterpret<Matrix>(Bytes<16>{{first[1], first[2], second[1], second[2]}});
  }

  // Modulo p, a multiple of p is added that makes the division by 2^30 exact.
  template <bool kModular>
  ZKS_INLINE static void apply(const Matrix& matrix, Signed& a, Signed& b) {
    constexpr Signed kP = split(P::kModulus);
    int64_t sums[2] = {};
    int32_t multiples[2] = {};
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sums[0] += int64_t{matrix.ff} * a.limb[i] + int64_t{matrix.fg} * b.limb[i];
      sums[1] += int64_t{matrix.gf} * a.limb[i] + int64_t{matrix.gg} * b.limb[i];
      ZKS_UNROLL
      for (int k = 0; k < 2; ++k) {
        if (kModular && i == 0) {
          multiples[k] =
              static_cast<int32_t>(static_cast<uint32_t>(sums[k]) * static_cast<uint32_t>(kNegatedInverse<P>) << 2) >>
              2;
        }
        if (kModular) sums[k] += int64_t{multiples[k]} * kP.limb[i];
        if (i > 0) (k == 0 ? a : b).limb[i - 1] = static_cast<int32_t>(sums[k]) & kMask;
        sums[k] >>= kBits;
      }
    }
    a.limb[kLimbs - 1] = static_cast<int32_t>(sums[0]);
    b.limb[kLimbs - 1] = static_cast<int32_t>(sums[1]);
  }

  // value = sign * value + multiple * p, both factors being -1, 0 or 1.
  ZKS_INLINE static void combine(Signed& value, int32_t sign, int32_t multiple) {
    constexpr Signed kP = split(P::kModulus);
    int32_t sum = 0;
    ZKS_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      sum = (sum >> kBits) + sign * value.limb[i] + multiple * kP.limb[i];
      value.limb[i] = i + 1 < kLimbs ? sum & kMask : sum;
    }
  }
};

}  // namespace zks
