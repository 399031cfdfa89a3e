// Points of y^2 = x^3 + b. No formula here needs b. They are those of the Explicit-Formulas Database for XYZZ
// coordinates: madd-2008-s, add-2008-s and dbl-2008-s-1.
#pragma once

#include "../field/prime_field.hpp"

namespace zks {

// Infinity is (0, 0), which is on no such curve.
template <class F>
struct Affine {
  F x, y;

  ZKS_INLINE bool is_infinity() const {
    using Bits = Integer<sizeof(Affine) / 4>;
    return reinterpret<Bits>(*this) == Bits{};
  }

  ZKS_KERNEL_INLINE Affine negated_if(bool negate) const { return {x, negate ? -y : y}; }
};

// The point (x / zz, y / zzz), with zz^3 = zzz^2. Infinity has zz = 0, so zeroed memory holds it.
template <class F>
struct Xyzz {
  F x, y, zz, zzz;

  ZKS_INLINE static Xyzz infinity() { return {}; }

  ZKS_INLINE static Xyzz from(const Affine<F>& point) {
    return point.is_infinity() ? infinity() : Xyzz{point.x, point.y, F::one(), F::one()};
  }

  ZKS_INLINE bool is_infinity() const { return zz.is_zero(); }

  // Eight products and two squares; four products fewer if this point is known to be infinity or to have zz = 1.
  ZKS_KERNEL_INLINE void add(const Affine<F>& other, bool is_affine = false) {
    if (other.is_infinity()) return;
    if (is_infinity()) {
      *this = {other.x, other.y, F::one(), F::one()};
      return;
    }
    Affine<F> scaled = other;
    if (!is_affine) scaled = {other.x * zz, other.y * zzz};
    add_differences(scaled.x - x, scaled.y - y, is_affine);
  }

  // Twelve products and two squares.
  ZKS_KERNEL_INLINE void add(const Xyzz& other) {
    if (other.is_infinity()) return;
    if (is_infinity()) {
      *this = other;
      return;
    }
    // Rescaled to the common denominators, this is still the same point.
    const F other_x = other.x * zz;
    const F other_y = other.y * zzz;
    *this = {x * other.zz, y * other.zzz, zz * other.zz, zzz * other.zzz};
    add_differences(other_x - x, other_y - y);
  }

  ZKS_INLINE Xyzz doubled() const {
    using Called = Xyzz<typename F::Called>;
    return reinterpret<Xyzz>(Called::called_double(reinterpret<Called>(*this)));
  }

  // Given 1 / zzz; zero gives infinity.
  ZKS_INLINE Affine<F> to_affine(const F& inverse_zzz) const {
    return {(x * (zz * inverse_zzz).square()).canonical(), (y * inverse_zzz).canonical()};
  }

  // Out of line: adding a point to itself is rare, and would double the size of every addition.
  ZKS_OUTLINE static Xyzz called_double(Xyzz p) {
    const F u = p.y + p.y;
    const F v = u.square();
    const F w = u * v;
    const F s = p.x * v;
    const F xx = p.x.square();
    const F m = xx + xx + xx;
    const F x = m.square() - s - s;
    return {x, m * (s - x) - w * p.y, v * p.zz, w * p.zzz};
  }

 private:
  // Adds the point (x + dx, y + dy) over this point's denominators.
  ZKS_KERNEL_INLINE void add_differences(const F& dx, const F& dy, bool is_affine = false) {
    if (dx.is_zero()) [[unlikely]] {
      *this = dy.is_zero() ? doubled() : infinity();
      return;
    }
    const F dx2 = dx.square();
    const F q = x * dx2;
    const F dx3 = dx * dx2;
    if (is_affine) {
      zz = dx2;
      zzz = dx3;
    } else {
      zz = zz * dx2;
      zzz = zzz * dx3;
    }
    x = dy.square() - dx3 - q - q;
    y = F::product_sum(dy, q - x, -y, dx3);
  }
};

// Double and add, for work outside the hot loops.
template <class F, int N>
ZKS_HD Xyzz<F> multiply(const Affine<F>& point, const Integer<N>& scalar) {
  auto sum = Xyzz<F>::infinity();
  for (int i = scalar.bit_length() - 1; i >= 0; --i) {
    sum = sum.doubled();
    if (scalar.bit(i)) sum.add(point);
  }
  return sum;
}

// Calls `emit(i, affine)` for each of the points, with one inversion in all. `prefix` is scratch of `count` values.
template <class F, class Emit>
ZKS_HD void to_affine(const Xyzz<F>* points, F* prefix, size_t count, Emit emit) {
  F product = F::one();
  for (size_t i = 0; i < count; ++i) {
    prefix[i] = product;
    if (!points[i].is_infinity()) product = product * points[i].zzz;
  }
  F inverse = product.inverse();
  for (size_t i = count; i-- > 0;) {
    Affine<F> affine{};
    if (!points[i].is_infinity()) {
      affine = points[i].to_affine(inverse * prefix[i]);
      inverse = inverse * points[i].zzz;
    }
    emit(i, affine);
  }
}

}  // namespace zks
