// The steps of Ben-Sasson, Bentov, Horesh and Riabzev, "Fast Reed-Solomon Interactive Oracle Proofs of Proximity".
#pragma once

#include "math/field/concepts.hpp"
#include "ops/fri/points.hpp"

namespace zks::fri {

using poly::item;
using poly::ReadBytes;
using poly::set_item;
using poly::WriteBytes;

// out(x) = the sum over the points z of weight * (claim - combined(x)) / (z - x).
struct QuotientsPass {
  WriteBytes out;
  bool adds_to_out;
  ReadBytes combined;
  RowPoints xs;
  // The next three have this many elements.
  uint64_t point_count;
  ReadBytes points;
  ReadBytes claims;
  ReadBytes weights;
};

template <ExtensionField F>
struct AddQuotients {
  static constexpr size_t kCost = 128;

  QuotientsPass pass;

  ZKS_HD void operator()(uint64_t row) const {
    const F x = F::from_base(pass.xs.at<typename F::Base>(row));
    const F combined = item<F>(pass.combined, row);
    F sum = pass.adds_to_out ? item<F>(pass.out, row) : F::zero();
    for (uint64_t i = 0; i < pass.point_count; ++i) {
      const F slope = (item<F>(pass.claims, i) - combined) * (item<F>(pass.points, i).canonical() - x).inverse();
      sum = sum + slope * item<F>(pass.weights, i);
    }
    set_item(pass.out, row, sum);
  }
};

// In bit-reversed order the values at x and -x are neighbours, and their fold is the value at x^2 in the same order.
// Folding by 4 is folding by 2 with beta, and then with beta^2.
struct FoldPass {
  static constexpr uint32_t kMaxLogArity = 16;

  WriteBytes out;
  ReadBytes in;
  uint32_t log_arity;
  // Of the input's rows.
  RowPoints inverse_xs;
  ReadBytes beta;
  // Null, or what is added to the output, times beta^arity.
  ReadBytes addend;
};

template <ExtensionField F>
struct Fold {
  using Base = typename F::Base;
  static constexpr size_t kCost = 64;

  FoldPass pass;

  // Takes the values in turn, as a binary counter does: `waiting` has the left half of each unfinished pair.
  ZKS_HD void operator()(uint64_t row) const {
    const uint64_t first = row << pass.log_arity;
    F waiting[FoldPass::kMaxLogArity];
    F value;
    F beta;
    for (uint64_t i = 0; i < pow2(pass.log_arity); ++i) {
      value = item<F>(pass.in, first + i).canonical();
      beta = item<F>(pass.beta, 0).canonical();
      uint32_t level = 0;
      for (; (i >> level & 1) != 0; ++level, beta = beta.square()) {
        Base inverse_x = pass.inverse_xs.at<Base>(first + (i & ~low_mask(level + 1)));
        for (uint32_t squarings = 0; squarings < level; ++squarings) inverse_x = inverse_x.square();
        value = waiting[level] + value + (waiting[level] - value) * inverse_x * beta;
      }
      if (level < pass.log_arity) waiting[level] = value;
    }
    value = value.divided_by_pow2(pass.log_arity);
    set_item(pass.out, row, pass.addend != nullptr ? value + item<F>(pass.addend, row).canonical() * beta : value);
  }
};

}  // namespace zks::fri
