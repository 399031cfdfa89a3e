// The permutation of Grassi, Khovratovich and Schofnegger, "Poseidon2: A Faster Version of the Poseidon Hash Function",
// with Plonky3's matrices and any round constants.
#pragma once

#include <utility>

#include "permutation.hpp"
#include "poseidon2_arithmetic.hpp"
#include "poseidon2_instances.hpp"

namespace zks {

// Of each half of the external rounds, and of the internal ones.
inline constexpr uint32_t kMaxPoseidon2HalfRounds = 8;
inline constexpr uint32_t kMaxPoseidon2InternalRounds = 64;

template <ElementField F, class Diagonal>
struct Poseidon2 {
  using Element = F;
  static constexpr int kWidth = Diagonal::kWidth;
  using State = F[kWidth];

  uint32_t half_rounds;
  uint32_t internal_rounds;
  // The initial rounds, and straight after them the terminal ones.
  State external_constants[2 * kMaxPoseidon2HalfRounds];
  F internal_constants[kMaxPoseidon2InternalRounds];

  // Each kind of round is compiled once, so that a kernel fits the instruction cache.
  ZKS_KERNEL_INLINE void permute(State& state) const {
    mix_externally(state);
    for (uint32_t round = 0; round < 2 * half_rounds; ++round) {
      if (round == half_rounds) run_internal_rounds(state);
      ZKS_UNROLL
      for (int i = 0; i < kWidth; ++i) state[i] = poseidon2::sbox<kDegree>(state[i], external_constants[round][i]);
      mix_externally(state);
    }
  }

 private:
  static constexpr int kDegree = Poseidon2Instances<F>::kSboxDegree;

  // Multiplies by the circulant matrix with the first row 2, 3, 1, 1.
  ZKS_INLINE static void mix_four(F& a, F& b, F& c, F& d) {
    const F ab = a + b;
    const F cd = c + d;
    const F all = ab + cd;
    const F with_b = all + b;
    const F with_d = all + d;
    d = with_d + (a + a);
    b = with_b + (c + c);
    a = with_b + ab;
    c = with_d + cd;
  }

  // Mixes each four elements, and then adds to each element the sum of those in its place among their four.
  ZKS_INLINE static void mix_externally(State& state) {
    ZKS_UNROLL
    for (int i = 0; i < kWidth; i += 4) mix_four(state[i], state[i + 1], state[i + 2], state[i + 3]);
    ZKS_UNROLL
    for (int place = 0; place < 4; ++place) {
      F sum = state[place];
      ZKS_UNROLL
      for (int i = place + 4; i < kWidth; i += 4) sum = sum + state[i];
      ZKS_UNROLL
      for (int i = place; i < kWidth; i += 4) state[i] = state[i] + sum;
    }
  }

  ZKS_INLINE void run_internal_rounds(State& state) const {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (uint32_t round = 0; round < internal_rounds; ++round) {
      state[0] = poseidon2::sbox<kDegree>(state[0], internal_constants[round]);
      // The S-box's result comes last, so that the other additions overlap it.
      F sum = state[kWidth - 1];
      ZKS_UNROLL
      for (int i = kWidth - 2; i >= 0; --i) sum = sum + state[i];
      add_diagonal(state, sum, std::make_integer_sequence<int, kWidth>());
    }
  }

  template <int... kIndexes>
  ZKS_INLINE static void add_diagonal(State& state, F sum, std::integer_sequence<int, kIndexes...> /*all*/) {
    ((state[kIndexes] = plus_multiple<kIndexes>(sum, state[kIndexes])), ...);
  }

  template <int kIndex>
  ZKS_INLINE static F plus_multiple(F sum, F x) {
    constexpr Dyadic kEntry = Diagonal::entry(kIndex);
    constexpr int kMagnitude = kEntry.numerator < 0 ? -kEntry.numerator : kEntry.numerator;
    F multiple = x;
    if constexpr (kEntry.log_denominator != 0) multiple = poseidon2::halved<kEntry.log_denominator>(x);
    if constexpr (kMagnitude >= 2) multiple = x + x;
    if constexpr (kMagnitude == 3) multiple = multiple + x;
    if constexpr (kMagnitude == 4) multiple = multiple + multiple;
    return kEntry.numerator < 0 ? sum - multiple : sum + multiple;
  }
};

template <ElementField F>
using NarrowPoseidon2 = Poseidon2<F, typename Poseidon2Instances<F>::Narrow>;
template <ElementField F>
using WidePoseidon2 = Poseidon2<F, typename Poseidon2Instances<F>::Wide>;

}  // namespace zks
