// How much of a scalar there is: in memory, and by the caller's word.
#pragma once

#include "math/bits.hpp"
#include "math/integer.hpp"

namespace zks {

struct ScalarWidth {
  // Fewer than 32 make a little-endian integer, which has no form.
  uint32_t bytes = sizeof(U256);
  bool is_signed = false;
  // Every scalar's magnitude must be below 2^bound.
  uint32_t bound = 8 * sizeof(U256);

  ZKS_INLINE bool is_full() const { return bytes == sizeof(U256); }
  ZKS_INLINE bool may_exceed_bound() const { return bound < 8 * bytes; }

  // What its signed digits must span. They need a bit for the last carry, which a sign has already.
  uint32_t digit_bits() const { return may_exceed_bound() ? bound + 1 : 8 * bytes + (is_signed ? 0 : 1); }
};

}  // namespace zks
