// What follows from a group's parameters (the other files of this folder): its generator, its equation and the checks
// on its points.
#pragma once

#include <array>

#include "../field/quadratic_field.hpp"
#include "point.hpp"
#include "point_fault.hpp"

namespace zks {

// A group of prime order on a curve y^2 = x^3 + b. Its coordinates lie in the prime field Base or in an extension of
// it, and kGenerator lists the base field elements of its generator in hexadecimal.
template <class G>
concept CurveGroup = Field<typename G::Coordinate> && Field<typename G::Base> && ElementField<typename G::Scalar> &&
                     sizeof(typename G::Scalar) == sizeof(U256) && requires {
                       { G::kName } -> std::convertible_to<const char*>;
                       { G::kHasCofactor } -> std::convertible_to<bool>;
                       { G::kGenerator[0] } -> std::convertible_to<const char*>;
                     };

template <class G>
using AffineOf = Affine<typename G::Coordinate>;

template <class G>
using XyzzOf = Xyzz<typename G::Coordinate>;

// The base field elements of a point, in the order they are stored.
template <class G>
using PointParts = std::array<typename G::Base, sizeof(AffineOf<G>) / sizeof(typename G::Base)>;

template <CurveGroup G>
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

template <CurveGroup G>
ZKS_HD PointFault find_fault(const AffineOf<G>& point, const typename G::Coordinate& b) {
  if (point.is_infinity()) return PointFault::kNone;
  if (!point.x.is_canonical() || !point.y.is_canonical()) return PointFault::kNotReduced;
  if (!(curve_constant(point) == b)) return PointFault::kOffCurve;
  if (G::kHasCofactor && !multiply(point, G::Scalar::modulus()).is_infinity()) return PointFault::kOutsideSubgroup;
  return PointFault::kNone;
}

}  // namespace zks
