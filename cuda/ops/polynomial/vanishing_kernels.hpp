// The kernels of division by x^n - c. Both work in place.
#pragma once

#include "math/field/concepts.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

// On a coset, x^n - c takes only a few values, over and over.
struct PeriodicPass {
  WritePanel values;
  uint64_t first_row;
  // Unless zero, a row's index has this many bits, which are reversed.
  uint32_t reversed_bits;
  ReadBytes factors;
  uint32_t log_period;
};

template <ElementField F>
struct MultiplyPeriodically {
  static constexpr size_t kCost = 2;
  static constexpr uint32_t kMaxThreads = 256;

  PeriodicPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const Cell cell = pass.values.cell_of(thread, pass.values.rows.count);
    uint64_t index = pass.first_row + cell.row;
    if (pass.reversed_bits != 0) index = reverse_bits(index, pass.reversed_bits);
    std::byte* address = pass.values.at(cell);
    store(address, load<F>(address) * item<F>(pass.factors, index & low_mask(pass.log_period)));
  }
};

// The coefficients whose indexes agree modulo n are a polynomial in y = x^n, which Horner's rule divides by y - c.
struct ResiduesPass {
  WritePanel coefficients;
  uint64_t first_row;
  uint64_t degree;
  ReadBytes constant;
  // For each column and residue, the state that the later rows left, and then the one that these leave. Null if the
  // first is zero and nobody wants the second.
  WriteBytes states;
};

// A thread takes one residue of one column.
template <ElementField F>
struct DivideResidues {
  static constexpr size_t kCost = 4;

  ResiduesPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t rows = pass.coefficients.rows.count;
    const Cell lowest = pass.coefficients.cell_of(thread, lesser(rows, pass.degree));
    const uint64_t slot = lowest.column * pass.degree + (pass.first_row + lowest.row) % pass.degree;
    const F constant = item<F>(pass.constant, 0);
    F state = pass.states != nullptr ? item<F>(pass.states, slot) : F::zero();
    for (uint64_t i = ceil_div(rows - lowest.row, pass.degree); i-- > 0;) {
      std::byte* address = pass.coefficients.at({lowest.row + i * pass.degree, lowest.column});
      const F coefficient = load<F>(address).canonical();
      store(address, state);
      state = state * constant + coefficient;
    }
    if (pass.states != nullptr) set_item(pass.states, slot, state);
  }
};

}  // namespace zks::poly
