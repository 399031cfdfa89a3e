// One pass of a transform (see schedule.hpp). Values are canonical between stages.
#pragma once

#include "driver/executor.hpp"
#include "ntt/schedule.hpp"

namespace zks {

// Where one side of a pass lies, in elements.
template <class F>
struct PassSide {
  F* data;
  uint64_t column_stride;
  uint64_t outer_stride;
  uint64_t point_stride;
  // The outer and point indexes are each reversed before the strides apply.
  bool reversed;
};

template <class F>
struct PassArguments {
  Pass pass;
  PassSide<F> in;
  PassSide<F> out;
  // Block j of stage s uses entry (root_node << s) + j: root_node is 0 for a subgroup's table and 1 for a coset's.
  const F* twiddles;
  uint64_t root_node;
  // If not null, one twiddle for each row, applied on the bit-reversed side.
  const F* row_factors;
  // The output is divided by 2^halvings.
  uint32_t halvings;
  // Each column has the outer positions from first_outer to first_outer + 2^log_outers.
  uint64_t columns;
  uint64_t first_outer;
  uint32_t log_outers;

  struct Place {
    uint64_t column;
    uint64_t outer;
    uint64_t inner;
  };

  ZKS_INLINE Place place(uint64_t flat_outer, uint64_t inner) const {
    const uint64_t outer = flat_outer & low_mask(log_outers);
    // Blocks that run together then touch neighbours on the reversed side.
    const bool mirrored = in.reversed || out.reversed;
    return {flat_outer >> log_outers, first_outer + (mirrored ? reverse_bits(outer, log_outers) : outer), inner};
  }

  ZKS_INLINE bool exists(Place at) const { return at.column < columns && at.inner < pass.inner; }

  ZKS_INLINE uint64_t point_offset(const PassSide<F>& side, uint32_t point) const {
    return (side.reversed ? reverse_bits(point, pass.stages) : point) * side.point_stride;
  }

  ZKS_INLINE F* address(const PassSide<F>& side, Place at, uint32_t point) const {
    const uint64_t outer = side.reversed ? reverse_bits(at.outer, pass.first_stage) : at.outer;
    return side.data + at.column * side.column_stride + outer * side.outer_stride + point_offset(side, point) +
           at.inner;
  }

  // The twiddle of the block of 2^log_block points that holds `point`.
  ZKS_INLINE uint64_t node(Place at, uint32_t point, uint32_t log_block) const {
    return (((root_node << pass.first_stage) + at.outer) << pass.stages | point) >> log_block;
  }

  ZKS_INLINE const F* row_factor(Place at, uint32_t point) const {
    return row_factors + (at.outer << pass.stages | point);
  }
};

// `twiddle` is ignored where it is known to be one.
template <Network kNetwork, class F>
ZKS_INLINE void butterfly(F& a, F& b, const F& twiddle, bool is_one) {
  if (kNetwork == Network::kCooleyTukey && !is_one) b = b.times(twiddle);
  const F difference = a - b;
  a = a + b;
  b = difference;
  if (kNetwork == Network::kGentlemanSande && !is_one) b = b.times(twiddle);
}

// In each round a thread takes 2^R points of the block's tile, runs up to R stages on them in registers, and puts them
// back in the same places. The first round takes them from memory and the last one stores them there.
template <class Field, Network kNetwork>
struct TiledPass {
  using F = typename Field::Inline;
  static constexpr uint32_t R = tuning_for(sizeof(F)).log_values;
  static constexpr uint32_t kValues = 1 << R;
  static constexpr size_t kCost = R * kValues / 2;
  static constexpr uint32_t kMaxThreads = 1 << (tuning_for(sizeof(F)).max_log_tile - R);
  static constexpr uint32_t kMinBlocks = sizeof(F) < 32 ? 2 : 3;

  PassArguments<F> args;
  // Rounded up to a power of two, which spares every thread a division.
  uint32_t log_inner_tiles;

  explicit TiledPass(const PassArguments<F>& args)
      : args(args), log_inner_tiles(ceil_log2(args.pass.inner) - args.pass.log_tile_inner) {}

  Grid grid() const {
    const Pass& pass = args.pass;
    return {ceil_div(args.columns << args.log_outers, pow2(pass.log_tile_outer)) << log_inner_tiles,
            1U << (pass.log_tile() - R), pass.round_count,
            pass.round_count > 1 ? tuning_for(sizeof(F)).shared_bytes(pass.log_tile()) : 0};
  }

  ZKS_INLINE void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    const Pass& pass = args.pass;
    const Round round = pass.rounds[phase];
    // The tile index of value j is `slot` with j inserted at bit `gap`.
    const uint32_t gap = pass.log_tile_inner + round.shift;
    const uint32_t slot = (thread >> gap << (gap + R)) | (thread & ((1U << gap) - 1));
    const uint32_t point = slot >> pass.log_tile_inner & ((1U << pass.stages) - 1);
    const auto at = args.place(
        (block >> log_inner_tiles << pass.log_tile_outer) | slot >> (pass.log_tile_inner + pass.stages),
        (block & low_mask(log_inner_tiles)) << pass.log_tile_inner | (slot & ((1U << pass.log_tile_inner) - 1)));
    if (!args.exists(at)) return;

    F values[kValues];
    if (phase == 0) {
      in_memory(args.in, at, point, round, [&](uint32_t j, const F* address) { values[j] = load(address); });
      ZKS_UNROLL
      for (uint32_t j = 0; j < kValues; ++j) values[j] = values[j].canonical();
      if (kNetwork == Network::kGentlemanSande) apply_row_factors(values, at, point, round);
    } else {
      in_tile(shared, slot, gap,
              [&](uint32_t j, uint32_t plane, const Unit* address) { units(values[j])[plane] = load(address); });
    }

    run_stages<0>(values, args.node(at, point, round.shift + R), round.stages);

    if (phase + 1 == pass.round_count) {
      if (kNetwork == Network::kCooleyTukey) apply_row_factors(values, at, point, round);
      if (args.halvings != 0) {
        ZKS_UNROLL
        for (uint32_t j = 0; j < kValues; ++j) values[j] = values[j].divided_by_pow2(args.halvings);
      }
      in_memory(args.out, at, point, round, [&](uint32_t j, F* address) { store(address, values[j]); });
    } else {
      in_tile(shared, slot, gap,
              [&](uint32_t j, uint32_t plane, Unit* address) { store(address, units(values[j])[plane]); });
    }
  }

 private:
  using Place = typename PassArguments<F>::Place;
  using Unit = std::conditional_t<(sizeof(F) > 16), Bytes<16>, F>;

  ZKS_INLINE static Unit* units(F& value) { return reinterpret_cast<Unit*>(&value); }

  // Calls visit(j, base + the steps of the bits set in j). In Gray code order each address is one addition away.
  template <class T, class Step, class Visit>
  ZKS_INLINE static void walk(T* address, const Step (&steps)[R], Visit visit) {
    ZKS_UNROLL
    for (uint32_t i = 0; i < kValues; ++i) {
      const uint32_t j = i ^ i >> 1;
      ZKS_UNROLL
      for (uint32_t bit = 0; bit < R; ++bit) {
        if ((i & (0 - i)) == 1U << bit) address = (j >> bit & 1) != 0 ? address + steps[bit] : address - steps[bit];
      }
      visit(j, address);
    }
  }

  template <class Visit>
  ZKS_INLINE void in_memory(const PassSide<F>& side, Place at, uint32_t point, Round round, Visit visit) const {
    uint64_t steps[R];
    ZKS_UNROLL
    for (uint32_t bit = 0; bit < R; ++bit) {
      steps[bit] = side.point_stride << (side.reversed ? args.pass.stages - 1 - round.shift - bit : round.shift + bit);
    }
    walk(args.address(side, at, point), steps, visit);
  }

  template <class Visit>
  ZKS_INLINE void in_tile(std::byte* shared, uint32_t slot, uint32_t gap, Visit visit) const {
    constexpr Tuning kTuning = tuning_for(sizeof(F));
    uint32_t steps[R];
    ZKS_UNROLL
    for (uint32_t bit = 0; bit < R; ++bit) steps[bit] = kTuning.padded(1U << (gap + bit));
    const uint32_t plane_units = kTuning.padded(1U << args.pass.log_tile());
    walk(reinterpret_cast<Unit*>(shared) + kTuning.padded(slot), steps, [&](uint32_t j, Unit* address) {
      ZKS_UNROLL
      for (uint32_t plane = 0; plane < sizeof(F) / sizeof(Unit); ++plane)
        visit(j, plane, address + plane * plane_units);
    });
  }

  ZKS_INLINE void apply_row_factors(F (&values)[kValues], Place at, uint32_t point, Round round) const {
    if (args.row_factors == nullptr) return;
    ZKS_UNROLL
    for (uint32_t j = 0; j < kValues; ++j)
      values[j] = values[j].times(load(args.row_factor(at, point | j << round.shift)));
  }

  template <uint32_t kStep>
  ZKS_INLINE void run_stages(F (&values)[kValues], uint64_t node, uint32_t stages) const {
    if constexpr (kStep < R) {
      constexpr uint32_t kBit = kNetwork == Network::kCooleyTukey ? R - 1 - kStep : kStep;
      if (kBit < stages) run_stage<kBit>(values, node);
      run_stages<kStep + 1>(values, node, stages);
    }
  }

  // The thread's blocks of this stage have consecutive twiddles, which it loads 16 bytes at a time.
  template <uint32_t kBit>
  ZKS_INLINE void run_stage(F (&values)[kValues], uint64_t node) const {
    constexpr uint32_t kBlocks = kValues >> (kBit + 1);
    constexpr uint32_t kPerLoad = sizeof(F) < 16 ? lesser<uint32_t>(16 / sizeof(F), kBlocks) : 1;
    struct alignas(lesser<size_t>(kPerLoad * sizeof(F), 8)) Twiddles {
      F of[kPerLoad];
    };
    ZKS_UNROLL
    for (uint32_t first = 0; first < kBlocks; first += kPerLoad) {
      const auto twiddles = load<Twiddles>(args.twiddles + node * kBlocks + first);
      ZKS_UNROLL
      for (uint32_t i = 0; i < kPerLoad << kBit; ++i) {
        const uint32_t block = first + (i >> kBit);
        const uint32_t j = block << (kBit + 1) | (i & ((1U << kBit) - 1));
        // Only a wide product is worth a branch.
        const bool is_one = sizeof(F) > 16 && block == 0 && node == 0;
        butterfly<kNetwork>(values[j], values[j | 1U << kBit], twiddles.of[i >> kBit], is_one);
      }
    }
  }
};

// A pass too shallow for a round: one thread transforms all the points of one position.
template <class F, Network kNetwork>
struct ShallowPass {
  static constexpr uint32_t kMaxPoints = 1 << (tuning_for(sizeof(F)).log_values - 1);
  static constexpr size_t kCost = kMaxPoints;

  PassArguments<F> args;

  uint64_t threads() const { return (args.columns << args.log_outers) * args.pass.inner; }

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t stages = args.pass.stages;
    const auto at = args.place(thread / args.pass.inner, thread % args.pass.inner);
    const auto scaled = [&](const F& value, uint32_t point, Network where) {
      return kNetwork == where && args.row_factors != nullptr ? value.times(load(args.row_factor(at, point))) : value;
    };
    F values[kMaxPoints];
    for (uint32_t j = 0; j < 1U << stages; ++j) {
      values[j] = scaled(load(args.address(args.in, at, j)).canonical(), j, Network::kGentlemanSande);
    }
    for (uint32_t step = 0; step < stages; ++step) {
      const uint32_t bit = kNetwork == Network::kCooleyTukey ? stages - 1 - step : step;
      for (uint32_t j = 0; j < 1U << stages; ++j) {
        if ((j >> bit & 1) != 0) continue;
        butterfly<kNetwork>(values[j], values[j | 1U << bit], load(args.twiddles + args.node(at, j, bit + 1)), false);
      }
    }
    for (uint32_t j = 0; j < 1U << stages; ++j) {
      const F value = scaled(values[j], j, Network::kCooleyTukey);
      store(args.address(args.out, at, j), args.halvings != 0 ? value.divided_by_pow2(args.halvings) : value);
    }
  }
};

}  // namespace zks
