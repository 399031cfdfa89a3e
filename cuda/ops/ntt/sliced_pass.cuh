// One pass of a 256-bit transform on tensor cores (see slices.hpp and schedule.hpp).
//
// A team of eight warps takes a tile. In each of two rounds a warp holds eight of its 64 points, for all 16 lines, and
// runs three stages on them. The rounds meet in shared memory, where each lane at last picks up whole elements.
#pragma once

#include "driver/hopper.cuh"
#include "ops/ntt/sliced_jobs.hpp"

namespace zks {

// What lane 4g + t holds of one point: slice t of the lines g and g + 8.
struct SlicePair {
  Slice of_line[2];

  ZKS_DEVICE Fragment low_words() const { return {{of_line[0].low, of_line[1].low, of_line[0].high, of_line[1].high}}; }

  ZKS_DEVICE static SlicePair from(const Fragment& low, uint2 tops) {
    return {{{low.word[0], low.word[2], tops.x}, {low.word[1], low.word[3], tops.y}}};
  }

  ZKS_DEVICE SlicePair operator+(const SlicePair& other) const {
    return {{of_line[0] + other.of_line[0], of_line[1] + other.of_line[1]}};
  }

  ZKS_DEVICE SlicePair operator-(const SlicePair& other) const {
    return {{of_line[0] - other.of_line[0], of_line[1] - other.of_line[1]}};
  }
};

// What a lane holds of a SliceMatrix.
class SliceTwiddle {
 public:
  ZKS_DEVICE explicit SliceTwiddle(const SliceMatrix& matrix) {
    ZKS_UNROLL
    for (uint32_t i = 0; i < SliceMatrix::kLoads; ++i) parts_[i] = load<Fragment>(matrix.words[i][lane_index()]);
  }

  ZKS_DEVICE SlicePair times(const SlicePair& x, bool has_tops) const {
    uint32_t digits[2][SliceMatrix::kSteps];
    ZKS_UNROLL
    for (uint32_t step = 0; step < SliceMatrix::kSteps; ++step) {
      Fragment sums = multiply_bytes(x.low_words(), word(step, 0), word(step, 1));
      if (has_tops) multiply_more_bytes(sums, x.of_line[0].top, x.of_line[1].top, word(step, 2));
      digits[0][step] = sums.word[0] + (sums.word[1] << 8);
      digits[1][step] = sums.word[2] + (sums.word[3] << 8);
    }
    return {{Slice::of_digits(digits[0]), Slice::of_digits(digits[1])}};
  }

 private:
  ZKS_DEVICE uint32_t word(uint32_t step, uint32_t of_slice) const {
    return parts_[SliceMatrix::word_for(step, of_slice) / 4].word[SliceMatrix::word_for(step, of_slice) % 4];
  }

  Fragment parts_[SliceMatrix::kLoads];
};

template <class F, Network kNetwork, SlicedKind kKind>
class SlicedTeam {
  using Job = SlicedOperands<F>;
  using P = typename F::Params;
  static constexpr bool kStartsAtTop = kNetwork == Network::kCooleyTukey;
  static constexpr uint32_t kHeld = 8;
  static constexpr uint32_t kRoundStages = 3;

 public:
  ZKS_DEVICE explicit SlicedTeam(const Job& job) : job_(job) {}

  // The block's two teams take the node's tiles from `first` on, `step` apart.
  ZKS_DEVICE void run(uint32_t node, uint32_t first, uint32_t end, uint32_t step) {
    first += team_;
    start_loading_matrices(node);
    await_previous_kernel();
    if (first < end) start_loads(node, first);
    await_copies();
    __syncthreads();
#pragma unroll 1
    for (uint32_t tile = first; tile < end; tile += step) {
      SlicePair held[kHeld];
      tile + step < end ? prefetch_input(node, tile + step) : admit_next_kernel();
      if (has_factors()) prefetch_factors(node, tile);
      take_loaded(held);
      run_round<kStartsAtTop>(held);
      sync_team<Job::kTeamThreads>(team_);
      put<kStartsAtTop>(held);
      sync_team<Job::kTeamThreads>(team_);
      take<!kStartsAtTop>(held);
      run_round<!kStartsAtTop>(held);
      put<!kStartsAtTop>(held);
      if (tile + step < end) start_loads(node, tile + step);
      settles_as_held() ? __syncwarp() : sync_team<Job::kTeamThreads>(team_);
      settle_and_store(node, tile);
    }
  }

 private:
  using Line = SlicedLines::Line;

  ZKS_DEVICE uint32_t stages() const { return kKind != SlicedKind::kShort ? Slicing::kLogPoints : job_.stages; }
  ZKS_DEVICE bool has_factors() const {
    return kKind == SlicedKind::kWithFactors || (kKind == SlicedKind::kShort && job_.factors != nullptr);
  }
  // Where the points of a line are neighbours in memory, a warp had better store neighbouring points.
  ZKS_DEVICE bool settles_as_held() const { return kStartsAtTop || !job_.lines.are_blocks; }
  ZKS_DEVICE static uint32_t slice_index() { return lane_index() % kSlicesPerElement; }
  // The first of this lane's two.
  ZKS_DEVICE static uint32_t line_index() { return lane_index() / kSlicesPerElement; }

  // The point that a warp holds at place i, in the round of the top three bits or in the other.
  template <bool kTop>
  ZKS_DEVICE uint32_t point_at(uint32_t i) const {
    return kTop ? kHeld * i + warp_ : kHeld * warp_ + i;
  }

  ZKS_DEVICE static uint32_t reversed_point(uint32_t point) {
    return SlicedLines::reversed(point, Slicing::kLogPoints);
  }

  ZKS_DEVICE const F* factor_of(const Line& line, uint32_t point) const {
    return job_.factors + (uint64_t{line.outer << Slicing::kLogPoints | point} << job_.log_inner_rows) +
           job_.width.divide(line.inner);
  }

  // Each thread names four elements that are usually neighbours.
  ZKS_DEVICE void prefetch_input(uint32_t node, uint32_t tile) const {
    const uint32_t thread = threadIdx.x % Job::kTeamThreads;
    const bool along_points = job_.lines.are_blocks && !job_.in.reversed;
    const Line line = job_.lines.line(node, tile, along_points ? thread / 16 : thread % 4 * 4);
    prefetch(job_.in.data + job_.lines.offset(job_.in, line) +
             (along_points ? thread % 16 * 4 : thread / 4) * job_.in.point_stride);
  }

  ZKS_DEVICE void prefetch_factors(uint32_t node, uint32_t tile) const {
    const uint32_t thread = threadIdx.x % Job::kTeamThreads;
    const bool along_points = job_.lines.are_blocks;
    prefetch(factor_of(job_.lines.line(node, tile, along_points ? thread / 16 : thread % 4 * 4),
                       along_points ? thread % 16 * 4 : thread / 4));
  }

  ZKS_DEVICE void start_loads(uint32_t node, uint32_t tile) {
    // Only a pass that starts with the last stage can read a reversed side.
    const bool reversed = !kStartsAtTop && job_.in.reversed;
    const uint32_t first = point_at<kStartsAtTop>(0);
    const uint64_t step = job_.in.point_stride * (kStartsAtTop || reversed ? kHeld : 1);
    const F* address = job_.in.data + job_.lines.offset(job_.in, job_.lines.line(node, tile, line_index())) +
                       (reversed ? reversed_point(first) : first) * job_.in.point_stride;
    const auto* own = reinterpret_cast<const std::byte*>(address) + slice_index() * sizeof(uint2);
    ZKS_UNROLL
    for (uint32_t i = 0; i < kHeld; ++i, own += step * sizeof(F)) {
      loaded_[i][0] = load<uint2>(own);
      loaded_[i][1] = load<uint2>(own + job_.in_half_tile * sizeof(F));
    }
  }

  ZKS_DEVICE void take_loaded(SlicePair (&held)[kHeld]) const {
    ZKS_UNROLL
    for (uint32_t i = 0; i < kHeld; ++i)
      held[i] = {{{loaded_[i][0].x, loaded_[i][0].y, 0}, {loaded_[i][1].x, loaded_[i][1].y, 0}}};
    if constexpr (kStartsAtTop) {
      // Every output is the first point of its butterflies, plus or minus products.
      const Slice bias = SliceBias<P>::slice(job_.bias, slice_index());
      ZKS_UNROLL
      for (uint32_t i = 0; i < (kKind != SlicedKind::kShort ? 1 : kHeld / 2); ++i)
        held[i] = held[i] + SlicePair{{bias, bias}};
    } else if (job_.in.reversed) {
      // They were loaded in the order of memory.
      std::swap(held[1], held[4]);
      std::swap(held[3], held[6]);
    }
  }

  // As a binary heap from index 1.
  ZKS_DEVICE void start_loading_matrices(uint32_t node) const {
    constexpr uint32_t kUnits = sizeof(SliceMatrix) / sizeof(Fragment);
    __syncthreads();
    for (uint32_t place = 1 + threadIdx.x / kWarpLanes; place < 1U << stages();
         place += Job::kMaxThreads / kWarpLanes) {
      const uint32_t stage = 31 - __clz(static_cast<int>(place));
      const SliceMatrix* matrix = job_.matrices + ((job_.first_node + node) << stage) + place - (1U << stage);
      ZKS_UNROLL
      for (uint32_t unit = 0; unit < kUnits; unit += kWarpLanes) {
        start_copy<sizeof(Fragment)>(
            reinterpret_cast<Fragment*>(block_memory()) + (place - 1) * kUnits + unit + lane_index(),
            reinterpret_cast<const Fragment*>(matrix) + unit + lane_index());
      }
    }
  }

  template <bool kTop>
  ZKS_DEVICE void run_round(SlicePair (&held)[kHeld]) const {
    const auto* heap = reinterpret_cast<const SliceMatrix*>(block_memory()) - 1;
    const uint32_t root = kTop ? 1 : kHeld + warp_;
    ZKS_UNROLL
    for (uint32_t step = 0; step < kRoundStages; ++step) {
      const uint32_t level = kStartsAtTop ? step : kRoundStages - 1 - step;
      if ((kTop ? level : kRoundStages + level) >= stages()) continue;
      const uint32_t half = kHeld / 2 >> level;
      ZKS_UNROLL
      for (uint32_t block = 0; block < 1U << level; ++block) {
        const SliceTwiddle twiddle(heap[(root << level) + block]);
        ZKS_UNROLL
        for (uint32_t i = 0; i < half; ++i) {
          SlicePair& a = held[2 * half * block + i];
          SlicePair& b = held[2 * half * block + i + half];
          const SlicePair addend = kStartsAtTop ? twiddle.times(b, !kTop || level > 0) : b;
          b = kStartsAtTop ? a - addend : twiddle.times(a - addend, true);
          a = a + addend;
        }
      }
    }
  }

  ZKS_DEVICE std::byte* memory_of(uint32_t point) const {
    return block_memory() + Job::kMatricesBytes + team_ * Job::kTileBytes + point * Job::kPointBytes +
           point / kHeld * 16;
  }

  ZKS_DEVICE Fragment* low_words_of(uint32_t point, uint32_t lane) const {
    return reinterpret_cast<Fragment*>(memory_of(point)) + lane;
  }

  // Neighbouring lines are kept 64 bytes apart, for the banks' sake.
  ZKS_DEVICE uint2* tops_of(uint32_t point, uint32_t lane) const {
    const uint32_t place = (lane & ~12U) | (lane & 4) << 1 | (lane & 8) >> 1;
    return reinterpret_cast<uint2*>(low_words_of(point, kWarpLanes)) + place;
  }

  template <bool kTop>
  ZKS_DEVICE void put(const SlicePair (&held)[kHeld]) const {
    ZKS_UNROLL
    for (uint32_t i = 0; i < kHeld; ++i) {
      store(low_words_of(point_at<kTop>(i), lane_index()), held[i].low_words());
      *tops_of(point_at<kTop>(i), lane_index()) = {held[i].of_line[0].top, held[i].of_line[1].top};
    }
  }

  template <bool kTop>
  ZKS_DEVICE void take(SlicePair (&held)[kHeld]) const {
    ZKS_UNROLL
    for (uint32_t i = 0; i < kHeld; ++i) {
      const uint32_t point = point_at<kTop>(i);
      held[i] = SlicePair::from(load(low_words_of(point, lane_index())), *tops_of(point, lane_index()));
    }
  }

  // A lane keeps its two lines, and takes two of the warp's points.
  ZKS_DEVICE void settle_and_store(uint32_t node, uint32_t tile) const {
    constexpr U256 kP = P::kModulus;
    const Line line = job_.lines.line(node, tile, line_index());
    F* const output = job_.out.data + job_.lines.offset(job_.out, line);
    const uint32_t first_lane = line_index() * kSlicesPerElement;
#pragma unroll 1
    for (uint32_t i = slice_index(); i < kHeld; i += kSlicesPerElement) {
      const uint32_t point = !kStartsAtTop && settles_as_held() ? point_at<true>(i) : point_at<false>(i);
      U256 factors[2];
      if (has_factors()) {
        factors[0] = load(factor_of(line, point)).value;
        factors[1] = load(factor_of(job_.lines.line(node, tile, line_index() + Slicing::kLines / 2), point)).value;
      }
      Slice slices[2][kSlicesPerElement];
      const auto tops = load<Integer<2 * kSlicesPerElement>>(tops_of(point, first_lane));
      ZKS_UNROLL
      for (uint32_t t = 0; t < kSlicesPerElement; ++t) {
        const SlicePair pair =
            SlicePair::from(load(low_words_of(point, first_lane + t)), {tops.word[2 * t], tops.word[2 * t + 1]});
        slices[0][t] = pair.of_line[0];
        slices[1][t] = pair.of_line[1];
      }
      const uint64_t offset =
          (kStartsAtTop && job_.out.reversed ? reversed_point(point) : point) * job_.out.point_stride;
      ZKS_UNROLL
      for (uint32_t which = 0; which < 2; ++which) {
        U256 value = settle<P>(slices[which]);
        if (has_factors()) value = Montgomery32<P>::product(factors[which], value);
        if (job_.reduces) value = reduce_once(value, kP);
        store(output + offset + which * job_.out_half_tile, value);
      }
    }
  }

  const Job& job_;
  const uint32_t team_ = threadIdx.x / Job::kTeamThreads;
  const uint32_t warp_ = threadIdx.x % Job::kTeamThreads / kWarpLanes;
  // The next tile, on its way from memory.
  uint2 loaded_[kHeld][2];
};

template <class F, Network kNetwork, SlicedKind kKind>
ZKS_DEVICE void run(const SlicedPass<F, kNetwork, kKind>& job) {
  SlicedTeam<F, kNetwork, kKind> team(job);
  // With one node, blocks that run together take neighbouring tiles. With more, a range of tiles meets the fewest.
  const bool interleaves = job.lines.log_nodes == 0;
  const uint32_t share = (job.tiles() + 2 * gridDim.x - 1) / (2 * gridDim.x) * 2;
  const uint32_t end = interleaves ? job.tiles() : min(job.tiles(), (blockIdx.x + 1) * share);
  for (uint32_t tile = blockIdx.x * (interleaves ? 2 : share); tile < end;) {
    const uint32_t node = tile / job.tiles_per_node;
    const uint32_t start = node * job.tiles_per_node;
    team.run(node, tile - start, min(end - start, job.tiles_per_node), interleaves ? 2 * gridDim.x : 2);
    tile = start + job.tiles_per_node;
  }
}

}  // namespace zks
