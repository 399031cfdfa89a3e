// Prime fields of several words, in Montgomery form.
#pragma once

#include <type_traits>

#include "../bits.hpp"
#include "gcd_inverse.hpp"
#include "power.hpp"

namespace zks {

// A lazy value lies in [0, 2p), which spares products their final subtraction. A canonical value is a valid lazy one.
enum class Range : uint8_t { kCanonical, kLazy };

// A lazy sum of two products holds 2p + 2p + p on the way.
inline constexpr uint64_t kLazyHeadroom = 5;

// On the device, an inline product is a little faster and a called one compiles many times sooner.
enum class Code : uint8_t { kCalled, kInline };

// 2^exponent modulo p.
template <class P>
constexpr auto power_of_two(int exponent) {
  auto value = Integer<kWordsOf<P>>::from_u64(1);
  for (int i = 0; i < exponent; ++i) {
    value = value.doubled();
    if (!(value < P::kModulus)) value = value.minus(P::kModulus);
  }
  return value;
}

template <class P, Range kRange = Range::kCanonical, Code kCode = Code::kCalled>
struct PrimeField {
  using Params = P;
  using Int = Integer<kWordsOf<P>>;
  using Wide = Integer<2 * kWordsOf<P>>;
  using Split = SplitFactor<kWordsOf<P>>;
  using Inline = PrimeField<P, kRange, Code::kInline>;
  using Called = PrimeField<P, kRange, Code::kCalled>;

  Int value;

  ZKS_INLINE static constexpr Int modulus() {
    constexpr Int kModulus = P::kModulus;
    return kModulus;
  }

  ZKS_INLINE static PrimeField zero() { return {}; }

  ZKS_INLINE static PrimeField one() {
    constexpr Int kValue = kR;
    return {kValue};
  }

  // Takes any integer of this width modulo p.
  ZKS_INLINE static PrimeField from_plain(const Int& plain) {
    constexpr Int kFactor = kRSquared;
    return PrimeField{kFactor} * PrimeField{plain};
  }

  ZKS_INLINE static PrimeField from_u64(uint64_t small) { return from_plain(Int::from_u64(small)); }

  // Below p whatever the stored bits are.
  ZKS_INLINE Int to_plain() const { return reduce_once(Montgomery<P>::reduce(value), modulus()); }

  ZKS_INLINE bool is_canonical() const { return value < modulus(); }

  ZKS_INLINE PrimeField canonical() const { return kLazy ? PrimeField{reduce_once(value, modulus())} : *this; }

  ZKS_INLINE bool is_zero() const { return value == Int{} || (kLazy && value == modulus()); }

  ZKS_INLINE bool operator==(const PrimeField& other) const { return canonical().value == other.canonical().value; }

  ZKS_INLINE PrimeField operator+(const PrimeField& other) const {
    return {reduce_once(wrapping_add(value, other.value), bound())};
  }

  ZKS_INLINE PrimeField operator-(const PrimeField& other) const {
    uint32_t borrow = 0;
    const Int difference = wrapping_sub(value, other.value, borrow);
    return {wrapping_add(difference, select(borrow, bound(), Int{}))};
  }

  ZKS_INLINE PrimeField operator-() const { return zero() - *this; }

  ZKS_INLINE PrimeField operator*(const PrimeField& other) const {
    return {kInlined ? product(value, other.value) : called_product(value, other.value)};
  }

  ZKS_INLINE PrimeField square() const {
    if constexpr (kInlined && kFitsThreeModuli) return {finished(Montgomery32<P>::square(value))};
    return *this * *this;
  }

  // a * b + c * d.
  ZKS_INLINE static PrimeField product_sum(const PrimeField& a, const PrimeField& b, const PrimeField& c,
                                           const PrimeField& d) {
    if constexpr (kInlined && kFitsThreeModuli) {
      const Int sum = Montgomery32<P>::product_sum(a.value, b.value, c.value, d.value);
      return kLazy ? from_reduced_sum(sum) : PrimeField{finished(sum)};
    }
    return a * b + c * d;
  }

  // Products may be combined before they are reduced: up to two added, or up to a quarter of R / p subtracted from one.
  ZKS_INLINE static Wide wide_product(const Int& a, const Int& b) { return Montgomery<P>::wide_product(a, b); }

  ZKS_INLINE static Int reduce_wide(const Wide& wide) {
    static_assert(kLazy);
    return wrapping_add(Montgomery<P>::reduce(wide.half(0)), wide.half(1));
  }

  // From what `reduce_wide` makes of such a sum or difference.
  ZKS_INLINE static PrimeField from_reduced_sum(const Int& sum) {
    return {kHeadroomOf<P> > 8 ? sum : reduce_once(sum, bound())};
  }

  ZKS_INLINE static PrimeField from_reduced_difference(const Int& difference) {
    return {wrapping_add(difference, select(0 - (difference.word[kWords - 1] >> 31), modulus(), Int{}))};
  }

  // Zero gives zero. Inverting the stored aR gives 1 / (aR), which lacks two factors R.
  ZKS_INLINE PrimeField inverse() const { return from_plain(from_plain(GcdInverse<P>::of(canonical().value)).value); }

  // A loose value is below 2p, which `times` accepts.
  ZKS_INLINE PrimeField loose_sum(const PrimeField& other) const { return {wrapping_add(value, other.value)}; }

  ZKS_INLINE PrimeField loose_difference(const PrimeField& other) const {
    uint32_t borrow = 0;
    return {wrapping_sub(wrapping_add(value, modulus()), other.value, borrow)};
  }

  ZKS_INLINE PrimeField tightened() const { return {reduce_once(value, modulus())}; }

  // The form that `times` multiplies by; fields that store plain values make it differ.
  ZKS_INLINE PrimeField as_twiddle() const { return *this; }
  ZKS_INLINE PrimeField times(const PrimeField& twiddle) const { return twiddle * *this; }

  // The same with a third fewer multiplications, from a form that is several times larger.
  ZKS_INLINE PrimeField times(const Split& twiddle) const {
    return {reduce_once(Montgomery<P>::split_product(value, twiddle), modulus())};
  }

  ZKS_INLINE Split as_split() const {
    Split split;
    PrimeField part = PrimeField{power_of_word(Split::kDroppedWords)} * *this;
    for (Int& limb : split.for_limb) {
      limb = part.value;
      part = part * from_plain(power_of_word(2));
    }
    return split;
  }

  // Divides by 2^bits, for bits < 64, with a fraction of the multiplications of a product.
  ZKS_INLINE PrimeField divided_by_pow2(uint32_t bits) const {
    static_assert(!kLazy);
    return bits > 32 ? shifted_down(32).shifted_down(bits - 32) : shifted_down(bits);
  }

 private:
  static constexpr int kWords = kWordsOf<P>;
  static constexpr bool kLazy = kRange == Range::kLazy;
  static constexpr bool kInlined = kOnDevice && kCode == Code::kInline;
  static constexpr Int kR = power_of_two<P>(32 * kWords);
  static constexpr Int kRSquared = power_of_two<P>(64 * kWords);
  // The device's square and its sum of two products hold two operands and p on the way.
  static constexpr bool kFitsThreeModuli = kHeadroomOf<P> >= 3;
  static_assert(kHeadroomOf<P> >= (kLazy ? kLazyHeadroom : 2));

  ZKS_INLINE static Int power_of_word(int exponent) {
    Int power{};
    power.word[exponent] = 1;
    return power;
  }

  ZKS_INLINE static constexpr Int bound() {
    constexpr Int kBound = kLazy ? modulus().doubled() : modulus();
    return kBound;
  }

  // From a value below 2p.
  ZKS_INLINE static Int finished(const Int& unreduced) { return kLazy ? unreduced : reduce_once(unreduced, modulus()); }

  ZKS_INLINE static Int product(const Int& a, const Int& b) { return finished(Montgomery<P>::product(a, b)); }

  // The device passes values in registers; the host would copy them.
  using Argument = std::conditional_t<kOnDevice, Int, const Int&>;
  ZKS_OUTLINE static Int called_product(Argument a, Argument b) { return product(a, b); }

  // Adds the multiple m * p, m < 2^bits, that clears the low bits, and shifts them out. The result stays below p.
  ZKS_INLINE PrimeField shifted_down(uint32_t bits) const {
    constexpr Int kP = modulus();
    const auto m = static_cast<uint32_t>((value.word[0] * kNegatedInverse<P>)&low_mask(bits));
    uint32_t sum[kWords + 1];
    uint64_t column = 0;
    ZKS_UNROLL
    for (int i = 0; i < kWords; ++i) {
      column = uint64_t{m} * kP.word[i] + value.word[i] + (column >> 32);
      sum[i] = static_cast<uint32_t>(column);
    }
    sum[kWords] = static_cast<uint32_t>(column >> 32);
    PrimeField result;
    ZKS_UNROLL
    for (int i = 0; i < kWords; ++i) {
      result.value.word[i] = static_cast<uint32_t>((uint64_t{sum[i + 1]} << 32 | sum[i]) >> bits);
    }
    return result;
  }
};

// The field of a curve's coordinates: lazy if its modulus leaves the room, which Pasta's, just above R / 4, do not.
template <class P>
using CoordinateField = PrimeField<P, (kHeadroomOf<P> >= kLazyHeadroom ? Range::kLazy : Range::kCanonical)>;

}  // namespace zks
