// From scalars of any width to digits.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/curve/group.hpp"
#include "ops/msm/arrange.hpp"
#include "ops/msm/scalar_width.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// A block writes the digits of a tile of one MSM's scalars, in the order of Arrangement::entries. It counts them by bin
// meanwhile, which saves the sort a pass over them.
template <CurveGroup G>
struct Recode {
  enum Phase : uint32_t { kClear, kWriteDigits, kAddCounts, kPhases };

  static constexpr size_t kCost = 2;
  static constexpr uint32_t kMaxThreads = 256;

  ReadView<std::byte> scalars;
  // Is raised to the bits of each scalar that exceeds the bound.
  WriteView<uint32_t> excess;
  Arrangement job;
  ScalarForm form;
  ScalarWidth width;

  Grid grid() const {
    // The last counter takes the zero digits.
    const uint32_t counters = job.bins_per_msm() + 1;
    return {uint64_t{job.msms} * tiles(), kMaxThreads, kPhases, static_cast<uint32_t>(counters * sizeof(uint32_t))};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    auto* counts = reinterpret_cast<uint32_t*>(shared);
    const uint32_t bins = job.bins_per_msm();
    const uint32_t msm = static_cast<uint32_t>(block) / tiles();
    if (phase == kClear) {
      for (uint32_t bin = thread; bin <= bins; bin += kMaxThreads) counts[bin] = 0;
    } else if (phase == kWriteDigits) {
      const uint32_t begin = static_cast<uint32_t>(block) % tiles() * tile_length();
      const uint32_t end = lesser(begin + tile_length(), job.length);
      for (uint32_t i = begin + thread; i < end; i += kMaxThreads) write_digits(msm, i, counts);
    } else {
      uint32_t* bin_sizes = SortCounters(job).bin_sizes + msm * bins;
      for (uint32_t bin = thread; bin < bins; bin += kMaxThreads) {
        if (counts[bin] != 0) atomic_add(bin_sizes + bin, counts[bin]);
      }
    }
  }

 private:
  using Scalar = typename G::Scalar;

  // A scalar for each bin makes the counts cheap beside the digits.
  ZKS_INLINE uint32_t tile_length() const { return (job.bins_per_msm() + kMaxThreads - 1) / kMaxThreads * kMaxThreads; }
  ZKS_INLINE uint32_t tiles() const { return (job.length + tile_length() - 1) / tile_length(); }

  ZKS_INLINE void write_digits(uint32_t msm, uint32_t index, uint32_t* counts) const {
    const Windows& windows = job.windows;
    const std::byte* scalar = scalars + size_t{msm * job.length + index} * width.bytes;
    DigitReader reader = width.is_full() ? read_full(scalar) : read_integer(scalar);
    const uint32_t msm_bucket = windows.first_bucket(msm, 0);
    const uint32_t set_stride = windows.rows * job.length;
    for (uint32_t row = 0; row < windows.rows; ++row) {
      // The kernel is bound by its instructions, so this loop steps its indexes and does not branch.
      uint32_t position = msm * windows.sets * set_stride + row * job.length + index;
      uint32_t set_bucket = 0;
      for (uint32_t set = 0; set < windows.sets; ++set) {
        const uint32_t bits = windows.bits(set);
        const int32_t digit = reader.next(bits);
        const uint32_t bucket = set_bucket + (digit < 0 ? -digit : digit) - 1;
        job.entries[position] = digit == 0 ? kZeroDigit : (msm_bucket + bucket) | (digit < 0 ? kNegative : 0);
        increment_in_block(counts + (digit == 0 ? job.bins_per_msm() : bucket >> job.fine_bits));
        position += set_stride;
        set_bucket += 1U << (bits - 1);
      }
    }
  }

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
