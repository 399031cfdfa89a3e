// Sums of many products, which some fields can leave unreduced until the end.
#pragma once

#include "binomial_extension.hpp"
#include "field31.hpp"

namespace zks {

// Of elements of F, each times an element of Factor: F itself, or the field that F extends.
template <class F, class Factor = F>
class ProductSum {
 public:
  ZKS_INLINE void add(const F& a, const Factor& b) { sum_ = sum_ + a * b; }
  ZKS_INLINE F total() const { return sum_; }

 private:
  F sum_ = F::zero();
};

// A 64-bit sum whose high word stays below p. A product's is below p / 2, so one subtraction restores that.
template <class P>
class ProductSum<Field31<P>, Field31<P>> {
  using F = Field31<P>;

 public:
  ZKS_INLINE void add(F a, F b) {
    Carry().multiply_add(Link::kFirst, low_, high_, a.value, b.value);
    high_ = F{high_}.tightened().value;
  }

  // The Montgomery reduction: a product with the stored 1 divides by 2^32.
  ZKS_INLINE F total() const { return F{high_} + F{low_} * F{1}; }

 private:
  uint32_t low_ = 0;
  uint32_t high_ = 0;
};

template <class P>
class ProductSum<BinomialExtension<P>, typename P::Base> {
  using F = BinomialExtension<P>;

 public:
  ZKS_INLINE void add(const F& a, typename P::Base b) {
    ZKS_UNROLL
    for (int i = 0; i < F::kDegree; ++i) sums_[i].add(a.coefficients[i], b);
  }

  ZKS_INLINE F total() const {
    F sum;
    ZKS_UNROLL
    for (int i = 0; i < F::kDegree; ++i) sum.coefficients[i] = sums_[i].total();
    return sum;
  }

 private:
  ProductSum<typename P::Base> sums_[F::kDegree];
};

}  // namespace zks
