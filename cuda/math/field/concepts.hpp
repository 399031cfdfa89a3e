// What a type must do to serve as a field. Every function works on the host and on the device.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace zks {

// A stored value need not be canonical, but sums and differences need operands that are, or that arithmetic has made.
// The inverse of zero is zero.
template <class F>
concept Field = std::is_trivially_copyable_v<F> && requires(const F a, const F b) {
  { F::zero() } -> std::same_as<F>;
  { F::one() } -> std::same_as<F>;
  { a + b } -> std::same_as<F>;
  { a - b } -> std::same_as<F>;
  { -a } -> std::same_as<F>;
  { a * b } -> std::same_as<F>;
  { a.square() } -> std::same_as<F>;
  { a.inverse() } -> std::same_as<F>;
  { a.canonical() } -> std::same_as<F>;
  { a.is_canonical() } -> std::same_as<bool>;
  { a.is_zero() } -> std::same_as<bool>;
  { a == b } -> std::same_as<bool>;
};

// A field that vectors can hold. F::Int is the plain form, of the same size.
template <class F>
concept ElementField = Field<F> && requires(const F a, const typename F::Int plain) {
  { F::Params::kName } -> std::convertible_to<const char*>;
  { F::Params::kTwoAdicity } -> std::convertible_to<uint32_t>;
  { F::from_u64(uint64_t{}) } -> std::same_as<F>;
  { F::from_plain(plain) } -> std::same_as<F>;
  { a.to_plain() } -> std::same_as<typename F::Int>;
};

// A field with what butterflies need. A loose value is cheaper to make than a canonical one, and may only be tightened
// or multiplied by a twiddle. F::Inline is the same field with its products inline.
template <class F>
concept TwoAdicField = ElementField<F> && requires(const F a, const F b) {
  typename F::Inline;
  { a.loose_sum(b) } -> std::same_as<F>;
  { a.loose_difference(b) } -> std::same_as<F>;
  { a.tightened() } -> std::same_as<F>;
  { a.times(b.as_twiddle()) } -> std::same_as<F>;
  { a.divided_by_pow2(uint32_t{}) } -> std::same_as<F>;
};

// F::kDegree coefficients over F::Base, the constant one first.
template <class F>
concept ExtensionField =
    ElementField<F> && ElementField<typename F::Base> && requires(const F a, const typename F::Base b) {
      { F::kDegree } -> std::convertible_to<int>;
      { F::from_base(b) } -> std::same_as<F>;
      { a * b } -> std::same_as<F>;
    };

template <class F>
struct PrimeSubfieldOf {
  using Type = F;
};

template <ExtensionField F>
struct PrimeSubfieldOf<F> {
  using Type = typename F::Base;
};

// The base of an extension, and any other field itself.
template <ElementField F>
using PrimeSubfield = typename PrimeSubfieldOf<F>::Type;

}  // namespace zks
