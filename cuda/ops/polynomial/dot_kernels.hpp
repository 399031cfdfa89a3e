// A matrix times vectors of weights. Summed over the rows, that evaluates each column; over the columns, it combines
// them.
#pragma once

#include "math/field/product_sum.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

// out[chunk][vector][k] = factor[vector][chunk] * (the sum over the chunk's s of matrix[k][s] * weight[vector][s]),
// where k is an index of the kept axis and s one of the summed axis.
//
// A block's threads form a grid of kept lanes by summed lanes. With 2 by 2 lanes and two dots for each thread, the
// threads a to d share a tile of the matrix like this, and then b's sums join a's and d's join c's:
//
//            s = 0 1 2 3 4 5
//   k = 0        a b a b a b
//       1        c d c d c d
//       2        a b a b a b
//       3        c d c d c d
//
// Neighbouring threads lie along whichever axis is contiguous in memory.
struct DotPass {
  static constexpr uint32_t kLogMaxThreads = 8;

  ReadBytes origin;
  Axis kept;
  Axis summed;
  // Whether the matrix is of the prime subfield.
  bool is_narrow;

  // Of each thread.
  int dots;
  uint32_t log_kept_lanes;
  uint32_t log_summed_lanes;
  bool summed_is_contiguous;
  // Of the kept axis.
  uint32_t tiles;
  uint64_t chunk_length;

  uint32_t vectors = 1;
  ReadBytes weights;
  // In elements, from one vector to the next.
  uint64_t weight_stride;
  // Whether every chunk takes the first weights.
  bool weights_repeat;
  // Null for ones.
  ReadBytes factors;
  uint64_t factor_vector_stride;
  uint64_t factor_chunk_stride;

  WriteBytes out;
  bool adds_to_out;

  // A weight is loaded once for all the dots of a thread, which pays if the elements are small.
  ZKS_INLINE static constexpr int dots_for(size_t element_bytes) { return element_bytes < 16 ? 4 : 1; }

  ZKS_INLINE uint32_t threads() const { return 1U << (log_kept_lanes + log_summed_lanes); }
  ZKS_INLINE uint64_t chunks() const { return ceil_div(summed.count, chunk_length); }
  // The sums, a halving for each bit of the summed lanes, and the results.
  ZKS_INLINE uint32_t phases() const { return log_summed_lanes + 2; }
};

template <ElementField F>
struct DotProducts {
  static constexpr uint32_t kMaxThreads = 1U << DotPass::kLogMaxThreads;
  static constexpr uint32_t kMinBlocks = 2;
  static constexpr size_t kCost = 8;

  DotPass pass;

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    const uint32_t summed_shift = pass.summed_is_contiguous ? 0 : pass.log_kept_lanes;
    const uint32_t summed_lane = thread >> summed_shift & low_mask(pass.log_summed_lanes);
    if (phase == 0) {
      if constexpr (ExtensionField<F>) {
        if (pass.is_narrow) return sum<typename F::Base>(place_of(block, thread), summed_lane, thread, shared);
      }
      sum<F>(place_of(block, thread), summed_lane, thread, shared);
    } else if (phase <= pass.log_summed_lanes) {
      const uint32_t half = 1U << (pass.log_summed_lanes - phase);
      if (summed_lane < half) join(thread, thread + (half << summed_shift), shared);
    } else if (summed_lane == 0) {
      finish(place_of(block, thread), thread, shared);
    }
  }

 private:
  struct Place {
    uint32_t vector;
    uint64_t chunk;
    // Of the thread's first dot.
    uint64_t kept;
  };

  // The blocks of all vectors read a tile at about the same time, so it comes from memory once.
  ZKS_INLINE Place place_of(uint32_t block, uint32_t thread) const {
    const uint32_t kept_shift = pass.summed_is_contiguous ? pass.log_summed_lanes : 0;
    const uint64_t tile = block / pass.vectors % pass.tiles;
    return {.vector = block % pass.vectors,
            .chunk = block / pass.vectors / pass.tiles,
            .kept = (tile * pass.dots << pass.log_kept_lanes) + (thread >> kept_shift & low_mask(pass.log_kept_lanes))};
  }

  ZKS_INLINE uint64_t kept_index(Place place, int dot) const { return place.kept + dot * pow2(pass.log_kept_lanes); }
  ZKS_INLINE uint32_t slot(uint32_t thread, int dot) const { return dot * pass.threads() + thread; }

  template <class Element>
  ZKS_INLINE void sum(Place place, uint32_t summed_lane, uint32_t thread, std::byte* shared) const {
    constexpr int kDots = DotPass::dots_for(sizeof(Element));
    // The terms that are loaded together, so that their latencies overlap.
    constexpr int kBatch = kOnDevice && sizeof(Element) < 16 ? 4 : 1;
    // A dot past the end repeats the last, and is dropped.
    const std::byte* lines[kDots];
    ZKS_UNROLL
    for (int dot = 0; dot < kDots; ++dot)
      lines[dot] = offset_by(pass.origin.get(), pass.kept.offset(lesser(kept_index(place, dot), pass.kept.count - 1)));
    const uint64_t begin = place.chunk * pass.chunk_length;
    const uint64_t length = place.kept < pass.kept.count ? lesser(pass.chunk_length, pass.summed.count - begin) : 0;
    const std::byte* weights =
        pass.weights + (place.vector * pass.weight_stride + (pass.weights_repeat ? 0 : begin)) * sizeof(F);

    ProductSum<F, Element> sums[kDots];
    const uint64_t lanes = pow2(pass.log_summed_lanes);
    uint64_t s = summed_lane;
    if constexpr (kBatch > 1) {
      for (; s + (kBatch - 1) * lanes < length; s += kBatch * lanes) add_terms<kBatch>(sums, lines, weights, begin, s);
    }
    for (; s < length; s += lanes) add_terms<1>(sums, lines, weights, begin, s);
    ZKS_UNROLL
    for (int dot = 0; dot < kDots; ++dot) set_item(shared, slot(thread, dot), sums[dot].total());
  }

  // From term `first` of the chunk that starts at `begin`.
  template <int kTerms, class Element, int kDots>
  ZKS_INLINE void add_terms(ProductSum<F, Element> (&sums)[kDots], const std::byte* const (&lines)[kDots],
                            const std::byte* weights, uint64_t begin, uint64_t first) const {
    Element elements[kTerms][kDots];
    F factors[kTerms];
    ZKS_UNROLL
    for (int term = 0; term < kTerms; ++term) {
      const uint64_t s = first + term * pow2(pass.log_summed_lanes);
      const uint64_t offset = pass.summed.offset(begin + s);
      ZKS_UNROLL
      for (int dot = 0; dot < kDots; ++dot) elements[term][dot] = load<Element>(offset_by(lines[dot], offset));
      factors[term] = item<F>(weights, s);
    }
    ZKS_UNROLL
    for (int term = 0; term < kTerms; ++term) {
      ZKS_UNROLL
      for (int dot = 0; dot < kDots; ++dot) sums[dot].add(factors[term], elements[term][dot]);
    }
  }

  ZKS_INLINE void join(uint32_t thread, uint32_t other, std::byte* shared) const {
    for (int dot = 0; dot < pass.dots; ++dot)
      set_item(shared, slot(thread, dot), item<F>(shared, slot(thread, dot)) + item<F>(shared, slot(other, dot)));
  }

  ZKS_INLINE void finish(Place place, uint32_t thread, const std::byte* shared) const {
    const uint64_t factor = place.vector * pass.factor_vector_stride + place.chunk * pass.factor_chunk_stride;
    for (int dot = 0; dot < pass.dots && kept_index(place, dot) < pass.kept.count; ++dot) {
      const uint64_t index = (place.chunk * pass.vectors + place.vector) * pass.kept.count + kept_index(place, dot);
      F result = item<F>(shared, slot(thread, dot));
      if (pass.factors != nullptr) result = result * item<F>(pass.factors, factor);
      set_item(pass.out, index, pass.adds_to_out ? result + item<F>(pass.out, index).canonical() : result);
    }
  }
};

// Both are row-major. Row i of `out` is the sum of kRows rows of `in` from row i * kRows on.
struct AddRowsPass {
  static constexpr uint64_t kRows = 32;

  WriteBytes out;
  ReadBytes in;
  uint64_t rows;
  uint64_t width;
};

template <ElementField F>
struct AddRows {
  static constexpr size_t kCost = 4;

  AddRowsPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t column = thread % pass.width;
    const uint64_t begin = thread / pass.width * AddRowsPass::kRows;
    const uint64_t end = lesser(begin + AddRowsPass::kRows, pass.rows);
    F sum = F::zero();
    for (uint64_t row = begin; row < end; ++row) sum = sum + item<F>(pass.in, row * pass.width + column);
    set_item(pass.out, thread, sum);
  }
};

}  // namespace zks::poly
