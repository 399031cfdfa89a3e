// From scalars of any width to digits.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/curve/group.hpp"
#include "ops/msm/scalar_width.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// A thread writes the digits of one scalar, in the order of Arrangement::entries.
template <CurveGroup G>
struct Recode {
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 256;

  ReadView<std::byte> scalars;
  WriteView<uint32_t> digits;
  // Is raised to the bits of each scalar that exceeds the bound.
  WriteView<uint32_t> excess;
  Windows windows;
  uint32_t length;
  ScalarForm form;
  ScalarWidth width;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t msm = static_cast<uint32_t>(thread) / length;
    const std::byte* scalar = scalars + thread * width.bytes;
    DigitReader reader = width.is_full() ? read_full(scalar) : read_integer(scalar);
    uint32_t* own = digits + (msm * windows.sets * windows.rows * length + static_cast<uint32_t>(thread) % length);
    for (uint32_t row = 0; row < windows.rows; ++row) {
      for (uint32_t set = 0; set < windows.sets; ++set) {
        const int32_t digit = reader.next(windows.bits(set));
        const uint32_t bucket = windows.first_bucket(msm, set) + (digit < 0 ? -digit : digit) - 1;
        own[size_t{set * windows.rows + row} * length] = digit == 0 ? kZeroDigit : bucket | (digit < 0 ? kNegative : 0);
      }
    }
  }

 private:
  using Scalar = typename G::Scalar;

  ZKS_INLINE DigitReader read_full(const std::byte* address) const {
    const auto stored = load<U256>(address);
    if (!width.may_exceed_bound()) return DigitReader::of<Scalar>(stored, form);
    const U256 plain = form == ScalarForm::kMontgomery ? Scalar{stored}.to_plain() : stored;
    check_bound(plain);
    return DigitReader::of<Scalar>(plain, ScalarForm::kPlain);
  }

  ZKS_INLINE DigitReader read_integer(const std::byte* address) const {
    uint64_t low = 0;
    uint64_t high = 0;
    if (width.bytes == 1) low = load<uint8_t>(address);
    if (width.bytes == 2) low = load<uint16_t>(address);
    if (width.bytes == 4) low = load<uint32_t>(address);
    if (width.bytes >= 8) low = load<uint64_t>(address);
    if (width.bytes == 16) high = load<uint64_t>(address + 8);
    const bool negative = width.is_signed && (width.bytes == 16 ? high >> 63 : low >> (8 * width.bytes - 1)) != 0;
    if (negative) {
      high = width.bytes == 16 ? ~high + (low == 0 ? 1 : 0) : 0;
      low = (width.bytes < 8 ? pow2(8 * width.bytes) : 0) - low;
    }
    U256 magnitude = U256::from_u64(low);
    magnitude.word[2] = static_cast<uint32_t>(high);
    magnitude.word[3] = static_cast<uint32_t>(high >> 32);
    if (width.may_exceed_bound()) check_bound(magnitude);
    return {magnitude, negative};
  }

  // The digits of such a scalar are still valid ones, so the MSM runs to its end.
  ZKS_INLINE void check_bound(const U256& magnitude) const {
    uint32_t bits = 0;
    uint32_t top = 0;
    ZKS_UNROLL
    for (uint32_t i = 0; i < 8; ++i) {
      if (magnitude.word[i] == 0) continue;
      bits = 32 * i;
      top = magnitude.word[i];
    }
    if (bits + 32 <= width.bound || (bits <= width.bound && top >> (width.bound - bits) == 0)) return;
    atomic_max(excess, bits + ceil_log2(uint64_t{top} + 1));
  }
};

}  // namespace zks
