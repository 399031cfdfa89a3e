// The Cooley-Tukey network over points. A product by a twiddle takes about 1,900 field products, so memory costs
// nothing beside it: each stage is a launch, the points are affine between stages, and any order is a way to address
// them.
//
// Threads are numbered by row first. Those with the same twiddle are then neighbours, and take the same branches.
#pragma once

#include "launch/view.hpp"
#include "math/curve/endomorphism.hpp"
#include "ops/point_ntt/columns.hpp"

namespace zks {

// Stage s cuts a column into 2^s blocks. A thread takes a from a block's lower half and b from its upper, and leaves
// a + t * b and a - t * b, for the block's twiddle t. That of block 0 is one. With 8 rows:
//
//   row        0 1 2 3 4 5 6 7
//   stage 0    a a a a b b b b      t = 1
//   stage 1    a a b b a a b b      t = 1, w^2
//   stage 2    a b a b a b a b      t = 1, w^2, w, w^3
template <CurveGroup G>
struct PointButterflies {
  static constexpr size_t kCost = 1900;
  static constexpr uint32_t kMaxThreads = 64;
  static constexpr uint32_t kMinBlocks = 6;

  WriteView<AffineOf<G>> points;
  ReadView<typename G::Scalar> twiddles;
  PointColumns columns;
  uint32_t stage;
  Endomorphism<G> endomorphism;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t column = thread % columns.count;
    const uint64_t butterfly = thread / columns.count;
    const uint32_t log_half = columns.log_rows - 1 - stage;
    const uint64_t block = butterfly >> log_half;
    const uint64_t row = butterfly + (block << log_half);
    AffineOf<G>* places[] = {points + columns.position(column, row),
                             points + columns.position(column, row + pow2(log_half))};

    const AffineOf<G> b = load(places[1]);
    XyzzOf<G> product = block == 0 ? XyzzOf<G>::from(b) : endomorphism.multiply(b, load(twiddles + block));
    XyzzOf<G> results[2];
    ZKS_ROLLED
    for (XyzzOf<G>& result : results) {
      result = product;
      result.add(load(places[0]));
      product.y = -product.y;
    }
    typename G::Coordinate prefix[2];
    to_affine(results, prefix, 2, [&](size_t i, const AffineOf<G>& point) { store(places[i], point); });
  }
};

// A thread multiplies one point by its row's factor.
template <CurveGroup G>
struct ScalePoints {
  static constexpr size_t kCost = PointButterflies<G>::kCost;
  static constexpr uint32_t kMaxThreads = PointButterflies<G>::kMaxThreads;
  static constexpr uint32_t kMinBlocks = PointButterflies<G>::kMinBlocks;

  WriteView<AffineOf<G>> points;
  ReadView<typename G::Scalar> factors;
  PointColumns columns;
  Endomorphism<G> endomorphism;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t row = thread / columns.count;
    AffineOf<G>* place = points + columns.position(thread % columns.count, row);
    const XyzzOf<G> product = endomorphism.multiply(load(place), load(factors + row));
    store(place, product.to_affine(product.zzz.inverse()));
  }
};

// Of the threads of two rows that change places, that of the lower one moves both.
template <CurveGroup G>
struct ReversePoints {
  static constexpr size_t kCost = 1;

  WriteView<AffineOf<G>> points;
  PointColumns columns;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t row = thread / columns.count;
    const uint64_t other_row = reverse_bits(row, columns.log_rows);
    if (other_row <= row) return;
    AffineOf<G>* own = points + columns.position(thread % columns.count, row);
    AffineOf<G>* other = points + columns.position(thread % columns.count, other_row);
    const AffineOf<G> moved = load(own);
    store(own, load(other));
    store(other, moved);
  }
};

}  // namespace zks
