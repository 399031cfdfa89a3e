// The arithmetic of 256-bit transforms on tensor cores.
//
// Four lanes hold an element. Lane t has a slice: a signed integer of three words with the weight 2^(64t). A product by
// a twiddle is linear in the 48 bytes of the slices, so it is a product by a matrix whose rows are reduced already, and
// each lane gets the 8 columns that make its next slice. Nothing carries between lanes, and nothing is reduced, until
// one word step settles the element at the end of a pass.
//
//   a column         48 products of bytes       below 2^22
//   a product        8 columns, a byte apart    below 2^78
//   a Cooley-Tukey pass adds or subtracts 6     within 2^81 of its input
//   a Gentleman-Sande pass adds up to 32        below 2^83
//
// So a slice's top byte is only its sign.
#pragma once

#include "driver/hopper.hpp"
#include "math/field/prime_field.hpp"
#include "math/field/word_step.hpp"

namespace zks {

inline constexpr uint32_t kSlicesPerElement = 4;

struct Slice {
  uint32_t low;
  uint32_t high;
  uint32_t top;

  // From the sums of its columns, joined in pairs.
  ZKS_INLINE static Slice of_digits(const uint32_t (&digits)[4]) {
    uint32_t top = 0;
    const Integer<2> words = join_digits(Integer<2>{{digits[0], digits[2]}}, Integer<2>{{digits[1], digits[3]}}, top);
    return {words.word[0], words.word[1], top};
  }

  ZKS_INLINE Slice operator+(const Slice& other) const {
    Carry carry;
    return {carry.add(Link::kFirst, low, other.low), carry.add(Link::kNext, high, other.high),
            carry.add(Link::kLast, top, other.top)};
  }

  ZKS_INLINE Slice operator-(const Slice& other) const {
    Carry carry;
    return {carry.sub(Link::kFirst, low, other.low), carry.sub(Link::kNext, high, other.high),
            carry.sub(Link::kLast, top, other.top)};
  }
};

// A multiple of p whose slices are all larger than what a Cooley-Tukey pass subtracts. With it, no output is negative.
template <class P>
struct SliceBias {
  static constexpr uint32_t kLogTop = 18;

  static constexpr U256 low_words() {
    U256 low{};
    for (uint32_t t = 1; t <= kSlicesPerElement; ++t) {
      const U256 of_top = power_of_two<P>(64 * t + kLogTop);
      low = low < of_top ? P::kModulus.minus(of_top.minus(low)) : low.minus(of_top);
    }
    return low;
  }

  static constexpr U256 kLowWords = low_words();

  ZKS_INLINE static Slice slice(const U256& low_words, uint32_t t) {
    return {low_words.word[2 * t], low_words.word[2 * t + 1], 1 << kLogTop};
  }
};

// The element over 2^32, below p + 2^244. No slice may be negative.
template <class P>
ZKS_INLINE U256 settle(const Slice (&slices)[kSlicesPerElement]) {
  U256 low;
  U256 tops{};
  ZKS_UNROLL
  for (uint32_t t = 0; t < kSlicesPerElement; ++t) {
    low.word[2 * t] = slices[t].low;
    low.word[2 * t + 1] = slices[t].high;
    tops.word[2 * t + 1] = slices[t].top;
  }
  return word_step<P>(low, 0, tops);
}

// One twiddle as the lanes of a warp hold it. Step j of a product gives bytes 2j and 2j + 1 of every slice.
struct alignas(16) SliceMatrix {
  static constexpr uint32_t kSteps = 4;
  static constexpr uint32_t kLoads = 3;

  uint32_t words[kLoads][kWarpLanes][4];

  // Which of a lane's words meets this word of the slices in this step.
  ZKS_INLINE static constexpr uint32_t word_for(uint32_t step, uint32_t word) {
    return word < 2 ? 2 * step + word : 2 * kSteps + step;
  }
};

}  // namespace zks
