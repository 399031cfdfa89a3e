// How the scalars of a small MSM are cut into digits, and where the multiple of a base for each digit lies.
#pragma once

#include "math/bits.hpp"

namespace zks {

// A base has `rows` rows of multiples. Row r holds 1, 2, .. 2^(bits - 1) times 2^(r * sets * bits) times the base.
// Window w of a scalar is looked up in row w / sets, and added to the sum of set w % sets. With 2 rows and 3 sets:
//
//   window    5 4 3 | 2 1 0
//   row         1   |   0
//   set       2 1 0 | 2 1 0       the result is sum 0 + 2^bits * (sum 1 + 2^bits * sum 2)
//
// More rows leave fewer doublings to each MSM, and wider windows fewer additions. Both cost memory.
struct DigitWindows {
  uint32_t bits;
  uint32_t rows;
  uint32_t sets;

  ZKS_INLINE uint32_t digits() const { return 1U << (bits - 1); }
  ZKS_INLINE uint64_t multiples_per_base() const { return uint64_t{rows} * digits(); }

  // Of the multiple for digit 1.
  ZKS_INLINE uint64_t first_multiple(uint64_t base, uint32_t row) const { return (base * rows + row) << (bits - 1); }
};

// Which of several vectors, of scalars or of bases, an MSM uses. They are taken in a cycle, each by a few MSMs in a
// row.
struct VectorChoice {
  uint64_t vectors;
  uint64_t msms_per_vector = 1;

  ZKS_INLINE uint64_t of(uint64_t msm) const { return msm / msms_per_vector % vectors; }
};

}  // namespace zks
