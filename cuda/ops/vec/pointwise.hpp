// The operations that work element by element. The values are those of zks_vec_op.
#pragma once

#include <cstdint>

namespace zks {

enum class Pointwise : uint8_t { kAdd, kSubtract, kMultiply, kScale, kMulSubScale, kToMontgomery, kFromMontgomery };

constexpr int input_count(Pointwise op) {
  if (op == Pointwise::kMulSubScale) return 3;
  return op <= Pointwise::kMultiply ? 2 : 1;
}

}  // namespace zks
