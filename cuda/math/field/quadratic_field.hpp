// The quadratic extension F[u] / (u^2 + k), which holds the coordinates of G2.
#pragma once

#include "prime_field.hpp"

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

  ZKS_INLINE QuadraticField operator*(const QuadraticField& other) const {
    // Unreduced products of a larger field do not fit in a GPU's registers beside a point.
    if constexpr (kOnDevice && sizeof(F) > 32) {
      return {called_product_sum(c0, other.c0, -times<k>(c1), other.c1),
              called_product_sum(c0, other.c1, c1, other.c0)};
    }
    return called_product(*this, other);
  }

  ZKS_INLINE QuadraticField square() const { return called_square(*this); }

  ZKS_INLINE static QuadraticField product_sum(const QuadraticField& a, const QuadraticField& b,
                                               const QuadraticField& c, const QuadraticField& d) {
    return a * b + c * d;
  }

  ZKS_INLINE QuadraticField inverse() const {
    const F inverse_norm = (c0.square() + times<k>(c1.square())).inverse();
    return {c0 * inverse_norm, -(c1 * inverse_norm)};
  }

  // Three products and two calls of reduce(wide), in the order that keeps the fewest words alive.
  template <class Reduce>
  ZKS_INLINE static QuadraticField karatsuba(const QuadraticField& a, const QuadraticField& b, Reduce reduce) {
    static_assert(kHeadroomOf<typename F::Params> > 4 * k);
    using Wide = typename F::Wide;
    const Wide real = F::wide_product(a.c0.value, b.c0.value);
    const typename F::Int a_sum = wrapping_add(a.c0.value, a.c1.value);
    const typename F::Int b_sum = wrapping_add(b.c0.value, b.c1.value);
    const Wide imaginary = F::wide_product(a.c1.value, b.c1.value);
    const Wide both = wrapping_add(real, imaginary);
    const Wide scaled = times<k>(imaginary, [](const Wide& x, const Wide& y) { return wrapping_add(x, y); });
    uint32_t borrow = 0;
    const F c0 = F::from_reduced_difference(reduce(wrapping_sub(real, scaled, borrow)));
    return {c0, F::from_reduced_sum(reduce(wrapping_sub(F::wide_product(a_sum, b_sum), both, borrow)))};
  }

  // By two calls of product(x, y).
  template <class Product>
  ZKS_INLINE QuadraticField square_with(Product product) const {
    const F cross = product(c0, c1);
    F real = product(c0 + c1, c0 - times<k>(c1));
    if constexpr (k > 1) real = real + times<k - 1>(cross);
    return {real, cross + cross};
  }

 private:
  struct Plus {
    ZKS_INLINE auto operator()(const auto& a, const auto& b) const { return a + b; }
  };

  template <int kFactor, class T, class Add = Plus>
  ZKS_INLINE static T times(const T& x, Add add = {}) {
    if constexpr (kFactor == 1) {
      return x;
    } else {
      const T half = times<kFactor / 2>(x, add);
      return kFactor % 2 == 0 ? add(half, half) : add(add(half, half), x);
    }
  }

  using Argument = std::conditional_t<kOnDevice, QuadraticField, const QuadraticField&>;

  ZKS_OUTLINE static QuadraticField called_product(Argument a, Argument b) {
    return karatsuba(a, b, [](const typename F::Wide& wide) { return F::reduce_wide(wide); });
  }

  ZKS_OUTLINE static F called_product_sum(F a, F b, F c, F d) {
    return {F::Inline::product_sum({a.value}, {b.value}, {c.value}, {d.value}).value};
  }

  ZKS_OUTLINE static QuadraticField called_square(Argument a) {
    using Inline = typename F::Inline;
    return a.square_with([](const F& x, const F& y) { return F{(Inline{x.value} * Inline{y.value}).value}; });
  }
};

}  // namespace zks
