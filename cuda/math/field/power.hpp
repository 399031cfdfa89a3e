// Exponentiation in any field.
#pragma once

#include <vector>

#include "../integer.hpp"
#include "concepts.hpp"

namespace zks {

template <class F>
ZKS_HD F power(F base, uint64_t exponent) {
  F result = F::one();
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = result * base;
    base = base.square();
  }
  return result;
}

template <class F, int N>
ZKS_HD F power(const F& base, const Integer<N>& exponent) {
  F result = F::one();
  for (int i = exponent.bit_length() - 1; i >= 0; --i) {
    result = result.square();
    if (exponent.bit(i)) result = result * base;
  }
  return result;
}

// base, base^2, base^4 and so on.
template <class F>
std::vector<F> repeated_squares(F base, uint32_t count) {
  std::vector<F> squares;
  for (uint32_t i = 0; i < count; ++i, base = base.square()) squares.push_back(base);
  return squares;
}

// The inverse in a prime field by Fermat's theorem, which maps zero to zero.
template <class F>
ZKS_HD F fermat_inverse(const F& value) {
  constexpr auto kExponent = F::modulus().minus(decltype(F::modulus())::from_u64(2));
  return power(value, kExponent);
}

// Of the multiplicative group.
template <ElementField F>
F multiplicative_generator() {
  if constexpr (ExtensionField<F>) {
    F generator;
    for (int i = 0; i < F::kDegree; ++i) generator.coefficients[i] = F::Base::from_u64(F::Params::kGenerator[i]);
    return generator;
  } else {
    return F::from_u64(F::Params::kGenerator);
  }
}

// The root of order 2^log_order that the generator of F's prime subfield gives.
template <ElementField F>
F root_of_unity(uint32_t log_order) {
  if constexpr (ExtensionField<F>) {
    return F::from_base(root_of_unity<typename F::Base>(log_order));
  } else {
    auto exponent = F::modulus();
    for (uint32_t i = 0; i < log_order; ++i) exponent = exponent.halved();
    return power(multiplicative_generator<F>(), exponent);
  }
}

}  // namespace zks
