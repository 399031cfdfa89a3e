// The product of a matrix in compressed sparse rows and a vector.
#pragma once

#include "launch/view.hpp"
#include "math/field/concepts.hpp"
#include "ops/sparse/packed_term.hpp"

namespace zks {

// A thread adds up one row. No row is long, since packing has cut those into partial sums.
template <ElementField F>
struct SumRows {
  static constexpr size_t kCost = 2;

  WriteView<F> sums;
  ReadView<uint32_t> starts;
  ReadView<PackedTerm> terms;
  ReadView<F> coefficients;
  ReadView<F> vector;
  ReadView<F> partial_sums;

  ZKS_HD void operator()(uint64_t row) const {
    F sum = F::zero();
    const uint32_t end = starts[row + 1];
    for (uint32_t i = starts[row]; i < end; ++i) {
      const auto [column, coefficient] = load(terms + i);
      const F* values = coefficient == PackedTerm::kPartialSum ? partial_sums : vector;
      F value = load(values + column).canonical();
      if (coefficient >= PackedTerm::kFirstListed)
        value = value * load(coefficients + (coefficient - PackedTerm::kFirstListed));
      sum = coefficient == PackedTerm::kMinusOne ? sum - value : sum + value;
    }
    store(sums + row, sum.canonical());
  }
};

}  // namespace zks
