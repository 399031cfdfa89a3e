// What all passes of a transform share: where their data lies, and the butterfly. Values are canonical between passes.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/field/concepts.hpp"
#include "ops/ntt/schedule.hpp"

namespace zks {

// Where one side of a pass lies, in elements. T is const on the side that is read.
template <class T>
struct PassSide {
  View<T> data;
  uint64_t column_stride;
  uint64_t outer_stride;
  uint64_t point_stride;
  // The outer and point indexes are each reversed before the strides apply.
  bool reversed;
};

template <class F>
struct PassArguments {
  Pass pass;
  PassSide<const F> in;
  PassSide<F> out;
  // Block j of stage s uses entry (root_node << s) + j: root_node is 0 for a subgroup's table and 1 for a coset's.
  ReadView<F> twiddles;
  uint64_t root_node;
  // If not null, one twiddle for each row, applied on the bit-reversed side.
  ReadView<F> row_factors;
  // The output is divided by 2^halvings.
  uint32_t halvings;
  // Each column has the outer positions from first_outer to first_outer + 2^log_outers.
  uint64_t columns;
  uint64_t first_outer;
  uint32_t log_outers;
  // The twiddles of the stages before `split_stages` again, as F::Split.
  ReadView<std::byte> split_twiddles;
  uint32_t split_stages;

  struct Place {
    uint64_t column;
    uint64_t outer;
    uint64_t inner;
  };

  ZKS_INLINE Place place(uint64_t flat_outer, uint64_t inner) const {
    const uint64_t outer = flat_outer & low_mask(log_outers);
    // Blocks that run together then touch neighbours on the reversed side.
    const bool mirrored = in.reversed || out.reversed;
    return {flat_outer >> log_outers, first_outer + (mirrored ? reverse_bits(outer, log_outers) : outer), inner};
  }

  ZKS_INLINE bool exists(Place at) const { return at.column < columns && at.inner < pass.inner; }

  template <class T>
  ZKS_INLINE uint64_t point_offset(const PassSide<T>& side, uint32_t point) const {
    return (side.reversed ? reverse_bits(point, pass.stages) : point) * side.point_stride;
  }

  template <class T>
  ZKS_INLINE T* address(const PassSide<T>& side, Place at, uint32_t point) const {
    const uint64_t outer = side.reversed ? reverse_bits(at.outer, pass.first_stage) : at.outer;
    return side.data + at.column * side.column_stride + outer * side.outer_stride + point_offset(side, point) +
           at.inner;
  }

  // The twiddle of the block of 2^log_block points that holds `point`.
  ZKS_INLINE uint64_t node(Place at, uint32_t point, uint32_t log_block) const {
    return (((root_node << pass.first_stage) + at.outer) << pass.stages | point) >> log_block;
  }

  ZKS_INLINE const F* row_factor(Place at, uint32_t point) const {
    return row_factors + (at.outer << pass.stages | point);
  }
};

// Other forms of a twiddle overload this.
template <class F, class Twiddle>
ZKS_INLINE F twiddled(const F& value, const Twiddle& twiddle) {
  return value.times(twiddle);
}

// Cooley-Tukey butterflies take and leave loose values, since half of them only go into a product. `twiddle` is ignored
// where it is known to be one.
template <Network kNetwork, TwoAdicField F, class Twiddle>
ZKS_INLINE void butterfly(F& a, F& b, const Twiddle& twiddle, bool is_one) {
  if constexpr (kNetwork == Network::kCooleyTukey) {
    const F product = is_one ? b.tightened() : twiddled(b, twiddle);
    const F tight = a.tightened();
    a = tight.loose_sum(product);
    b = tight.loose_difference(product);
  } else {
    const F difference = a.loose_difference(b);
    a = a + b;
    b = is_one ? difference.tightened() : twiddled(difference, twiddle);
  }
}

template <class F>
concept HasSplitForm = requires { typename F::Split; };

}  // namespace zks
