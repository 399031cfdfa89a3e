// The kernels that make weights from points which only the device may know.
#pragma once

#include "math/field/power.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

// For each base, two short tables whose products are its powers over a long run of exponents: `low` entries for the
// exponents 0, 1, 2 and so on, and then `high` entries for first, first + low, first + 2 * low and so on.
struct PowersPass {
  WriteBytes out;
  ReadBytes bases;
  uint64_t low;
  uint64_t high;
  uint64_t first;
  // Unless zero, an exponent has this many bits, which are reversed.
  uint32_t reversed_bits;
};

template <ElementField F>
struct PowerTables {
  static constexpr size_t kCost = 24;

  PowersPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t entry = thread % (pass.low + pass.high);
    uint64_t exponent = entry < pass.low ? entry : pass.first + (entry - pass.low) * pass.low;
    if (pass.reversed_bits != 0) exponent = reverse_bits(exponent, pass.reversed_bits);
    set_item(pass.out, thread, power(item<F>(pass.bases, thread / (pass.low + pass.high)), exponent));
  }
};

// The barycentric formula (Berrut and Trefethen, "Barycentric Lagrange interpolation"). On the n points x = s * root^i,
// the value at x has the weight scale / (z / x - 1) in the value at z, where scale = ((z / s)^n - 1) / n.
//
// If z is one of the points, that has the weight one and the others zero. The denominators are then those weights,
// which inverting leaves as they are, and the scale is one.
struct ScalesPass {
  // What `out` has for each point: z / s, (z / s)^n - 1, and the scale.
  enum : uint8_t { kRatio, kVanishing, kScale, kPerPoint };
  // What `inverses` has.
  enum : uint8_t { kOfRoot, kOfShift, kOfSize, kInverses };

  WriteBytes out;
  ReadBytes points;
  ReadBytes inverses;
  uint64_t size;
};

template <ElementField F>
struct CosetScales {
  using Pass = ScalesPass;
  static constexpr size_t kCost = 32;

  ScalesPass pass;

  ZKS_HD void operator()(uint64_t point) const {
    const F ratio = item<F>(pass.points, point) * item<F>(pass.inverses, Pass::kOfShift);
    const F vanishing = power(ratio, pass.size) - F::one();
    const F scale = vanishing.is_zero() ? F::one() : vanishing * item<F>(pass.inverses, Pass::kOfSize);
    set_item(pass.out, point * Pass::kPerPoint + Pass::kRatio, ratio);
    set_item(pass.out, point * Pass::kPerPoint + Pass::kVanishing, vanishing);
    set_item(pass.out, point * Pass::kPerPoint + Pass::kScale, scale);
  }
};

// out[point][row] = z / x - 1.
struct DenominatorsPass {
  WriteBytes out;
  ReadBytes scales;
  // The two tables of the inverse of the root. They start `skipped` rows before the first of these.
  ReadBytes powers;
  uint32_t log_low;
  uint64_t skipped;
  uint64_t rows;
};

template <ElementField F>
struct CosetDenominators {
  static constexpr size_t kCost = 2;
  static constexpr uint32_t kMaxThreads = 256;

  DenominatorsPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t scales = thread / pass.rows * ScalesPass::kPerPoint;
    const uint64_t row = thread % pass.rows + pass.skipped;
    const F inverse_power = item<F>(pass.powers, row & low_mask(pass.log_low)) *
                            item<F>(pass.powers, pow2(pass.log_low) + (row >> pass.log_low));
    F denominator = item<F>(pass.scales, scales + ScalesPass::kRatio) * inverse_power - F::one();
    if (item<F>(pass.scales, scales + ScalesPass::kVanishing).is_zero())
      denominator = denominator.is_zero() ? F::one() : F::zero();
    set_item(pass.out, thread, denominator);
  }
};

}  // namespace zks::poly
