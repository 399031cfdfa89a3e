// Sums pieces with batched affine additions: five products and a square each, against eight and two, once many share
// an inversion by Montgomery's trick (1987).
#pragma once

#include "ops/msm/kernels.hpp"

namespace zks {

// A thread takes every `threads`-th piece, several at a time. In each round it adds all their points in pairs, with one
// inversion, into its own scratch. When too few pairs are left to pay for an inversion, it finishes in XYZZ.
//
// The pieces are sorted by falling length, so threads have equal work and the first of a batch is its longest.
//
// A thread's scratch has a larger and a smaller part, and a row of each for every piece of the batch. A piece of 7
// entries:
//
//   entries    a b c d e f g
//   round 0    a+b c+d e+f g      into the larger part, whose rows have 2 * quarter slots
//   round 1    a..d e..g          into the smaller part, whose rows have `quarter`
//   round 2    a..g               into the larger part again
//
// Slot s of thread t is scratch[s * threads + t], so the threads of a warp touch neighbouring points.
template <CurveGroup G>
struct SumPiecesAffine : HotLoop<G> {
  using typename HotLoop<G>::F;
  using typename HotLoop<G>::Point;
  static constexpr size_t kCost = 1 << 13;

  ReadView<Affine<F>> points;
  ReadView<uint32_t> entries;
  ReadView<Piece> pieces;
  ReadView<Totals> totals;
  WriteView<Point> sums;
  // BatchedAffine::kSlots points for each thread, interleaved.
  WriteView<Affine<F>> scratch;
  uint32_t threads;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint32_t count = totals->pieces;
    for (auto first = static_cast<uint32_t>(thread); first < count;) {
      // A warp's first piece decides for all its lanes.
      const uint32_t longest = pieces[first & ~31U].length;
      const uint32_t quarter = longest / 4 + 1;
      Batch batch{scratch + thread, first,
                  lesser(BatchedAffine::kSlots / 3 / quarter, (count - first - 1) / threads + 1), quarter};
      for (; batch.size * (longest >> (batch.round + 1)) >= BatchedAffine::kMinPairs; ++batch.round) add_pairs(batch);
      for (uint32_t row = 0; row < batch.size; ++row) finish(batch, row);
      first += batch.size * threads;
    }
  }

 private:
  struct Batch {
    Affine<F>* slots;
    uint32_t first;
    uint32_t size;
    uint32_t quarter;
    uint32_t round = 0;
  };

  // What is left of one piece in the batch's round.
  struct Row {
    const uint32_t* entries;
    const Affine<F>* in;
    Affine<F>* out;
    uint32_t length;
  };

  struct Operand {
    const Affine<F>* address;
    bool negative;
  };

  // Rounds alternate between the first two thirds of the slots and the last.
  ZKS_INLINE Row row_of(const Batch& batch, uint32_t row) const {
    const Piece piece = load(pieces + batch.first + row * threads);
    Affine<F>* larger = batch.slots + 2 * row * batch.quarter * threads;
    Affine<F>* smaller = batch.slots + (BatchedAffine::kSlots / 3 * 2 + row * batch.quarter) * threads;
    const bool even = batch.round % 2 == 0;
    return {batch.round == 0 ? entries + piece.start : nullptr, even ? smaller : larger, even ? larger : smaller,
            (piece.length + (1U << batch.round) - 1) >> batch.round};
  }

  ZKS_INLINE Operand operand(const Row& row, uint32_t i) const {
    if (row.entries == nullptr) return {row.in + i * threads, false};
    const uint32_t entry = row.entries[i];
    return {points + (entry & ~kNegative), (entry & kNegative) != 0};
  }

  ZKS_INLINE static Affine<F> fetch(Operand operand) { return load(operand.address).negated_if(operand.negative); }

  // Whether the chord's formula may not apply: one may be infinity, or they may be equal or opposite.
  ZKS_INLINE static bool is_special(const F& ax, const F& bx, const F& dx) {
    return ax.is_zero() || bx.is_zero() || dx.is_zero();
  }

  // The slope's denominator for any two points. Zero if the sum needs no slope, and would spoil the batch.
  ZKS_INLINE static F special_denominator(const Affine<F>& a, const Affine<F>& b, const F& dx) {
    if (a.is_infinity() || b.is_infinity()) return F::zero();
    return dx.is_zero() ? a.y + b.y : dx;
  }

  // Going up, each sum's slot holds the product of the denominators before it. Coming down, that gives their inverses.
  ZKS_INLINE void add_pairs(const Batch& batch) const {
    F product = F::one();
    for (uint32_t index = 0; index < batch.size; ++index) {
      const Row row = row_of(batch, index);
      for (uint32_t i = 0; i < row.length / 2; ++i) {
        const Operand a = operand(row, 2 * i);
        const Operand b = operand(row, 2 * i + 1);
        const F ax = load(&a.address->x);
        const F bx = load(&b.address->x);
        F denominator = bx - ax;
        if (is_special(ax, bx, denominator)) [[unlikely]] {
          denominator = special_denominator(fetch(a), fetch(b), denominator);
          if (denominator.is_zero()) continue;
        }
        store(&row.out[i * threads].x, product);
        product = product * denominator;
      }
      if (row.length % 2 == 1) store(row.out + row.length / 2 * threads, fetch(operand(row, row.length - 1)));
    }
    F inverse = reinterpret<F>(reinterpret<typename F::Called>(product).inverse());
    for (uint32_t index = batch.size; index-- > 0;) {
      const Row row = row_of(batch, index);
      for (uint32_t i = row.length / 2; i-- > 0;) {
        const Affine<F> a = fetch(operand(row, 2 * i));
        const Affine<F> b = fetch(operand(row, 2 * i + 1));
        add_pair(a, b, row.out + i * threads, inverse);
      }
    }
  }

  ZKS_INLINE static void add_pair(const Affine<F>& a, const Affine<F>& b, Affine<F>* slot, F& inverse) {
    F denominator = b.x - a.x;
    F numerator = b.y - a.y;
    if (is_special(a.x, b.x, denominator)) [[unlikely]] {
      const bool same_x = denominator.is_zero();
      denominator = special_denominator(a, b, denominator);
      if (denominator.is_zero()) return store(slot, a.is_infinity() ? b : b.is_infinity() ? a : Affine<F>{});
      if (same_x) {
        const F xx = reinterpret<F>(reinterpret<typename F::Called>(a.x).square());
        numerator = xx + xx + xx;
      }
    }
    const F x_sum = a.x + b.x;
    const F slope = numerator * (inverse * load(&slot->x));
    inverse = inverse * denominator;
    const F x = slope.square() - x_sum;
    store(slot, Affine<F>{x, slope * (a.x - x) - a.y});
  }

  ZKS_INLINE void finish(const Batch& batch, uint32_t index) const {
    const Row row = row_of(batch, index);
    const Piece& piece = pieces[batch.first + index * threads];
    Point sum = piece.seed == kNoSeed ? Point::infinity() : load(sums + piece.seed);
    for (uint32_t i = 0; i < row.length; ++i) sum.add(fetch(operand(row, i)));
    store(sums + piece.target, sum);
  }
};

}  // namespace zks
