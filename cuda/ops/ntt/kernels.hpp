// The kernels of a transform: one pass (see schedule.hpp), and the making of split twiddles. The networks are those of
// Cooley and Tukey (1965) and of Gentleman and Sande (1966).
#pragma once

#include "ops/ntt/butterfly.hpp"

namespace zks {

// In each round a thread takes 2^R points of the block's tile, runs up to R stages on them in registers, and puts them
// back in the same places. The first round takes them from memory and the last one stores them there.
//
// An element's index in the tile has three fields of bits. Take a pass of 6 stages with R = 2, whose tile has 2 outer
// and 4 inner positions. Its rounds work on the point's bits from the top down, two at a time; in the second:
//
//              outer | point       | inner
//   element      o   | 5 4 3 2 1 0 | i i       the thread's value j lies at the element with j in bits 3 and 2
//   thread       o     5 4     1 0   i i       the same bits without those two
//                `above`    ^ `gap` = 4: the bits below j, which are the round's `shift` of 2 and the 2 inner ones
//   `depth` = 2: the point's bits above j, whose stages earlier rounds have run
//
// So `slot`, the element of j = 0, is the thread's number with R zeros put in at the gap, and each bit of j adds a
// fixed step, in shared memory and in global memory alike.
//
// The twiddles form a binary tree, in which node n has the children 2n and 2n + 1. All of a thread's values lie in one
// block of the round's first stage, whose `node` is the outer position followed by the `depth` bits. The next stage has
// that node's two children, and so on, which makes the twiddles of each stage neighbours in the table.
template <TwoAdicField Stored, Network kNetwork>
struct TiledPass {
  using F = typename Stored::Inline;
  static constexpr uint32_t R = tuning_for<sizeof(F)>().log_values;
  static constexpr uint32_t kValues = 1 << R;
  static constexpr size_t kCost = R * kValues / 2;
  static constexpr uint32_t kMaxThreads = 1 << (tuning_for<sizeof(F)>().max_log_tile - R);
  static constexpr uint32_t kMinBlocks = tuning_for<sizeof(F)>().min_blocks;

  // What a round's threads would otherwise each work out.
  struct RoundLayout {
    // The tile index of value j is the thread's with j inserted at this bit.
    uint32_t gap;
    // In bytes of the tile, for each bit of j.
    uint32_t steps[R];
    // The stages of the pass above the round's.
    uint32_t depth;
    bool is_split;
  };

  PassArguments<F> args;
  // Rounded up to a power of two, which spares every thread a division.
  uint32_t log_inner_tiles;
  RoundLayout layouts[Pass::kMaxRounds] = {};

  explicit TiledPass(const PassArguments<F>& args)
      : args(args), log_inner_tiles(ceil_log2(args.pass.inner) - args.pass.log_tile_inner) {
    const Pass& pass = args.pass;
    for (uint32_t i = 0; i < pass.round_count; ++i) {
      RoundLayout& layout = layouts[i];
      layout.gap = pass.log_tile_inner + pass.rounds[i].shift;
      for (uint32_t bit = 0; bit < R; ++bit)
        layout.steps[bit] = tuning_for<sizeof(F)>().offset_of(1U << (layout.gap + bit));
      layout.depth = pass.stages - pass.rounds[i].shift - R;
      layout.is_split = pass.rounds[i].stages == R && pass.first_stage + layout.depth + R <= args.split_stages;
    }
  }

  Grid grid() const {
    const Pass& pass = args.pass;
    return {ceil_div(args.columns << args.log_outers, pow2(pass.log_tile_outer)) << log_inner_tiles,
            1U << (pass.log_tile() - R), pass.round_count,
            pass.round_count > 1 ? tuning_for<sizeof(F)>().shared_bytes(pass.log_tile()) : 0};
  }

  ZKS_INLINE void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    const Pass& pass = args.pass;
    const Round round = pass.rounds[phase];
    const RoundLayout& layout = layouts[phase];
    const uint32_t above = thread >> layout.gap;
    const uint32_t slot = thread + (above * (kValues - 1) << layout.gap);
    const uint32_t point = slot >> pass.log_tile_inner & ((1U << pass.stages) - 1);
    const Place at = args.place(
        (block >> log_inner_tiles << pass.log_tile_outer) | above >> layout.depth,
        (block & low_mask(log_inner_tiles)) << pass.log_tile_inner | (slot & ((1U << pass.log_tile_inner) - 1)));
    if (!args.exists(at)) return;
    const uint64_t node =
        ((args.root_node << pass.first_stage) + at.outer) << layout.depth | (above & ((1U << layout.depth) - 1));

    // The twiddles start loading before the values, since nothing else would hide their latency.
    Early early = {};
    if (!layout.is_split) load_early(early, node);

    F values[kValues];
    if (phase == 0) {
      in_memory(args.in, at, point, round, [&](uint32_t j, const F* address) { values[j] = load(address); });
      ZKS_UNROLL
      for (uint32_t j = 0; j < kValues; ++j) values[j] = values[j].canonical();
      if (kNetwork == Network::kGentlemanSande) apply_row_factors(values, at, point, round);
    } else {
      in_tile(shared, slot, layout,
              [&](uint32_t j, uint32_t part, const Unit* address) { units(values[j])[part] = load(address); });
    }

    run_round(values, node, round.stages, layout, early);

    if (phase + 1 == pass.round_count) {
      if (kNetwork == Network::kCooleyTukey) {
        ZKS_UNROLL
        for (uint32_t j = 0; j < kValues; ++j) values[j] = values[j].tightened();
        apply_row_factors(values, at, point, round);
      }
      if (args.halvings != 0) {
        ZKS_UNROLL
        for (uint32_t j = 0; j < kValues; ++j) values[j] = values[j].divided_by_pow2(args.halvings);
      }
      in_memory(args.out, at, point, round, [&](uint32_t j, F* address) { store(address, values[j]); });
    } else {
      in_tile(shared, slot, layout,
              [&](uint32_t j, uint32_t part, Unit* address) { store(address, units(values[j])[part]); });
    }
  }

 private:
  using Place = typename PassArguments<F>::Place;
  using Unit = std::conditional_t<(sizeof(F) > 16), Bytes<16>, F>;

  // The twiddles of a round's top stages, as a binary heap.
  static constexpr uint32_t kEarlyStages = tuning_for<sizeof(F)>().early_stages;
  struct Early {
    F of[1 << kEarlyStages];
  };

  ZKS_INLINE void load_early(Early& early, uint64_t node) const {
    ZKS_UNROLL
    for (int level = 0; level < int{kEarlyStages}; ++level) {
      const uint32_t width = 1U << level;
      ZKS_UNROLL
      for (uint32_t i = 0; i < width; ++i) early.of[width + i] = load(args.twiddles + (node << level) + i);
    }
  }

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

  template <class T, class Visit>
  ZKS_INLINE void in_memory(const PassSide<T>& side, Place at, uint32_t point, Round round, Visit visit) const {
    uint64_t steps[R];
    ZKS_UNROLL
    for (uint32_t bit = 0; bit < R; ++bit) {
      steps[bit] = side.point_stride << (side.reversed ? args.pass.stages - 1 - round.shift - bit : round.shift + bit);
    }
    walk(args.address(side, at, point), steps, visit);
  }

  template <class Visit>
  ZKS_INLINE void in_tile(std::byte* shared, uint32_t slot, const RoundLayout& layout, Visit visit) const {
    constexpr Tuning kTuning = tuning_for<sizeof(F)>();
    walk(shared + kTuning.offset_of(slot), layout.steps, [&](uint32_t j, std::byte* address) {
      ZKS_UNROLL
      for (uint32_t part = 0; part < sizeof(F) / sizeof(Unit); ++part) {
        visit(j, part, reinterpret_cast<Unit*>(address) + part * kTuning.line());
      }
    });
  }

  ZKS_INLINE void apply_row_factors(F (&values)[kValues], Place at, uint32_t point, Round round) const {
    if (args.row_factors == nullptr) return;
    ZKS_UNROLL
    for (uint32_t j = 0; j < kValues; ++j)
      values[j] = values[j].times(load(args.row_factor(at, point | j << round.shift)));
  }

  ZKS_INLINE void run_round(F (&values)[kValues], uint64_t node, uint32_t stages, const RoundLayout& layout,
                            const Early& early) const {
    if constexpr (HasSplitForm<F>) {
      const auto* split = reinterpret_cast<const typename F::Split*>(args.split_twiddles.get());
      // Only a wide product is worth a branch, and only if a whole warp takes it.
      if (layout.is_split && node == 0 && layout.gap >= 5) return run_stages<0, true>(values, 0, R, split, early);
      if (layout.is_split) return run_stages<0, false>(values, node, R, split, early);
    }
    if constexpr (sizeof(F) == 4) {
      // Without branches between these cheap stages, each one's twiddles can load during the one before.
      if (stages == R) return run_stages<0, false>(values, node, R, args.twiddles.get(), early);
      if (stages == R - 1) return run_stages<0, false>(values, node, R - 1, args.twiddles.get(), early);
      stages = lesser(stages, R - 2);
    }
    run_stages<0, false>(values, node, stages, args.twiddles.get(), early);
  }

  template <uint32_t kStep, bool kStartsWithOne, class Twiddle>
  ZKS_INLINE void run_stages(F (&values)[kValues], uint64_t node, uint32_t stages, const Twiddle* table,
                             const Early& early) const {
    if constexpr (kStep < R) {
      constexpr uint32_t kBit = kNetwork == Network::kCooleyTukey ? R - 1 - kStep : kStep;
      if (kBit < stages) run_stage<kBit, kStartsWithOne>(values, node, table, early);
      run_stages<kStep + 1, kStartsWithOne>(values, node, stages, table, early);
    }
  }

  // The thread's blocks of this stage have consecutive twiddles, which it loads 16 bytes at a time.
  template <uint32_t kBit, bool kStartsWithOne, class Twiddle>
  ZKS_INLINE void run_stage(F (&values)[kValues], uint64_t node, const Twiddle* table, const Early& early) const {
    constexpr uint32_t kBlocks = kValues >> (kBit + 1);
    constexpr uint32_t kPerLoad = sizeof(F) < 16 ? lesser<uint32_t>(16 / sizeof(F), kBlocks) : 1;
    struct alignas(lesser<size_t>(kPerLoad * sizeof(F), 8)) Twiddles {
      Twiddle of[kPerLoad];
    };
    ZKS_UNROLL
    for (uint32_t first = 0; first < kBlocks; first += kPerLoad) {
      Twiddles twiddles;
      if constexpr (std::is_same_v<Twiddle, F> && (kBlocks < 1U << kEarlyStages)) {
        memcpy(&twiddles, early.of + kBlocks + first, sizeof(twiddles));
      } else {
        twiddles = load<Twiddles>(table + node * kBlocks + first);
      }
      ZKS_UNROLL
      for (uint32_t i = 0; i < kPerLoad << kBit; ++i) {
        const uint32_t block = first + (i >> kBit);
        const uint32_t j = block << (kBit + 1) | (i & ((1U << kBit) - 1));
        butterfly<kNetwork>(values[j], values[j | 1U << kBit], twiddles.of[i >> kBit], kStartsWithOne && block == 0);
      }
    }
  }
};

// A pass too shallow for a round: one thread transforms all the points of one position.
template <TwoAdicField F, Network kNetwork>
struct ShallowPass {
  static constexpr uint32_t kMaxPoints = 1 << (tuning_for<sizeof(F)>().log_values - 1);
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
      const F value = scaled(values[j].tightened(), j, Network::kCooleyTukey);
      store(args.address(args.out, at, j), args.halvings != 0 ? value.divided_by_pow2(args.halvings) : value);
    }
  }
};

template <TwoAdicField F>
struct SplitTwiddles {
  static constexpr size_t kCost = 9;

  ReadView<F> twiddles;
  WriteView<std::byte> out;

  ZKS_HD void operator()(uint64_t i) const {
    if constexpr (HasSplitForm<F>) store(out + i * sizeof(typename F::Split), load(twiddles + i).as_split());
  }
};

}  // namespace zks
