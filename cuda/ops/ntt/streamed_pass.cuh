// Passes of the 31-bit fields on Hopper. They have the rounds of TiledPass (see kernels.hpp), but every size is a
// constant, and a tile is copied into shared memory asynchronously, 16 bytes at a time.
#pragma once

#include "driver/hopper.cuh"
#include "ops/ntt/streamed_jobs.hpp"

namespace zks {

template <class F, StreamedShape kShape>
class StreamedTile {
  using Layout = StreamedLayout<kShape>;
  using Operands = StreamedOperands<F>;
  using Place = typename PassArguments<F>::Place;
  static constexpr uint32_t R = Layout::kLogValues;
  static constexpr uint32_t kValues = 1 << R;
  static constexpr uint32_t kUnitElements = 16 / sizeof(F);
  static constexpr uint32_t kUnitsPerThread = kValues / kUnitElements;
  static constexpr uint32_t kRunMask = (1 << kShape.log_run) - 1;
  static constexpr bool kIsContiguous = kShape.log_run == 0;
  static constexpr bool kIsMirrored = kShape.log_strips != 0;

 public:
  // Rounds are numbered from the lowest bits up. Only the top one may have fewer than R stages.
  static constexpr uint32_t kTop = (kShape.stages - 1) / R;

  F values[kValues];

  // Where this thread's strip of the tile starts.
  ZKS_DEVICE static Place place_of(const Operands& operands, uint32_t tile,
                                   uint32_t strip = threadIdx.x >> (Layout::kLogStrip - R)) {
    if constexpr (kIsContiguous) return operands.args.place(tile << kShape.log_strips | (kIsMirrored ? strip : 0), 0);
    return operands.args.place(tile / operands.runs, tile % operands.runs << kShape.log_run);
  }

  template <Network kNetwork>
  ZKS_DEVICE static void start_loads(const Operands& operands, uint32_t tile) {
    if constexpr (kIsMirrored && kNetwork == Network::kGentlemanSande) {
      for_each_across(operands, operands.args.in, tile, [](F* own, const F* far) { start_copy<sizeof(F)>(own, far); });
    } else {
      for_each_unit(operands, operands.args.in, tile, [](F* own, const F* far) { start_copy<16>(own, far); });
    }
  }

  // From the loaded tile to the values of the last round, before its stages.
  template <Network kNetwork>
  ZKS_DEVICE void run_from_memory(const Operands& operands, Place at) {
    constexpr uint32_t kFirst = kNetwork == Network::kCooleyTukey ? kTop : 0;
    await_copies();
    sync<(kIsMirrored ? kNetwork == Network::kCooleyTukey : kIsContiguous && kFirst <= 1)>();
    take<kFirst>();
    run_until_last<kNetwork, kFirst>(operands, at);
  }

  template <Network kNetwork, uint32_t kRound>
  ZKS_DEVICE void run_until_last(const Operands& operands, Place at) {
    constexpr bool kDescends = kNetwork == Network::kCooleyTukey;
    if constexpr (kRound != (kDescends ? 0 : kTop)) {
      constexpr uint32_t kNext = kDescends ? kRound - 1 : kRound + 1;
      run_round<kNetwork, kRound>(operands, at);
      put<kRound>();
      sync<(kIsContiguous && kRound + kNext == 1)>();
      take<kNext>();
      run_until_last<kNetwork, kNext>(operands, at);
    }
  }

  // Leaves canonical values.
  template <Network kNetwork>
  ZKS_DEVICE void run_last_round(const Operands& operands, Place at) {
    run_round<kNetwork, kNetwork == Network::kCooleyTukey ? 0 : kTop>(operands, at);
    if (operands.args.halvings != 0) {
      ZKS_UNROLL
      for (F& value : values) value = value.divided_by_pow2(operands.args.halvings);
    } else if (kNetwork == Network::kCooleyTukey) {
      ZKS_UNROLL
      for (F& value : values) value = value.tightened();
    }
  }

  // For a round in which neighbouring lanes have neighbouring elements.
  template <uint32_t kRound>
  ZKS_DEVICE void store_from_registers(const PassArguments<F>& args, Place at) const {
    const uint32_t index = slot<kRound>() & ((1 << Layout::kLogStrip) - 1);
    at.inner += index & kRunMask;
    if (at.inner >= args.pass.inner) return;
    const uint64_t point_stride = kIsContiguous ? 1 : args.out.point_stride;
    F* address = start_of(args.out, at) + (index >> kShape.log_run) * point_stride;
    ZKS_UNROLL
    for (uint32_t j = 0; j < kValues; ++j, address += point_stride << shift_of(kRound)) *address = values[j];
  }

  // For the lowest round of a contiguous tile, in which a lane has a whole line of the cache.
  ZKS_DEVICE void store_through_tile(const Operands& operands, uint32_t tile) const {
    put<0>();
    sync<!kIsMirrored>();
    if constexpr (kIsMirrored) {
      for_each_across(operands, operands.args.out, tile, [](const F* own, F* far) { *far = *own; });
    } else {
      for_each_unit(operands, operands.args.out, tile, [](const F* own, F* far) { store(far, load<Fragment>(own)); });
    }
  }

  // In a contiguous tile the two lowest rounds and the copies of units give each warp the same elements.
  template <bool kWithinWarp>
  ZKS_DEVICE static void sync() {
    kWithinWarp ? __syncwarp() : __syncthreads();
  }

 private:
  ZKS_DEVICE static constexpr uint32_t shift_of(uint32_t round) { return lesser(round * R, kShape.stages - R); }
  ZKS_DEVICE static F* memory(uint32_t index) {
    return reinterpret_cast<F*>(block_memory()) + Layout::offset_of(index);
  }

  template <class T>
  ZKS_DEVICE static T* start_of(const PassSide<T>& side, Place at) {
    return side.data + at.column * side.column_stride + at.outer * side.outer_stride + at.inner;
  }

  // The index of the thread's first value.
  template <uint32_t kRound>
  ZKS_DEVICE static uint32_t slot() {
    constexpr uint32_t kGap = kShape.log_run + shift_of(kRound);
    return threadIdx.x + ((threadIdx.x >> kGap) * (kValues - 1) << kGap);
  }

  // Calls visit(in the tile, in memory) for this thread's share of the tile's units of 16 bytes.
  template <class T, class Visit>
  ZKS_DEVICE static void for_each_unit(const Operands& operands, const PassSide<T>& side, uint32_t tile, Visit visit) {
    constexpr uint32_t kStep = kUnitElements * (kIsContiguous ? kWarpLanes : Layout::kMaxThreads);
    const uint32_t first = kIsContiguous ? (threadIdx.x - lane_index()) * kValues + lane_index() * kUnitElements
                                         : threadIdx.x * kUnitElements;
    Place at = place_of(operands, tile);
    at.inner += first & kRunMask;
    if (at.inner >= operands.args.pass.inner) return;
    const uint64_t point_stride = kIsContiguous ? 1 : side.point_stride;
    T* address = start_of(side, at) + ((first & ((1 << Layout::kLogStrip) - 1)) >> kShape.log_run) * point_stride;
    ZKS_UNROLL
    for (uint32_t i = 0; i < kUnitsPerThread; ++i, address += (kStep >> kShape.log_run) * point_stride)
      visit(memory(first) + Layout::offset_of(i * kStep), address);
  }

  // The same for single elements of a bit-reversed side, where the tile's strips are neighbours.
  template <class T, class Visit>
  ZKS_DEVICE static void for_each_across(const Operands& operands, const PassSide<T>& side, uint32_t tile,
                                         Visit visit) {
    constexpr uint32_t kLogStep = kShape.stages - R;
    const uint32_t strip = threadIdx.x & ((1 << kShape.log_strips) - 1);
    const uint32_t point = threadIdx.x >> kShape.log_strips;
    T* address = operands.args.address(side, place_of(operands, tile, strip), point);
    ZKS_UNROLL
    for (uint32_t i = 0; i < kValues; ++i, address += side.point_stride) {
      const uint32_t reversed = (i & 1) << 4 | (i & 2) << 2 | (i & 4) | (i & 8) >> 2 | i >> 4;
      visit(memory(strip << Layout::kLogStrip | point) + Layout::offset_of(reversed << kLogStep), address);
    }
  }

  // Calls visit(value, in the tile), 16 bytes at a time where the values are neighbours.
  template <uint32_t kRound, class Value, class Visit>
  ZKS_DEVICE static void for_each_value(Value (&held)[kValues], Visit visit) {
    constexpr uint32_t kGap = kShape.log_run + shift_of(kRound);
    using Unit = Bytes<kGap == 0 ? 16 : sizeof(F)>;
    ZKS_UNROLL
    for (uint32_t j = 0; j < kValues; j += sizeof(Unit) / sizeof(F))
      visit(held + j, reinterpret_cast<Unit*>(memory(slot<kRound>()) + Layout::offset_of(j << kGap)));
  }

  template <uint32_t kRound>
  ZKS_DEVICE void take() {
    for_each_value<kRound>(values, []<class Unit>(F* held, const Unit* unit) {
      const Unit loaded = load(unit);
      ZKS_UNROLL
      for (uint32_t i = 0; i < sizeof(Unit) / sizeof(F); ++i) held[i] = {loaded.words[i]};
    });
  }

  template <uint32_t kRound>
  ZKS_DEVICE void put() const {
    for_each_value<kRound>(values, []<class Unit>(const F* held, Unit* unit) {
      Unit stored;
      ZKS_UNROLL
      for (uint32_t i = 0; i < sizeof(Unit) / sizeof(F); ++i) stored.words[i] = held[i].value;
      store(unit, stored);
    });
  }

  template <Network kNetwork, uint32_t kRound>
  ZKS_DEVICE void run_round(const Operands& operands, Place at) {
    constexpr uint32_t kLevels = lesser(R, kShape.stages - kRound * R);
    constexpr uint32_t kDepth = kShape.stages - shift_of(kRound) - R;
    const PassArguments<F>& args = operands.args;
    const uint32_t above = threadIdx.x >> (kShape.log_run + shift_of(kRound)) & ((1U << kDepth) - 1);
    const auto node = static_cast<uint32_t>((args.root_node << args.pass.first_stage) + at.outer) << kDepth | above;
    // No two lanes share a twiddle in that round, and the larger form would double what they read.
    if constexpr (kIsContiguous && kRound == 0) {
      run_levels<kNetwork, kLevels>(args.twiddles.get(), node);
    } else {
      run_levels<kNetwork, kLevels>(operands.shoup_twiddles.get(), node);
    }
  }

  template <Network kNetwork, uint32_t kLevels, uint32_t kStep = 0, class Twiddle>
  ZKS_DEVICE void run_levels(const Twiddle* table, uint32_t node) {
    constexpr uint32_t kLevel = kNetwork == Network::kCooleyTukey ? kStep : kLevels - 1 - kStep;
    constexpr uint32_t kHalf = kValues / 2 >> kLevel;
    constexpr uint32_t kPerLoad = lesser<uint32_t>(16 / sizeof(Twiddle), 1 << kLevel);
    struct alignas(kPerLoad * sizeof(Twiddle)) Neighbours {
      Twiddle of[kPerLoad];
    };
    const auto* own = reinterpret_cast<const Neighbours*>(table + (uint64_t{node} << kLevel));
    ZKS_UNROLL
    for (uint32_t group = 0; group < (1U << kLevel) / kPerLoad; ++group) {
      const Neighbours twiddles = load_constant(own + group);
      ZKS_UNROLL
      for (uint32_t i = 0; i < kPerLoad * kHalf; ++i) {
        const uint32_t j = (group * kPerLoad + i / kHalf) * 2 * kHalf + i % kHalf;
        butterfly<kNetwork>(values[j], values[j + kHalf], twiddles.of[i / kHalf], false);
      }
    }
    if constexpr (kStep + 1 < kLevels) run_levels<kNetwork, kLevels, kStep + 1>(table, node);
  }
};

template <class F, Network kNetwork, StreamedShape kShape>
ZKS_DEVICE void run(const StreamedPass<F, kNetwork, kShape>& job) {
  using Tile = StreamedTile<F, kShape>;
  constexpr bool kDescends = kNetwork == Network::kCooleyTukey;
  const StreamedOperands<F>& operands = job.operands;
  const auto at = Tile::place_of(operands, blockIdx.x);
  Tile tile;
  Tile::template start_loads<kNetwork>(operands, blockIdx.x);
  tile.template run_from_memory<kNetwork>(operands, at);
  tile.template run_last_round<kNetwork>(operands, at);
  if constexpr (kDescends && kShape.log_run == 0) {
    tile.store_through_tile(operands, blockIdx.x);
  } else {
    tile.template store_from_registers<kDescends ? 0 : Tile::kTop>(operands.args, at);
  }
}

template <class F, StreamedShape kShape>
ZKS_DEVICE void run(const FusedPasses<F, kShape>& job) {
  using Tile = StreamedTile<F, kShape>;
  constexpr Network kInverse = Network::kGentlemanSande;
  constexpr Network kForward = Network::kCooleyTukey;
  const uint32_t cosets = 1U << job.forward.args.pass.first_stage;
  uint32_t& next = reinterpret_cast<uint32_t*>(block_memory())[job.offset_of(1 << job.kLogTile)];
  Tile::template start_loads<kInverse>(job.inverse, blockIdx.x);
#pragma unroll 1
  for (uint32_t number = blockIdx.x; number < job.inverse.tiles;) {
    auto at = Tile::place_of(job.inverse, number);
    Tile coefficients;
    coefficients.template run_from_memory<kInverse>(job.inverse, at);
    if (threadIdx.x == 0) next = gridDim.x + atomicAdd(job.tiles_taken, 1);
    coefficients.template run_last_round<kInverse>(job.inverse, at);
#pragma unroll 1
    for (; at.outer < cosets; ++at.outer) {
      Tile tile = coefficients;
      tile.template run_until_last<kForward, Tile::kTop>(job.forward, at);
      number = next;
      __syncthreads();
      if (at.outer + 1 == cosets && number < job.inverse.tiles)
        Tile::template start_loads<kInverse>(job.inverse, number);
      tile.template run_last_round<kForward>(job.forward, at);
      tile.template store_from_registers<0>(job.forward.args, at);
    }
  }
}

}  // namespace zks
