// The quadratic extension F[u] / (u^2 + k), which holds the coordinates of G2.
#pragma once

#include "math/prime_field.hpp"

namespace zks {

template <class F, int k>
struct QuadraticField {
  // Inlined, one point addition would outgrow the instruction cache.
  using Inline = QuadraticField;
  using Called = QuadraticField;

  F c0, c1;

  ZKS_INLINE static QuadraticField zero() { return {}; }
  ZKS_INLINE static QuadraticField one() { return {F::one(), F::zero()}; }

  ZKS_INLINE bool is_canonical() const { return c0.is_canonical() && c1.is_canonical(); }
  ZKS_INLINE QuadraticField canonical() const { return {c0.canonical(), c1.canonical()}; }
  ZKS_INLINE bool is_zero() const { return c0.is_zero() && c1.is_zero(); }
  ZKS_INLINE bool operator==(const QuadraticField& other) const { return c0 == other.c0 && c1 == other.c1; }

  ZKS_KERNEL_INLINE QuadraticField operator+(const QuadraticField& other) const {
    return {c0 + other.c0, c1 + other.c1};
  }
  ZKS_KERNEL_INLINE QuadraticField operator-(const QuadraticField& other) const {
    return {c0 - other.c0, c1 - other.c1};
  }
  ZKS_KERNEL_INLINE QuadraticField operator-() const { return {-c0, -c1}; }

  ZKS_KERNEL_INLINE QuadraticField operator*(const QuadraticField& other) const {
    return {called_product_sum(c0, other.c0, -times<k>(c1), other.c1), called_product_sum(c0, other.c1, c1, other.c0)};
  }

  ZKS_KERNEL_INLINE QuadraticField square() const {
    const F cross = c0 * c1;
    F real = (c0 + c1) * (c0 - times<k>(c1));
    if constexpr (k > 1) real = real + times<k - 1>(cross);
    return {real, cross + cross};
  }

  ZKS_INLINE static QuadraticField product_sum(const QuadraticField& a, const QuadraticField& b,
                                               const QuadraticField& c, const QuadraticField& d) {
    return a * b + c * d;
  }

  ZKS_INLINE QuadraticField inverse() const {
    const F inverse_norm = (c0.square() + times<k>(c1.square())).inverse();
    return {c0 * inverse_norm, -(c1 * inverse_norm)};
  }

 private:
  template <int kFactor>
  ZKS_INLINE static F times(const F& x) {
    if constexpr (kFactor == 1) {
      return x;
    } else {
      const F half = times<kFactor / 2>(x);
      return kFactor % 2 == 0 ? half + half : half + half + x;
    }
  }

  using Argument = std::conditional_t<kOnDevice, F, const F&>;
  ZKS_OUTLINE static F called_product_sum(Argument a, Argument b, Argument c, Argument d) {
    return {F::Inline::product_sum({a.value}, {b.value}, {c.value}, {d.value}).value};
  }
};

}  // namespace zks
