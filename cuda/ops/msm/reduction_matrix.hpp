// Montgomery reduction as a product by a constant matrix of bytes.
//
// For T = high * R + low, T / R is high + low / R, and the second term is linear in the bytes of `low`. Row i of the
// matrix is 2^(8i + 32) / R modulo p. The rows' sum, each times its byte, is less than a word longer than p, and one
// word step divides it by the 2^32. That takes N wide multiplications instead of N^2.
#pragma once

#include "driver/hopper.hpp"
#include "math/field/word_step.hpp"

namespace zks {

// As the lanes of a warp hold it. A step is one tensor-core product, which gives 8 columns of the result: two bytes of
// each of four words.
template <class P>
struct alignas(16) ReductionMatrix {
  static constexpr int N = kWordsOf<P>;
  // Of 16 bytes, in an element.
  static constexpr int kUnits = N / 4;
  static constexpr int kSteps = 2 * kUnits;
  static constexpr int kLoads = (kSteps * kUnits + 3) / 4;
  static_assert(kUnits == 2 || kUnits == 3);

  uint32_t words[kLoads][kWarpLanes][4] = {};

  // Which of a lane's words meets this unit of the input in this step. The first two must be neighbouring registers.
  ZKS_INLINE static constexpr int word_for(int step, int unit) {
    return unit < 2 ? 2 * step + unit : 2 * kSteps + step;
  }

  static constexpr ReductionMatrix make() {
    constexpr Integer<N> kP = P::kModulus;
    auto row = Integer<N>::from_u64(1);
    for (int i = 0; i < 32 * (N - 1); ++i) row = row.bit(0) ? kP.minus(kP.minus(row).halved()) : row.halved();
    ReductionMatrix matrix;
    for (int byte = 0; byte < 4 * N; ++byte) {
      matrix.set_row(byte, row);
      for (int i = 0; i < 8; ++i) row = row.doubled() < kP ? row.doubled() : row.doubled().minus(kP);
    }
    return matrix;
  }

  // From the sums of bytes 0 and 1 of each word, joined, and those of bytes 2 and 3. Below T / R + p (1 + 2^-18).
  ZKS_INLINE static Integer<N> finish(const Integer<N>& even, const Integer<N>& odd, const Integer<N>& high) {
    uint32_t top = 0;
    const Integer<N> low = join_digits(even, odd, top);
    return word_step<P>(low, top, high);
  }

 private:
  constexpr void set_row(int byte, const Integer<N>& row) {
    for (int step = 0; step < kSteps; ++step) {
      for (int column = 0; column < 8; ++column) {
        const uint32_t value = row.word[step / 2 * 4 + column / 2] >> 8 * (step % 2 * 2 + column % 2) & 0xff;
        const int word = word_for(step, byte / 16);
        words[word / 4][4 * column + byte / 4 % 4][word % 4] |= value << 8 * (byte % 4);
      }
    }
  }
};

}  // namespace zks
