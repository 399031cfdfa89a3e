// Additions in XYZZ by warps that stay in step, as tensor-core products need.
//
// No lane can take a branch of its own for a special case. A doubling goes through the formulas of an addition, with
// the tangent's slope. A lane whose result is known beforehand keeps it in memory, and computes garbage meanwhile.
#pragma once

#include "ops/msm/hopper_jobs.hpp"
#include "ops/msm/tensor_products.cuh"

namespace zks {

// 3x^2, the numerator of the tangent's slope.
template <class F>
ZKS_DEVICE F tangent_rise(const F& x) {
  const F xx = tensor::square(x);
  return xx + xx + xx;
}

// As Xyzz::add_differences, for points that are not infinity. Opposite points leave zz = 0 by themselves. Loads that
// `with_registers_to_spare` starts have two products to hide behind.
template <class F, class Callback>
ZKS_DEVICE void add_differences(Xyzz<F>& sum, F dx, F dy, bool is_garbage, bool is_affine,
                                Callback with_registers_to_spare) {
  bool doubles = false;
  if (in_any_lane(tensor::may_be_zero(dx) && tensor::may_be_zero(dy) && !is_garbage)) [[unlikely]] {
    const F rise = tangent_rise(sum.x);
    doubles = dx.is_zero() && dy.is_zero();
    if (doubles) {
      dx = sum.y + sum.y;
      dy = rise;
    }
  }
  const F dx2 = tensor::square(dx);
  const F q = tensor::product(sum.x, dx2);
  const F dx3 = tensor::product(dx, dx2);
  sum.x = tensor::square(dy) - dx3 - q - q;
  if (doubles) [[unlikely]]
    sum.x = sum.x + dx3;
  sum.y = tensor::product_difference(dy, q - sum.x, sum.y, dx3);
  with_registers_to_spare();
  if (is_affine) {
    sum.zz = dx2;
    sum.zzz = dx3;
  } else {
    sum.zz = tensor::product(sum.zz, dx2);
    sum.zzz = tensor::product(sum.zzz, dx3);
  }
}

// The points that one piece adds up, read one at a time with the entry after each in flight.
template <CurveGroup G>
class Summands {
  using F = typename HotLoop<G>::F;

 public:
  ZKS_DEVICE Summands(const WaveOperands<G>& in, const Piece& piece, uint32_t first_group, uint32_t groups)
      : in_(in),
        group_(first_group),
        end_group_(first_group + groups),
        position_(piece.start + groups * kGroupEntries),
        end_(piece.start + piece.length) {
    if (position_ < end_) entry_ = in.entries[position_];
  }

  ZKS_DEVICE uint32_t left() const { return end_group_ - group_ + end_ - position_; }

  // Starts to load the next one. Past the end it gives any point.
  ZKS_DEVICE void advance() {
    const bool is_group = group_ < end_group_;
    point_ = load(is_group ? in_.group_sums + group_ : in_.points + (entry_ & ~kNegative));
    is_negative_ = !is_group && (entry_ & kNegative) != 0;
    if (is_group) {
      ++group_;
    } else if (++position_ < end_) {
      entry_ = in_.entries[position_];
    }
  }

  ZKS_DEVICE Affine<F> point() const { return point_.negated_if(is_negative_); }

 private:
  const WaveOperands<G>& in_;
  uint32_t group_;
  uint32_t end_group_;
  uint32_t position_;
  uint32_t end_;
  uint32_t entry_ = 0;
  Affine<F> point_;
  bool is_negative_;
};

template <CurveGroup G>
ZKS_DEVICE void run(const SumPiecesInWarps<G>& job) {
  using F = typename HotLoop<G>::F;
  const GroupIndex* index = job.in.index;
  const Wave wave = index != nullptr ? index->wave(job.in.wave) : Wave{0, job.in.totals->pieces, 0, 0};
  const uint32_t own = wave.first_piece + blockIdx.x * kAddingThreads + threadIdx.x;
  if (own - lane_index() >= wave.end_piece) return;
  const bool exists = own < wave.end_piece;
  const Piece piece = exists ? load(job.in.pieces + own) : Piece{0, 0, 0, kNoSeed};
  const uint32_t groups = index != nullptr ? index->groups_in(piece.length) : 0;
  Summands<G> summands(job.in, piece, groups != 0 ? index->first_group_of(own, groups) - wave.first_group : 0, groups);

  Xyzz<F> sum = Xyzz<F>::infinity();
  uint32_t additions = summands.left();
  if (piece.seed != kNoSeed) {
    sum = load(job.sums + piece.seed);
  } else if (additions > 0) {
    summands.advance();
    sum = Xyzz<F>::from(summands.point());
    --additions;
  }
  summands.advance();
  const uint32_t most_additions = greatest_in_warp(additions);
  bool is_affine = !in_any_lane(piece.seed != kNoSeed);
#pragma unroll 1
  for (uint32_t i = 0;; ++i, is_affine = false) {
    Affine<F> point = summands.point();
    bool is_known = false;
    if (i == additions || (i < additions && (tensor::may_be_zero(point.y) || tensor::may_be_zero(sum.zz)))) {
      is_known = i < additions && (point.is_infinity() || sum.is_infinity());
      if (is_known && sum.is_infinity()) sum = Xyzz<F>::from(point);
      if (exists) store(job.sums + piece.target, sum);
    }
    if (i == most_additions) return;
    __syncwarp();
    if (!is_affine) point = {tensor::product(point.x, sum.zz), tensor::product(point.y, sum.zzz)};
    add_differences(sum, point.x - sum.x, point.y - sum.y, is_known || i >= additions, is_affine,
                    [&] { summands.advance(); });
    if (is_known) [[unlikely]]
      sum = load(job.sums + piece.target);
  }
}

template <CurveGroup G>
ZKS_DEVICE void run(const FoldInWarps<G>& job) {
  using F = typename HotLoop<G>::F;
  const uint32_t own = blockIdx.x * kAddingThreads + threadIdx.x;
  Xyzz<F>* lower = job.buckets + job.fold.target(own / job.fold.additions(), own % job.fold.additions());
  Xyzz<F> sum = own < job.additions ? load(lower) : Xyzz<F>::infinity();
  const Xyzz<F> other = own < job.additions ? load(lower + job.fold.distance()) : Xyzz<F>::infinity();
  const bool is_known = sum.is_infinity() || other.is_infinity();
  if (is_known && !other.is_infinity()) store(lower, other);
  if (!in_any_lane(!is_known)) return;
  // Rescaled to the common denominators, both are still the same points.
  const F other_x = tensor::product(other.x, sum.zz);
  const F other_y = tensor::product(other.y, sum.zzz);
  sum = {tensor::product(sum.x, other.zz), tensor::product(sum.y, other.zzz), tensor::product(sum.zz, other.zz),
         tensor::product(sum.zzz, other.zzz)};
  add_differences(sum, other_x - sum.x, other_y - sum.y, is_known, false, [] {});
  if (!is_known) store(lower, sum);
}

}  // namespace zks
