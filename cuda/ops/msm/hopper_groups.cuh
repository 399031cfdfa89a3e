// Batched affine additions of the groups of groups.hpp, by warps that stay in step.
//
// All rounds share one loop, and the rest of each piece has a kernel of its own: code that outgrows the instruction
// cache loses more than affine additions gain.
#pragma once

#include "ops/msm/hopper_sums.cuh"

namespace zks {

// An array of a thread's own. The lanes of a warp have their 16-byte units side by side.
template <class T>
struct LaneArray {
  static constexpr uint32_t kUnits = sizeof(T) / 16;

  Fragment* first;

  ZKS_DEVICE T get(uint32_t i) const {
    Fragment units[kUnits];
    ZKS_UNROLL
    for (uint32_t k = 0; k < kUnits; ++k) units[k] = load_once(first + i * kUnits * kWarpLanes + k * kWarpLanes);
    return reinterpret<T>(units);
  }

  ZKS_DEVICE void set(uint32_t i, const T& value) const {
    Fragment units[kUnits];
    memcpy(units, &value, sizeof(T));
    ZKS_UNROLL
    for (uint32_t k = 0; k < kUnits; ++k) store_once(first + i * kUnits * kWarpLanes + k * kWarpLanes, units[k]);
  }
};

// The line through two points of which one may be infinity, or which may have the same x.
template <class F>
struct Secant {
  enum Kind : uint8_t { kChord, kTangent, kNone };

  Kind kind;
  // The denominator of the slope, or one, so that it never spoils a batch.
  F run;

  ZKS_DEVICE static bool may_be_special(const F& ax, const F& bx, const F& dx) {
    return tensor::may_be_zero(ax) || tensor::may_be_zero(bx) || tensor::may_be_zero(dx);
  }

  ZKS_DEVICE static Secant through(const Affine<F>& a, const Affine<F>& b, const F& dx) {
    if (a.is_infinity() || b.is_infinity()) return {kNone, F::one()};
    if (!dx.is_zero()) return {kChord, dx};
    const F y_sum = a.y + b.y;
    return y_sum.is_zero() ? Secant{kNone, F::one()} : Secant{kTangent, y_sum};
  }
};

// One round of a thread's batch: it adds `pairs` pairs of points with one inversion, by Montgomery's trick.
template <CurveGroup G>
struct GroupRound {
  using F = typename HotLoop<G>::F;
  // In G2 the registers are better spent on the products.
  static constexpr bool kLoadsAhead = sizeof(F) <= 48;

  const Affine<F>* points;
  // The first round reads the points of these entries. The others have none, and read `in`.
  const uint2* entries;
  LaneArray<F> in;
  // The place of each sum first holds the product of the denominators before it.
  LaneArray<F> out;
  // If not null, the sums go here instead, a warp apart.
  Affine<F>* results;
  int pairs;

  ZKS_DEVICE void run() const {
    const F product = multiply_up();
    const F inverse = reinterpret<F>(reinterpret<typename F::Called>(product).inverse());
    __syncwarp();
    add_down(inverse);
  }

 private:
  enum Coordinate : uint8_t { kX, kY };

  struct Pair {
    F first;
    F second;
  };

  ZKS_DEVICE int clamped(int pair) const { return max(0, min(pair, pairs - 1)); }
  ZKS_DEVICE uint2 entries_of(int pair) const {
    return entries != nullptr ? entries[clamped(pair) * kWarpLanes] : uint2{};
  }

  ZKS_DEVICE Pair fetch(int pair, uint2 named, Coordinate which) const {
    if (entries == nullptr) return {in.get(4 * clamped(pair) + which), in.get(4 * clamped(pair) + 2 + which)};
    return {load(&points[named.x & ~kNegative].x + which), load(&points[named.y & ~kNegative].x + which)};
  }

  ZKS_DEVICE static Affine<F> signed_point(const F& x, const F& y, uint32_t entry) {
    return Affine<F>{x, y}.negated_if((entry & kNegative) != 0);
  }

  ZKS_DEVICE void put(int pair, const Affine<F>& sum) const {
    if (results != nullptr) return store(results + pair * kWarpLanes, sum);
    out.set(2 * pair, sum.x);
    out.set(2 * pair + 1, sum.y);
  }

  ZKS_DEVICE F multiply_up() const {
    F product = F::one();
    uint2 named = entries_of(0);
    uint2 next = entries_of(1);
    Pair xs = fetch(0, named, kX);
#pragma unroll 1
    for (int pair = 0; pair < pairs; ++pair) {
      F run = xs.second - xs.first;
      if (Secant<F>::may_be_special(xs.first, xs.second, run)) [[unlikely]] {
        const Pair ys = fetch(pair, named, kY);
        run = Secant<F>::through(signed_point(xs.first, ys.first, named.x), signed_point(xs.second, ys.second, named.y),
                                 run)
                  .run;
      }
      named = next;
      xs = fetch(pair + 1, named, kX);
      next = entries_of(pair + 2);
      out.set(2 * pair, product);
      __syncwarp();
      product = tensor::product(product, run);
    }
    return product;
  }

  ZKS_DEVICE void add_down(F inverse) const {
    uint2 named;
    uint2 next = entries_of(pairs - 1);
    Pair xs;
    Pair ys;
    F before;
    const auto start_loads = [&](int pair) {
      named = next;
      xs = fetch(pair, named, kX);
      ys = fetch(pair, named, kY);
      before = out.get(2 * clamped(pair));
      next = entries_of(pair - 1);
    };
    if (kLoadsAhead) start_loads(pairs - 1);
#pragma unroll 1
    for (int pair = pairs - 1; pair >= 0; --pair) {
      if (!kLoadsAhead) start_loads(pair);
      Affine<F> a{xs.first, ys.first};
      Affine<F> b{xs.second, ys.second};
      if (entries != nullptr) {
        a = signed_point(a.x, a.y, named.x);
        b = signed_point(b.x, b.y, named.y);
      }
      Secant<F> line{Secant<F>::kChord, b.x - a.x};
      F rise = b.y - a.y;
      if (in_any_lane(Secant<F>::may_be_special(a.x, b.x, line.run))) [[unlikely]] {
        line = Secant<F>::through(a, b, line.run);
        if (line.kind == Secant<F>::kNone) put(pair, a.is_infinity() ? b : b.is_infinity() ? a : Affine<F>{});
        if (in_any_lane(line.kind == Secant<F>::kTangent)) {
          const F of_tangent = tangent_rise(a.x);
          if (line.kind == Secant<F>::kTangent) rise = of_tangent;
        }
        __syncwarp();
      }
      const F x_sum = a.x + b.x;
      const F inverse_run = tensor::product(inverse, before);
      inverse = tensor::product(inverse, line.run);
      const F slope = tensor::product(rise, inverse_run);
      if (kLoadsAhead) start_loads(pair - 1);
      const F x = tensor::square(slope) - x_sum;
      const F y = tensor::product(slope, a.x - x) - a.y;
      if (line.kind != Secant<F>::kNone) put(pair, {x, y});
    }
  }
};

// A row is a group for each lane. Each warp takes an even share of the wave's rows, in even batches.
template <CurveGroup G>
ZKS_DEVICE void run(const AddGroups<G>& job) {
  using F = typename HotLoop<G>::F;
  constexpr uint32_t kPointUnits = 2 * LaneArray<F>::kUnits;
  const Wave wave = job.in.index->wave(job.in.wave);
  const uint32_t warp = (blockIdx.x * kAddingThreads + threadIdx.x) / kWarpLanes;
  const uint32_t warps = gridDim.x * kAddingThreads / kWarpLanes;
  const uint64_t all_rows = ceil_div(wave.end_group - wave.first_group, kWarpLanes);
  const auto end_row = static_cast<uint32_t>(all_rows * (warp + 1) / warps);

  const uint32_t stride = job.batch * kWarpLanes;
  Fragment* memory = reinterpret_cast<Fragment*>(job.rounds.get()) +
                     size_t{warp} * stride * GroupPlan::units_per_group(sizeof(Affine<F>));
  uint2* entries = reinterpret_cast<uint2*>(memory) + lane_index();
  const LaneArray<F> larger{memory + 2 * stride + lane_index()};
  const LaneArray<F> smaller{larger.first + 4 * kPointUnits * stride};

  for (auto row = static_cast<uint32_t>(all_rows * warp / warps); row < end_row;) {
    const auto rows = static_cast<uint32_t>((end_row - row) / ((end_row - row + job.batch - 1) / job.batch));
#pragma unroll 2
    for (uint32_t i = 0; i < rows; ++i) {
      const uint32_t group = min(wave.first_group + (row + i) * kWarpLanes + lane_index(), wave.end_group - 1);
      const auto [piece, group_in_piece] = job.in.index->place_of(group);
      const uint32_t* own = job.in.entries + job.in.pieces[piece].start + group_in_piece * kGroupEntries;
      uint2 pairs[kGroupEntries / 2];
      ZKS_UNROLL
      for (uint32_t k = 0; k < kGroupEntries / 2; ++k) pairs[k] = {own[2 * k], own[2 * k + 1]};
      ZKS_UNROLL
      for (uint32_t k = 0; k < kGroupEntries / 2; ++k) entries[(i * kGroupEntries / 2 + k) * kWarpLanes] = pairs[k];
    }
#pragma unroll 1
    for (uint32_t round = 0; round < kGroupRounds; ++round) {
      const GroupRound<G> step{.points = job.in.points,
                               .entries = round == 0 ? entries : nullptr,
                               .in = round == 1 ? larger : smaller,
                               .out = round == 1 ? smaller : larger,
                               .results = round == 2 ? job.in.group_sums + row * kWarpLanes + lane_index() : nullptr,
                               .pairs = static_cast<int>(rows * kGroupEntries / 2 >> round)};
      step.run();
    }
    row += rows;
  }
}

}  // namespace zks
