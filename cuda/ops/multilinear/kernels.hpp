// The kernels of the multilinear steps.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/field/concepts.hpp"
#include "ops/expression/row_view.hpp"

namespace zks::multilinear {

// eq is a product over the bits of the index. So it is the product of the entries of two small tables, one for the low
// bits and one for the high, which lie end to end. A thread computes one entry of those.
template <ElementField F>
struct EqFactors {
  static constexpr size_t kCost = 16;

  WriteView<F> factors;
  ReadView<F> point;
  uint32_t variables;
  uint32_t low_bits;
  bool starts_at_highest_bit;

  ZKS_HD void operator()(uint64_t entry) const {
    const bool is_low = entry < pow2(low_bits);
    const uint64_t index = is_low ? entry : (entry - pow2(low_bits)) << low_bits;
    F product = F::one();
    for (uint32_t bit = is_low ? 0 : low_bits; bit < (is_low ? low_bits : variables); ++bit) {
      const F coordinate = load(point + (starts_at_highest_bit ? variables - 1 - bit : bit)).canonical();
      product = product * ((index >> bit & 1) != 0 ? coordinate : F::one() - coordinate);
    }
    store(factors + entry, product);
  }
};

template <ElementField F>
struct EqProducts {
  static constexpr size_t kCost = 1;
  static constexpr uint32_t kMaxThreads = 256;

  WriteView<F> out;
  ReadView<F> factors;
  uint64_t first_row;
  uint32_t low_bits;

  ZKS_HD void operator()(uint64_t i) const {
    const uint64_t row = first_row + i;
    store(out + i, load(factors + (row & low_mask(low_bits))) * load(factors + pow2(low_bits) + (row >> low_bits)));
  }
};

// Where a binding finds its operands. No view has a map.
struct BindViews {
  expression::RowView value;
  expression::RowView at_zero;
  expression::RowView at_one;
  expression::RowView out;
  uint32_t first_row;
  uint32_t rows;
  uint32_t columns;
  // Neighbouring threads take neighbouring elements.
  bool is_row_major;
  bool has_base_input;
};

// A thread computes one element, at_zero + value * (at_one - at_zero).
template <ElementField F>
struct BindVariable {
  static constexpr size_t kCost = 2;
  static constexpr uint32_t kMaxThreads = 256;

  BindViews views;

  ZKS_HD void operator()(uint64_t i) const {
    const uint64_t run = views.is_row_major ? views.columns : views.rows;
    const auto outer = static_cast<uint32_t>(i / run);
    const auto inner = static_cast<uint32_t>(i - outer * run);
    const uint32_t row = views.first_row + (views.is_row_major ? outer : inner);
    const uint32_t column = views.is_row_major ? inner : outer;
    const F value = load(views.value.at<const F>(0, 0)).canonical();
    F* out = views.out.at<F>(column, row);
    if constexpr (ExtensionField<F>) {
      if (views.has_base_input) {
        const auto at_zero = read<typename F::Base>(views.at_zero, column, row);
        return store(out,
                     F::from_base(at_zero) + value * (read<typename F::Base>(views.at_one, column, row) - at_zero));
      }
    }
    const F at_zero = read<F>(views.at_zero, column, row);
    store(out, at_zero + value * (read<F>(views.at_one, column, row) - at_zero));
  }

  template <class T>
  ZKS_INLINE static T read(const expression::RowView& view, uint32_t column, uint32_t row) {
    return load(view.at<const T>(column, row)).canonical();
  }
};

}  // namespace zks::multilinear
