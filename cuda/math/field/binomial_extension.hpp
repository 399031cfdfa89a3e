// The extension Base[x] / (x^d - w) of degree 2 or 4, stored as Plonky3's BinomialExtensionField: d coefficients, the
// constant one first.
#pragma once

#include "../portable.hpp"
#include "concepts.hpp"

namespace zks {

// P names Base, kDegree and kW, and the coefficients of a generator of the multiplicative group.
template <class P>
struct BinomialExtension {
  using Params = P;
  using Base = typename P::Base;
  using Inline = BinomialExtension;
  static constexpr int kDegree = P::kDegree;
  static_assert(kDegree == 2 || kDegree == 4);

  struct Int {
    typename Base::Int coefficients[kDegree];
  };

  Base coefficients[kDegree];

  ZKS_INLINE static BinomialExtension zero() { return {}; }
  ZKS_INLINE static BinomialExtension one() { return {{Base::one()}}; }
  ZKS_INLINE static BinomialExtension from_base(Base value) { return {{value}}; }
  ZKS_INLINE static BinomialExtension from_u64(uint64_t small) { return from_base(Base::from_u64(small)); }

  ZKS_INLINE static BinomialExtension from_plain(const Int& plain) {
    return make([&](int i) { return Base::from_plain(plain.coefficients[i]); });
  }

  ZKS_INLINE Int to_plain() const {
    Int plain;
    ZKS_UNROLL
    for (int i = 0; i < kDegree; ++i) plain.coefficients[i] = coefficients[i].to_plain();
    return plain;
  }

  ZKS_INLINE BinomialExtension canonical() const {
    return make([&](int i) { return coefficients[i].canonical(); });
  }

  ZKS_INLINE bool is_canonical() const {
    return for_all([&](int i) { return coefficients[i].is_canonical(); });
  }

  ZKS_INLINE bool is_zero() const {
    return for_all([&](int i) { return coefficients[i].is_zero(); });
  }

  ZKS_INLINE bool operator==(const BinomialExtension& other) const {
    return for_all([&](int i) { return coefficients[i] == other.coefficients[i]; });
  }

  ZKS_INLINE BinomialExtension operator+(const BinomialExtension& other) const {
    return make([&](int i) { return coefficients[i] + other.coefficients[i]; });
  }

  ZKS_INLINE BinomialExtension operator-(const BinomialExtension& other) const {
    return make([&](int i) { return coefficients[i] - other.coefficients[i]; });
  }

  ZKS_INLINE BinomialExtension operator-() const { return zero() - *this; }

  ZKS_INLINE BinomialExtension operator*(Base factor) const {
    return make([&](int i) { return coefficients[i] * factor; });
  }

  // The terms past x^(d-1) wrap around with a factor w.
  ZKS_KERNEL_INLINE BinomialExtension operator*(const BinomialExtension& other) const {
    const BinomialExtension wrapped = other * Base::from_u64(P::kW);
    return make([&](int k) {
      Base sum = coefficients[0] * other.coefficients[k];
      ZKS_UNROLL
      for (int i = 1; i < kDegree; ++i)
        sum = sum + coefficients[i] * (i <= k ? other : wrapped).coefficients[(k - i + kDegree) % kDegree];
      return sum;
    });
  }

  ZKS_INLINE BinomialExtension square() const { return *this * *this; }

  // a(x) * a(-x) has only even powers of x. At most two such steps leave a value of the base field to invert.
  ZKS_HD BinomialExtension inverse() const {
    BinomialExtension cofactor = canonical().negated_at(1);
    if constexpr (kDegree == 4) cofactor = cofactor * (*this * cofactor).negated_at(2);
    return cofactor * (*this * cofactor).coefficients[0].inverse();
  }

  // A transform has these coefficients as twiddles only on a coset outside the base field, so they take no short cuts.
  ZKS_INLINE BinomialExtension loose_sum(const BinomialExtension& other) const { return *this + other; }
  ZKS_INLINE BinomialExtension loose_difference(const BinomialExtension& other) const { return *this - other; }
  ZKS_INLINE BinomialExtension tightened() const { return *this; }
  ZKS_INLINE BinomialExtension as_twiddle() const { return *this; }
  ZKS_INLINE BinomialExtension times(const BinomialExtension& twiddle) const { return *this * twiddle; }

  ZKS_INLINE BinomialExtension divided_by_pow2(uint32_t bits) const {
    return make([&](int i) { return coefficients[i].divided_by_pow2(bits); });
  }

 private:
  template <class CoefficientAt>
  ZKS_INLINE static BinomialExtension make(CoefficientAt coefficient_at) {
    BinomialExtension result;
    ZKS_UNROLL
    for (int i = 0; i < kDegree; ++i) result.coefficients[i] = coefficient_at(i);
    return result;
  }

  template <class Holds>
  ZKS_INLINE static bool for_all(Holds holds) {
    bool all = true;
    ZKS_UNROLL
    for (int i = 0; i < kDegree; ++i) all = all && holds(i);
    return all;
  }

  // With the sign of x^step flipped.
  ZKS_INLINE BinomialExtension negated_at(int step) const {
    return make([&](int i) { return (i & step) != 0 ? -coefficients[i] : coefficients[i]; });
  }
};

}  // namespace zks
