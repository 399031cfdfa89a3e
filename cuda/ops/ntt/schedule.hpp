// How the stages of a transform are grouped into passes over memory and rounds in registers. Pure host logic.
//
// Stage s splits the data into 2^s blocks, and all butterflies of a block share one twiddle. So any run of stages is a
// pass, no pass needs twiddles between it and the next, and the columns of a row-major matrix are just more low bits.
#pragma once

#include <vector>

#include "math/bits.hpp"

namespace zks {

enum class Network : uint8_t {
  kCooleyTukey,     // natural in, bit-reversed out: stages from first to last, (a + w b, a - w b)
  kGentlemanSande,  // bit-reversed in, natural out: stages from last to first, (a + b, (a - b) w)
};

// How a field's kernel is shaped.
struct Tuning {
  // A thread holds 2^log_values elements. More means fewer trips through shared memory, and more registers.
  uint32_t log_values;
  // The largest tile bounds the stages of a pass. Smaller tiles wait less at barriers.
  uint32_t max_log_tile;
  uint32_t preferred_log_tile;
  // A pass with a stride reads runs of at least this many elements.
  uint32_t min_log_run;
  uint32_t element_bytes;
  // So many blocks share a multiprocessor, which bounds a thread's registers.
  uint32_t min_blocks;
  // The twiddles of so many of a round's top stages load before its values. More would spill registers.
  uint32_t early_stages;

  // A tile lies in shared memory in units of up to 16 bytes. A line of elements has 128 bytes of their first units, as
  // many of their second, and one unit of padding, which keeps the threads of a strided round in different banks. With
  // 32-byte elements a to p, whose units are a0, a1 and so on:
  //
  //   a0 b0 .. h0  a1 b1 .. h1  --  i0 j0 .. p0  i1 j1 .. p1  --
  ZKS_INLINE constexpr uint32_t unit_bytes() const { return lesser(element_bytes, 16U); }
  ZKS_INLINE constexpr uint32_t line() const { return 128 / unit_bytes(); }
  ZKS_INLINE constexpr uint32_t offset_of(uint32_t index) const {
    return index * unit_bytes() + index / line() * (line() * element_bytes - 128 + unit_bytes());
  }
  ZKS_INLINE constexpr uint32_t shared_bytes(uint32_t log_tile) const { return offset_of(1U << log_tile); }
};

// By the size of an element. One that nobody has tuned does not compile. Measured on sm_90, and used on every card.
template <size_t kElementBytes>
ZKS_INLINE constexpr Tuning tuning_for() {
  static_assert(kElementBytes == 4 || kElementBytes == 8 || kElementBytes == 16 || kElementBytes == 32);
  if (kElementBytes == 4) {
    return {.log_values = 5,
            .max_log_tile = 14,
            .preferred_log_tile = 12,
            .min_log_run = 4,
            .element_bytes = 4,
            .min_blocks = 2,
            .early_stages = 3};
  }
  if (kElementBytes == 8) {
    return {.log_values = 4,
            .max_log_tile = 12,
            .preferred_log_tile = 11,
            .min_log_run = 2,
            .element_bytes = 8,
            .min_blocks = 4,
            .early_stages = 1};
  }
  // Wide fields and extensions are bound by the multiplier, so another pass costs them less than the barriers of a
  // larger tile.
  return {.log_values = 2,
          .max_log_tile = 9,
          .preferred_log_tile = 9,
          .min_log_run = 2,
          .element_bytes = kElementBytes,
          .min_blocks = 4,
          .early_stages = 2};
}

// A thread holds the points that differ in bits [shift, shift + log_values), and runs the stages of the lowest `stages`
// of those bits.
struct Round {
  uint8_t shift;
  uint8_t stages;
};

// Which table of factors a pass multiplies its output by.
enum class Factors : uint8_t { kNone, kBetween, kRows };

// What a pass on tensor cores has besides. Its tiles always span kLogPoints bits, of which it may run only the first.
struct Slicing {
  static constexpr uint32_t kLogPoints = 6;
  static constexpr uint32_t kLines = 16;

  // Otherwise another kernel runs the pass.
  bool applies;
  uint8_t stages;
  // Whether it belongs to the lower part (see schedule_sliced_passes).
  bool is_lower;
  Factors factors;
  // Between two passes on tensor cores, values are only below 2p.
  bool reduces;
};

// An element's index is (outer, point, inner). The pass transforms along `point`; a block takes a tile with every
// point, 2^log_tile_inner inner and 2^log_tile_outer outer positions.
struct Pass {
  static constexpr uint32_t kMaxRounds = 6;

  uint32_t first_stage;
  uint32_t stages;
  uint64_t inner;
  uint32_t log_tile_inner;
  uint32_t log_tile_outer;
  // Zero for a pass of fewer than log_values stages, which has its own kernel.
  uint32_t round_count;
  Round rounds[kMaxRounds];
  Slicing slicing;

  ZKS_INLINE uint32_t log_tile() const { return log_tile_outer + stages + log_tile_inner; }
};

// The tiles that a 31-bit field has a streamed kernel for, on Hopper: 2^log_strips outer positions, the points, and a
// run of inner positions. Passes of other shapes are short or rare, and run the portable kernel.
struct StreamedShape {
  static constexpr uint32_t kLogValues = 5;

  uint32_t log_run;
  uint32_t stages;
  uint32_t log_strips = 0;

  bool operator==(const StreamedShape&) const = default;
};

// For a last pass with a bit-reversed side, on which its strips are neighbours.
inline constexpr StreamedShape kMirroredShape{0, 10, 4};
inline constexpr StreamedShape kStreamedShapes[] = {{4, 10}, {3, 11}, {0, 10}, {0, 11},
                                                    {0, 12}, {0, 13}, {0, 14}, kMirroredShape};
inline constexpr uint64_t kMinStreamedInner = 16;

struct Workload {
  uint32_t log_size;
  // The stages before this one are not run.
  uint32_t first_stage;
  uint64_t columns;
  uint64_t width;
  // Whether streamed kernels may run it, and whether it would be good for the last pass to reverse.
  bool is_streamed = false;
  bool reverses = false;
};

struct Machine {
  uint32_t multiprocessors;
  size_t shared_memory_per_block;
};

// At least one pass, in the order they run.
std::vector<Pass> schedule_passes(Network network, Workload work, Tuning tuning, Machine machine);

// The same on tensor cores, where a tile is 64 points by 16 lines, and the lines must share their twiddles. In the last
// stages no two blocks do. So the transform is cut in two: after the upper part, block j holds a polynomial modulo
// x^m - c^m, and multiplying its coefficient i by c^i leaves the same transform of size m in every block. Those factors
// between the parts also bring the 1/n of an inverse, and make up for the 2^-32 of each pass. A first pass that is
// one round of the portable kernel runs that, since it has no matrices to load.
std::vector<Pass> schedule_sliced_passes(Network network, Workload work, bool with_row_factors);

// log2 of that m. Even parts have the fewest twiddles.
constexpr uint32_t lower_stages_of(uint32_t log_size) {
  return log_size > 3 * Slicing::kLogPoints ? 2 * Slicing::kLogPoints : Slicing::kLogPoints;
}

// The upper part needs a whole tile, and a stage to run.
constexpr bool can_be_sliced(uint32_t log_size, uint32_t first_stage) {
  return log_size >= 2 * Slicing::kLogPoints && first_stage + lower_stages_of(log_size) < log_size;
}

}  // namespace zks
