// What can be wrong with a point.
#pragma once

#include <cstdint>

namespace zks {

enum class PointFault : uint8_t { kNone, kNotReduced, kOffCurve, kOutsideSubgroup };

constexpr const char* describe(PointFault fault) {
  constexpr const char* kDescriptions[] = {"is valid", "has a coordinate that is not below the modulus",
                                           "is not on the curve", "is outside the prime-order subgroup"};
  return kDescriptions[static_cast<int>(fault)];
}

}  // namespace zks
