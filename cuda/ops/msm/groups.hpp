// How the entries of pieces are dealt to batched affine additions on Hopper.
//
// A piece of n entries starts with n / 8 groups of eight, each of which three rounds of additions turn into one point.
// The groups of all pieces are numbered in order, so that any distribution of scalars loads all warps evenly. Their
// sums wait in scratch for the kernel that finishes the pieces; if there are too many for that, both kernels run in
// waves.
#pragma once

#include "driver/hopper.hpp"
#include "launch/view.hpp"
#include "ops/msm/pieces.hpp"

namespace zks {

inline constexpr uint32_t kGroupRounds = 3;
inline constexpr uint32_t kGroupEntries = 1 << kGroupRounds;
inline constexpr uint32_t kMaxGroupsInPiece = Cutting::kMaxLength / kGroupEntries;

// The gathers of points of 64 bytes take longer than the products that affine additions save.
constexpr bool gains_from_groups(size_t point_bytes) { return point_bytes > 64; }

// Some consecutive pieces, and their groups.
struct Wave {
  uint32_t first_piece;
  uint32_t end_piece;
  uint32_t first_group;
  uint32_t end_group;
};

// Pieces come longest first, so those with equally many groups are neighbours, and this small table finds any group.
struct GroupIndex {
  // Entry k is for the pieces with k groups. They end where those with k - 1 begin.
  uint32_t first_piece[kMaxGroupsInPiece + 1];
  uint32_t first_group[kMaxGroupsInPiece + 1];
  uint32_t pieces;
  // About so many, or zero if there are too few groups to pay for inversions. Then no piece is taken to have any.
  uint32_t groups_per_wave;

  struct Place {
    uint32_t piece;
    uint32_t group_in_piece;
  };

  ZKS_INLINE uint32_t groups() const { return first_group[0]; }
  ZKS_INLINE uint32_t groups_in(uint32_t length) const { return groups_per_wave != 0 ? length / kGroupEntries : 0; }

  ZKS_INLINE uint32_t first_group_of(uint32_t piece, uint32_t its_groups) const {
    return first_group[its_groups] + (piece - first_piece[its_groups]) * its_groups;
  }

  // For a group that exists.
  ZKS_INLINE Place place_of(uint32_t group) const {
    uint32_t k = 0;
    ZKS_UNROLL
    for (uint32_t step = (kMaxGroupsInPiece + 1) / 2; step > 0; step /= 2)
      k += first_group[k + step - 1] > group ? step : 0;
    return {first_piece[k] + (group - first_group[k]) / k, (group - first_group[k]) % k};
  }

  // A wave ends with a whole piece, so it may have up to kMaxGroupsInPiece groups more than the others.
  ZKS_INLINE Wave wave(uint32_t number) const {
    Wave own{0, pieces, 0, groups_per_wave != 0 ? groups() : 0};
    if (number > 0) find_start(number, own.first_piece, own.first_group);
    find_start(number + 1, own.end_piece, own.end_group);
    return own;
  }

 private:
  ZKS_INLINE void find_start(uint32_t wave, uint32_t& piece, uint32_t& group) const {
    const uint64_t wanted = uint64_t{wave} * groups_per_wave;
    const bool exists = groups_per_wave != 0 && wanted < groups();
    const Place place = exists ? place_of(static_cast<uint32_t>(wanted)) : Place{pieces, 0};
    piece = place.piece;
    group = exists ? static_cast<uint32_t>(wanted) - place.group_in_piece : groups_per_wave != 0 ? groups() : 0;
  }
};

// The sizes of the scratch. Zero threads add in XYZZ only.
struct GroupPlan {
  uint32_t threads;
  // So many groups of a thread share their inversions.
  uint32_t batch;
  // The most groups of a wave, and the fewest in all that are worth it.
  uint32_t wave_groups;
  uint32_t min_groups;
  uint32_t waves;

  // In 16 bytes, for each group of a batch: its entries, and the 4 and 2 points after the first two rounds.
  ZKS_INLINE static constexpr uint32_t units_per_group(uint32_t point_bytes) { return 2 + 6 * point_bytes / 16; }

  size_t rounds_bytes(size_t point_bytes) const { return size_t{threads} * batch * units_per_group(point_bytes) * 16; }
  // A warp's last lanes may write past the wave's end.
  size_t sums_bytes(size_t point_bytes) const {
    return (size_t{wave_groups} + kMaxGroupsInPiece + kWarpLanes) * point_bytes;
  }
  size_t bytes(size_t point_bytes) const {
    return threads != 0 ? rounds_bytes(point_bytes) + sums_bytes(point_bytes) : 0;
  }
};

// Thread k of one block finds where the pieces with k groups start, and then the first numbers their groups.
struct IndexGroups {
  static constexpr size_t kCost = 1;

  ReadView<Piece> pieces;
  ReadView<Totals> totals;
  WriteView<GroupIndex> index;
  GroupPlan plan;

  static Grid grid() { return {1, kMaxGroupsInPiece + 1, 2}; }

  ZKS_HD void operator()(uint32_t phase, uint64_t /*block*/, uint32_t thread, std::byte* /*shared*/) const {
    if (phase == 0) index->first_piece[thread] = first_shorter_than((thread + 1) * kGroupEntries);
    if (phase == 0 || thread != 0) return;
    uint32_t groups = 0;
    for (uint32_t k = kMaxGroupsInPiece; k > 0; --k) {
      index->first_group[k] = groups;
      groups += (index->first_piece[k - 1] - index->first_piece[k]) * k;
    }
    index->first_group[0] = groups;
    index->pieces = totals->pieces;
    index->groups_per_wave =
        groups > plan.min_groups ? static_cast<uint32_t>(ceil_div(groups, ceil_div(groups, plan.wave_groups))) : 0;
  }

 private:
  ZKS_INLINE uint32_t first_shorter_than(uint32_t length) const {
    uint32_t begin = 0;
    for (uint32_t end = totals->pieces; begin < end;) {
      const uint32_t middle = begin + (end - begin) / 2;
      if (pieces[middle].length < length) {
        end = middle;
      } else {
        begin = middle + 1;
      }
    }
    return begin;
  }
};

}  // namespace zks
