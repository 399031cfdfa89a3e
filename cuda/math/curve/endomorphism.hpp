// Scalar multiplication with half the doublings, by the method of Gallant, Lambert and Vanstone (2001).
//
// On y^2 = x^3 + b, the map (x, y) -> (beta * x, y) multiplies the points of the prime-order subgroup by lambda, where
// beta and lambda are cube roots of unity. A scalar is written as k1 + k2 * lambda with both parts half as long.
#pragma once

#include "group.hpp"
#include "scalar_steps.hpp"

namespace zks {

// The pairs (a, b) with a + b * lambda = 0 modulo r are the multiples of one Eisenstein integer p - q * w of norm
// p^2 + p * q + q^2 = r. A scalar's parts are its remainder by that. All constants follow from the group's parameters;
// making them costs a few scalar multiplications, so keep the object. A kernel can take it by value.
template <CurveGroup G>
class Endomorphism {
  using Scalar = typename G::Scalar;
  using Coordinate = typename G::Coordinate;

 public:
  Endomorphism() {
    const Scalar lambda = power(multiplicative_generator<Scalar>(), third_of(Scalar::modulus()));
    const XyzzOf<G> image = zks::multiply(generator<G>(), lambda.to_plain());
    beta_ = image.x * (image.zz * generator<G>().x).inverse();
    find_divisor(lambda.to_plain());
    first_ratio_ = over_order(wrapping_add(p_, q_));
    second_ratio_ = over_order(q_);
  }

  // For a point of the prime-order subgroup; any other gives a meaningless result.
  ZKS_OUTLINE XyzzOf<G> multiply(const AffineOf<G>& point, const Scalar& scalar) const {
    if (point.is_infinity()) return XyzzOf<G>::infinity();
    Part parts[2];
    split(scalar.to_plain(), parts);
    AffineOf<G> multiples[kDigits];
    tabulate(point, multiples);

    auto sum = XyzzOf<G>::infinity();
    ZKS_ROLLED
    for (uint32_t step = 2 * kWindows; step-- > 0;) {
      const bool is_second = step % 2 == 1;
      if (is_second && !sum.is_infinity()) sum = doubled_times(sum, kBits);
      const Part& part = parts[step % 2];
      const int32_t digit = booth_digit(part.magnitude, step / 2, kBits);
      if (digit == 0) continue;
      AffineOf<G> term = multiples[(digit < 0 ? -digit : digit) - 1];
      if (is_second) term.x = term.x * beta_;
      sum.add(term.negated_if((digit < 0) != part.is_negative));
    }
    return sum;
  }

 private:
  static constexpr uint32_t kBits = 4;
  static constexpr uint32_t kDigits = 1 << (kBits - 1);
  // Each quotient is off by less than one, so a part is below 2 * sqrt(r), which has at most 129 bits.
  static constexpr uint32_t kWindows = 33;

  struct Part {
    U256 magnitude;
    bool is_negative;
  };

  // k / (p - q * w) is k * (p + q + q * w) / r. The remainder is small, so it is exact modulo 2^256.
  ZKS_HD void split(const U256& k, Part (&parts)[2]) const {
    const U256 c1 = rounded_high_half(product(k, first_ratio_));
    const U256 c2 = rounded_high_half(product(k, second_ratio_));
    const auto low = [](const U256& a, const U256& b) { return product(a, b).half(0); };
    parts[0] = from_twos_complement(k.minus(low(c1, p_)).minus(low(c2, q_)));
    parts[1] = from_twos_complement(low(c1, q_).minus(low(c2, wrapping_add(p_, q_))));
  }

  // Affine, since the inversion costs less than the additions save.
  ZKS_HD static void tabulate(const AffineOf<G>& point, AffineOf<G> (&multiples)[kDigits]) {
    XyzzOf<G> chain[kDigits - 1];
    Coordinate prefix[kDigits - 1];
    auto multiple = XyzzOf<G>::from(point);
    ZKS_ROLLED
    for (XyzzOf<G>& link : chain) {
      multiple.add(point);
      link = multiple;
    }
    multiples[0] = point;
    to_affine(chain, prefix, kDigits - 1, [&](size_t i, const AffineOf<G>& affine) { multiples[i + 1] = affine; });
  }

  ZKS_OUTLINE static Integer<16> product(const U256& a, const U256& b) {
    Integer<16> wide{};
    for (int i = 0; i < 8; ++i) {
      uint64_t column = 0;
      for (int j = 0; j < 8; ++j) {
        column = (column >> 32) + uint64_t{a.word[i]} * b.word[j] + wide.word[i + j];
        wide.word[i + j] = static_cast<uint32_t>(column);
      }
      wide.word[i + 8] = static_cast<uint32_t>(column >> 32);
    }
    return wide;
  }

  ZKS_INLINE static U256 rounded_high_half(const Integer<16>& wide) {
    return wrapping_add(wide.half(1), U256::from_u64(wide.word[7] >> 31));
  }

  ZKS_INLINE static Part from_twos_complement(const U256& value) {
    return value.bit(255) ? Part{U256{}.minus(value), true} : Part{value, false};
  }

  // Euclid's algorithm on r and lambda, in shifts and subtractions, keeps a + b * lambda = 0. The first pair with a
  // below sqrt(r) has norm r. Turns by a sixth of a circle then give it the wanted signs.
  void find_divisor(const U256& lambda) {
    struct Pair {
      U256 a, b;
    };
    const auto is_short = [](const U256& a) {
      return product(a, a).half(1) == U256{} && product(a, a).half(0) < Scalar::modulus();
    };
    Pair previous{Scalar::modulus(), {}};
    Pair pair{lambda, U256{}.minus(U256::from_u64(1))};
    while (!is_short(pair.a)) {
      for (int shift = previous.a.bit_length() - pair.a.bit_length(); shift >= 0; --shift) {
        if (previous.a < pair.a.shifted_up(shift)) continue;
        previous = {previous.a.minus(pair.a.shifted_up(shift)), previous.b.minus(pair.b.shifted_up(shift))};
      }
      std::swap(previous, pair);
    }
    while (pair.a.bit(255) || !pair.b.bit(255)) pair = {pair.a.minus(pair.b), pair.a};
    p_ = pair.a;
    q_ = U256{}.minus(pair.b);
  }

  // 2^256 * value / r, rounded down.
  static U256 over_order(U256 value) {
    U256 quotient{};
    for (int i = 0; i < 256; ++i) {
      value = value.doubled();
      quotient = quotient.doubled();
      if (value < Scalar::modulus()) continue;
      value = value.minus(Scalar::modulus());
      quotient.word[0] |= 1;
    }
    return quotient;
  }

  // Rounded down.
  static U256 third_of(U256 value) {
    uint64_t rest = 0;
    for (int i = 7; i >= 0; --i) {
      rest = rest % 3 << 32 | value.word[i];
      value.word[i] = static_cast<uint32_t>(rest / 3);
    }
    return value;
  }

  Coordinate beta_;
  U256 p_;
  U256 q_;
  // (p + q) / r and q / r, as fractions of 2^256.
  U256 first_ratio_;
  U256 second_ratio_;
};

}  // namespace zks
