// Square roots in a prime field and in its quadratic extension. The time depends on the value.
#pragma once

#include "quadratic_field.hpp"

namespace zks {

// Either of the two roots, if there are any.
template <class F>
struct MaybeRoot {
  bool exists;
  F value;
};

// The method of Tonelli and Shanks. Making one costs a few exponentiations, so keep it; a kernel can take it by value.
template <class F>
class SquareRoot {
 public:
  ZKS_HD SquareRoot() {
    const Int order = F::modulus().minus(Int::from_u64(1));
    for (odd_part_ = order; !odd_part_.bit(0); odd_part_ = odd_part_.halved()) ++two_adicity_;
    // Euler's criterion. Half of all elements fail it, so the search is short.
    F nonsquare = F::one();
    while (power(nonsquare, order.halved()) == F::one()) nonsquare = nonsquare + F::one();
    largest_root_ = power(nonsquare, odd_part_);
  }

  // With p - 1 = q * 2^s and q odd, root = a^((q + 1) / 2) has root^2 = a * excess, where excess = a^q has a power of
  // two as its order. Each round keeps that equation and lowers that order, until excess is one.
  ZKS_HD MaybeRoot<F> operator()(const F& a) const {
    if (a.is_zero()) return {true, F::zero()};
    const F shared = power(a, odd_part_.halved());
    F root = a * shared;
    F excess = root * shared;
    // Always of order 2^log_unity.
    F unity = largest_root_;
    int log_unity = two_adicity_;
    for (int log_excess = log_order(excess); log_excess != 0; log_excess = log_order(excess)) {
      // Only a nonsquare gives the full order.
      if (log_excess == log_unity) return {false, F::zero()};
      for (; log_unity > log_excess + 1; --log_unity) unity = unity.square();
      root = root * unity;
      unity = unity.square();
      log_unity = log_excess;
      excess = excess * unity;
    }
    return {true, root};
  }

 private:
  using Int = typename F::Int;

  // Of an element whose order is a power of two.
  ZKS_HD static int log_order(F element) {
    int log = 0;
    for (; !(element == F::one()); element = element.square()) ++log;
    return log;
  }

  Int odd_part_{};
  int two_adicity_ = 0;
  // Of order 2^two_adicity_.
  F largest_root_{};
};

// The complex method, which takes two or three roots in the base field.
template <class F, int k>
class SquareRoot<QuadraticField<F, k>> {
  using Extension = QuadraticField<F, k>;

 public:
  // (r0 + r1 u)^2 = a means r0^2 - k r1^2 = c0 and 2 r0 r1 = c1, and r0^2 + k r1^2 is a root of the norm of a.
  ZKS_HD MaybeRoot<Extension> operator()(const Extension& a) const {
    if (a.c1.is_zero()) return {true, root_of_constant(a.c0)};
    const MaybeRoot<F> norm_root = base_root_(a.c0.square() + k_ * a.c1.square());
    if (!norm_root.exists) return {false, Extension::zero()};
    // The two candidates for r0^2 multiply to -k (c1 / 2)^2, which is no square, so exactly one of them is.
    MaybeRoot<F> r0 = base_root_((a.c0 + norm_root.value) * half_);
    if (!r0.exists) r0 = base_root_((a.c0 - norm_root.value) * half_);
    return {true, {r0.value, a.c1 * half_ * r0.value.inverse()}};
  }

 private:
  // Either c0 or c0 / -k is a square, because -k is none.
  ZKS_HD Extension root_of_constant(const F& c0) const {
    const MaybeRoot<F> r0 = base_root_(c0);
    if (r0.exists) return {r0.value, F::zero()};
    return {F::zero(), base_root_(-c0 * k_.inverse()).value};
  }

  SquareRoot<F> base_root_;
  F k_ = F::from_u64(k);
  F half_ = F::from_u64(2).inverse();
};

}  // namespace zks
