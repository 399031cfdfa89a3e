// From pieces to buckets. This is Pippenger's bucket method, as Bernstein, Doumen,
// Lange and Oosterwijk (2012) describe it, with signed digits. Coordinates may be lazy (see prime_field.hpp)
// throughout.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/curve/group.hpp"
#include "ops/msm/pieces.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// For the kernels that do nearly all the arithmetic.
template <CurveGroup G>
struct HotLoop {
  using F = typename G::Coordinate::Inline;
  using Point = Xyzz<F>;

  static constexpr uint32_t kMaxThreads = kAddingThreads;
  static constexpr uint32_t kMinBlocks = adding_blocks(sizeof(Affine<F>));
};

// A thread sums one piece.
template <CurveGroup G>
struct SumPieces : HotLoop<G> {
  using typename HotLoop<G>::F;
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 200;

  ReadView<Affine<F>> points;
  ReadView<uint32_t> entries;
  ReadView<Piece> pieces;
  ReadView<Totals> totals;
  WriteView<Point> sums;

  ZKS_HD void operator()(uint64_t thread) const {
    if (thread >= totals->pieces) return;
    const Piece piece = load(pieces + thread);
    Point sum = piece.seed == kNoSeed ? Point::infinity() : load(sums + piece.seed);
    const uint32_t end = piece.start + piece.length;
    uint32_t next = piece.length > 0 ? entries[piece.start] : 0;
    for (uint32_t i = piece.start; i < end;) {
      const uint32_t entry = next;
      if (++i < end) next = entries[i];
      const Affine<F> point = load(points + (entry & ~kNegative));
      const bool is_second = i == piece.start + 2 && piece.seed == kNoSeed;
      sum.add(point.negated_if((entry & kNegative) != 0), is_second);
    }
    store(sums + piece.target, sum);
  }
};

// A thread adds a pair of slots and goes up their bucket's binary tree. Of the two threads that meet at a node, the
// first leaves its sum and stops, and the second goes on. So one launch serves any depth, and nobody waits.
template <CurveGroup G>
struct MergeSlots : HotLoop<G> {
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 28;

  WriteView<Merge> merges;
  ReadView<Totals> totals;
  WriteView<Point> buckets;
  WriteView<Point> slots;

  ZKS_HD void operator()(uint64_t thread) const {
    if (2 * thread >= totals->slots) return;
    const Merge& merge = merges[thread];
    const uint32_t count = merge.slots;
    Point* own = slots + merge.first_slot;
    auto position = static_cast<uint32_t>(2 * thread - merge.first_slot);
    Point sum = load(own + position);
    for (uint32_t width = 1; width < count; width *= 2) {
      const uint32_t sibling = position ^ width;
      if (sibling >= count) continue;
      if (width > 1) {
        store(own + position, sum);
        if (increment_and_publish(&merges[(merge.first_slot + (position | width)) / 2].arrivals) == 0) return;
      }
      sum.add(load(own + sibling));
      position &= ~width;
    }
    store(buckets + merge.bucket, sum);
  }
};

}  // namespace zks
