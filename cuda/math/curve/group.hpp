// What follows from a group's parameters (see curves/): its generator, its equation and the checks on its points.
#pragma once

#include <array>

#include "math/curve/point.hpp"
#include "math/field/quadratic_field.hpp"

namespace zks {

template <class G>
using AffineOf = Affine<typename G::Coordinate>;

template <class G>
using XyzzOf = Xyzz<typename G::Coordinate>;

// The base field elements of a point, in the order they are stored.
template <class G>
using PointParts = std::array<typename G::Base, sizeof(AffineOf<G>) / sizeof(typename G::Base)>;

template <class G>
AffineOf<G> generator() {
  using Base = typename G::Base;
  PointParts<G> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = Base::from_plain(Base::Int::from_hex(G::kGenerator[i])).canonical();
  }
  return reinterpret<AffineOf<G>>(parts);
}

// The b of y^2 = x^3 + b for the curve through this point.
template <class F>
ZKS_INLINE F curve_constant(const Affine<F>& point) {
  return point.y.square() - point.x.square() * point.x;
}

enum class PointFault : uint8_t { kNone, kNotReduced, kOffCurve, kOutsideSubgroup };

template <class G>
ZKS_HD PointFault find_fault(const AffineOf<G>& point, const typename G::Coordinate& b) {
  if (point.is_infinity()) return PointFault::kNone;
  if (!point.x.is_canonical() || !point.y.is_canonical()) return PointFault::kNotReduced;
  if (!(curve_constant(point) == b)) return PointFault::kOffCurve;
  if (G::kHasCofactor && !multiply(point, G::Scalar::modulus()).is_infinity()) return PointFault::kOutsideSubgroup;
  return PointFault::kNone;
}

constexpr const char* describe(PointFault fault) {
  constexpr const char* kDescriptions[] = {"is valid", "has a coordinate that is not below the modulus",
                                           "is not on the curve", "is outside the prime-order subgroup"};
  return kDescriptions[static_cast<int>(fault)];
}

}  // namespace zks
