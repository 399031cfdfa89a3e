// The S-boxes and internal matrices of Plonky3's instances of Poseidon2.
#pragma once

#include "../field/field31.hpp"

namespace zks {

struct BabyBearParams;
struct KoalaBearParams;
struct Goldilocks;

// The fraction numerator / 2^log_denominator.
struct Dyadic {
  int numerator;
  uint32_t log_denominator = 0;
};

// An internal round maps x[i] to the sum of all elements plus kDiagonal[i] * x[i]. Every diagonal starts with some of
// these, and goes on with powers of one half.
template <int kSmallEntries, int... kSignedLogs>
struct Poseidon2Diagonal {
  static constexpr int kWidth = kSmallEntries + sizeof...(kSignedLogs);

  // A signed log of 3 stands for 1/8, and one of -3 for -1/8.
  static constexpr Dyadic entry(int index) {
    constexpr Dyadic kSmall[] = {{-2}, {1}, {2}, {1, 1}, {3}, {4}, {-1, 1}, {-3}, {-4}};
    constexpr int kLogs[] = {kSignedLogs..., 0};
    // The shortest diagonal lacks the entry 4.
    if (index < kSmallEntries) return kSmall[kSmallEntries == 8 && index >= 5 ? index + 1 : index];
    const int log = kLogs[index - kSmallEntries];
    return {log < 0 ? -1 : 1, static_cast<uint32_t>(log < 0 ? -log : log)};
  }
};

// Each field has a narrow and a wide instance.
template <class F>
struct Poseidon2Instances;

template <>
struct Poseidon2Instances<Field31<BabyBearParams>> {
  static constexpr int kSboxDegree = 7;
  using Narrow = Poseidon2Diagonal<9, 8, 2, 3, 27, -8, -4, -27>;
  using Wide = Poseidon2Diagonal<9, 8, 2, 3, 4, 7, 9, 27, -8, -2, -3, -4, -5, -6, -7, -27>;
};

template <>
struct Poseidon2Instances<Field31<KoalaBearParams>> {
  static constexpr int kSboxDegree = 3;
  using Narrow = Poseidon2Diagonal<9, 8, 3, 24, -8, -3, -4, -24>;
  using Wide = Poseidon2Diagonal<9, 8, 2, 3, 4, 5, 6, 24, -8, -3, -4, -5, -6, -7, -9, -24>;
};

template <>
struct Poseidon2Instances<Goldilocks> {
  static constexpr int kSboxDegree = 7;
  using Narrow = Poseidon2Diagonal<8>;
  using Wide = Poseidon2Diagonal<9, 2, -2, 3>;
};

}  // namespace zks
