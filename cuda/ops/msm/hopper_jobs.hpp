// What the host gives the MSM's kernels for Hopper.
#pragma once

#include "driver/hopper.hpp"
#include "ops/msm/groups.hpp"
#include "ops/msm/reduce_kernels.hpp"

namespace zks {

template <CurveGroup G>
struct HopperLoop : HotLoop<G> {
  // The products are lazy. The only moduli that are too large for that, Pasta's, are cheap to reduce by anyway.
  static constexpr bool kExists = kHeadroomOf<typename G::Base::Params> >= kLazyHeadroom;
  static constexpr uint32_t kMinBlocks = hopper_blocks(sizeof(AffineOf<G>));
};

// The operands of one wave. Without an index there is a single wave, of all the pieces and no groups.
template <CurveGroup G>
struct WaveOperands {
  using F = typename HotLoop<G>::F;

  ReadView<Affine<F>> points;
  ReadView<uint32_t> entries;
  ReadView<Piece> pieces;
  ReadView<Totals> totals;
  ReadView<GroupIndex> index;
  WriteView<Affine<F>> group_sums;
  uint32_t wave;
};

// Each thread turns its groups into one point each.
template <CurveGroup G>
struct AddGroups : HopperLoop<G> {
  static constexpr bool kExists = HopperLoop<G>::kExists && gains_from_groups(sizeof(AffineOf<G>));

  WaveOperands<G> in;
  WriteView<std::byte> rounds;
  uint32_t batch;
};

// A thread sums one piece: its seed, the sums of its groups, and its other entries.
template <CurveGroup G>
struct SumPiecesInWarps : HopperLoop<G> {
  WaveOperands<G> in;
  WriteView<typename HotLoop<G>::Point> sums;
};

// As FoldBuckets. In G1 that is as fast, since a thread makes a single addition and mostly waits for its operands.
template <CurveGroup G>
struct FoldInWarps : HopperLoop<G> {
  static constexpr bool kExists = HopperLoop<G>::kExists && sizeof(typename G::Coordinate) > sizeof(typename G::Base);

  WriteView<typename HotLoop<G>::Point> buckets;
  FoldStep fold;
  uint32_t additions;
};

}  // namespace zks
