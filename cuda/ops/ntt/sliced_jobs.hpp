// What the host gives a pass on tensor cores, and the kernels that make its tables.
#pragma once

#include "ops/ntt/butterfly.hpp"
#include "ops/ntt/slices.hpp"

namespace zks {

// Divides numbers below 2^31 by one multiplication.
class Divisor {
 public:
  explicit Divisor(uint32_t value)
      : value_(value), shift_(31 + ceil_log2(value)), factor_(static_cast<uint32_t>(ceil_div(pow2(shift_), value))) {}

  ZKS_INLINE uint32_t value() const { return value_; }
  ZKS_INLINE uint32_t divide(uint32_t number) const {
    return static_cast<uint32_t>(uint64_t{number} * factor_ >> shift_);
  }

 private:
  uint32_t value_;
  uint32_t shift_;
  uint32_t factor_;
};

// Where the lines of a tile lie. An element's index is (column, block, node, point, inner), and the node selects the
// twiddles. A tile's lines are 16 inner positions if those divide evenly, and else 16 blocks.
struct SlicedLines {
  struct Line {
    uint32_t column;
    uint32_t outer;
    uint32_t inner;
  };

  uint32_t first_stage;
  // The outer position is first_outer + (block, node).
  uint32_t first_outer;
  uint32_t log_blocks;
  uint32_t log_nodes;
  bool are_blocks;
  // Whether one side is bit-reversed. The lines of a tile are then made neighbours on that side.
  bool are_mirrored;
  Divisor tiles_across_inner;

  ZKS_INLINE Line line(uint32_t node, uint32_t tile, uint32_t number) const {
    const uint32_t quotient = tiles_across_inner.divide(tile);
    const uint32_t remainder = tile - quotient * tiles_across_inner.value();
    const uint32_t above = are_blocks ? quotient * Slicing::kLines + number : quotient;
    const uint32_t block = are_mirrored ? reversed(above, log_blocks) : above & ((1U << log_blocks) - 1);
    return {above >> log_blocks, first_outer + (block << log_nodes | node),
            are_blocks ? remainder : remainder * Slicing::kLines + number};
  }

  template <class T>
  ZKS_INLINE uint64_t offset(const PassSide<T>& side, const Line& line) const {
    const uint32_t outer = side.reversed ? reversed(line.outer, first_stage) : line.outer;
    return line.column * side.column_stride + outer * side.outer_stride + line.inner;
  }

  // From any of the first 8 lines of a tile to the line 8 further on.
  template <class T>
  uint64_t half_tile(const PassSide<T>& side) const {
    return offset(side, line(0, 0, Slicing::kLines / 2)) - offset(side, line(0, 0, 0));
  }

  ZKS_INLINE static uint32_t reversed(uint32_t value, uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __brev(value) >> (32 - bits);
#else
    return static_cast<uint32_t>(reverse_bits(value, bits));
#endif
  }
};

// Each multiprocessor runs one block of two teams, which share the matrices of a node and take tiles in turn.
template <class F>
struct SlicedOperands {
  // A block loads its matrices while the kernel before it drains.
  static constexpr bool kAwaitsByItself = true;
  static constexpr uint32_t kTeamThreads = 256;
  static constexpr uint32_t kMaxThreads = 2 * kTeamThreads;
  static constexpr uint32_t kPoints = 1 << Slicing::kLogPoints;
  // In shared memory. The padding keeps the lanes that settle different points in different banks.
  static constexpr uint32_t kPointBytes = Slicing::kLines * kSlicesPerElement * sizeof(Slice) + 16;
  static constexpr uint32_t kTileBytes = kPoints * kPointBytes + 128;
  static constexpr uint32_t kMatricesBytes = (kPoints - 1) * sizeof(SliceMatrix);

  SlicedLines lines;
  PassSide<const F> in;
  PassSide<F> out;
  // Block j of the pass's stage s uses matrix ((first_node + node) << s) + j.
  ReadView<SliceMatrix> matrices;
  uint32_t first_node;
  uint32_t stages;
  uint32_t tiles_per_node;
  // If not null, one for each row of a column. The inner positions are 2^log_inner_rows rows of this width.
  ReadView<F> factors;
  uint32_t log_inner_rows;
  Divisor width;
  bool reduces;
  uint64_t in_half_tile = lines.half_tile(in);
  uint64_t out_half_tile = lines.half_tile(out);
  U256 bias = SliceBias<typename F::Params>::kLowWords;

  ZKS_INLINE uint32_t tiles() const { return tiles_per_node << lines.log_nodes; }

  // As few blocks as end equally soon, since each loads matrices.
  Grid grid(uint32_t multiprocessors) const {
    const uint64_t tiles_per_block = round_up(ceil_div(tiles(), multiprocessors), 2);
    return {ceil_div(tiles(), tiles_per_block), kMaxThreads, 1, kMatricesBytes + 2 * kTileBytes};
  }
};

// Only a short pass tests which stages to run and whether it has factors. The others are faster without that.
enum class SlicedKind : uint8_t { kPlain, kWithFactors, kShort };

template <class F, Network kNetwork, SlicedKind kKind>
struct SlicedPass : SlicedOperands<F> {};

// A thread writes what one lane holds of one twiddle's matrix.
template <class F>
struct MakeSliceMatrices {
  static constexpr size_t kCost = 26;

  ReadView<F> twiddles;
  WriteView<SliceMatrix> out;
  // A sign byte of 255 stands for -1.
  F sign_weight = -F::from_u64(255).inverse();

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t lane = thread % kWarpLanes;
    const uint32_t column = lane / kSlicesPerElement;
    U256 lane_weight{};
    ZKS_UNROLL
    for (uint32_t t = 0; t < kSlicesPerElement; ++t) lane_weight.word[2 * t] = t == lane % kSlicesPerElement ? 1 : 0;
    F weight = load(twiddles + thread / kWarpLanes) * F::from_plain(lane_weight);
    const F byte_step = F::from_u64(256);
    uint32_t own[SliceMatrix::kLoads][4] = {};
    for (uint32_t byte = 0; byte < sizeof(Slice); ++byte, weight = weight * byte_step) {
      const U256 row = (byte + 1 < sizeof(Slice) ? weight : weight * sign_weight).to_plain();
      for (uint32_t step = 0; step < SliceMatrix::kSteps; ++step) {
        const uint32_t value = row.word[column / 2 * 2 + step / 2] >> 8 * (step % 2 * 2 + column % 2) & 0xff;
        const uint32_t word = SliceMatrix::word_for(step, byte / 4);
        own[word / 4][word % 4] |= value << 8 * (byte % 4);
      }
    }
    for (uint32_t i = 0; i < SliceMatrix::kLoads; ++i) {
      for (uint32_t k = 0; k < 4; ++k) out[thread / kWarpLanes].words[i][lane][k] = own[i][k];
    }
  }
};

// Follows MakeSliceMatrices, which must not be the kernel before a pass.
template <class F>
struct AwaitSliceMatrices {
  static constexpr size_t kCost = 1;

  ZKS_HD void operator()(uint64_t /*thread*/) const {}
};

// out[j * m + i] = scale * bases[j]^i, for m = 2^log_block. Neighbouring threads write neighbours.
template <class F>
struct MakeBlockPowers {
  static constexpr uint32_t kLogPerThread = 4;
  static constexpr size_t kCost = 48;

  ReadView<F> bases;
  WriteView<F> out;
  F scale;
  uint32_t log_block;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t log_step = log_block - kLogPerThread;
    const uint64_t block = thread >> log_step;
    const uint64_t first = thread & low_mask(log_step);
    F step = load(bases + block);
    F power = scale;
    for (uint32_t bit = 0; bit < log_step; ++bit, step = step * step) {
      if ((first >> bit & 1) != 0) power = power * step;
    }
    for (uint64_t i = first; i < pow2(log_block); i += pow2(log_step), power = power * step)
      store(out + (block << log_block) + i, power);
  }
};

}  // namespace zks
