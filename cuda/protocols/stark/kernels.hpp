#pragma once

#include "math/field/power.hpp"
#include "ops/fri/points.hpp"

namespace zks::stark {

// The columns that tell a constraint where it holds, for a trace on the n powers of g, at points x outside those. As in
// Plonky3 they are not scaled to one.
struct SelectorsPass {
  enum Column : uint8_t {
    kFirstRow,          // (x^n - 1) / (x - 1)
    kLastRow,           // (x^n - 1) / (x - 1 / g)
    kTransition,        // x - 1 / g
    kInverseVanishing,  // 1 / (x^n - 1)
    kColumns
  };

  // Column-major.
  poly::WriteBytes out;
  uint64_t rows;
  fri::RowPoints xs;
  uint64_t trace_rows;
};

template <ElementField F>
struct Selectors {
  static constexpr size_t kCost = 96;

  SelectorsPass pass;
  // 1 / g
  F last_point;

  ZKS_HD void operator()(uint64_t row) const {
    const auto set = [&](SelectorsPass::Column column, F value) {
      poly::set_item(pass.out, column * pass.rows + row, value);
    };
    const F x = pass.xs.at<F>(row);
    const F vanishing = power(x, pass.trace_rows) - F::one();
    const F from_first = x - F::one();
    const F from_last = x - last_point;
    // One inversion serves all three divisions.
    const F inverse = (vanishing * from_first * from_last).inverse();
    const F common = inverse * vanishing.square();
    set(SelectorsPass::kFirstRow, common * from_last);
    set(SelectorsPass::kLastRow, common * from_first);
    set(SelectorsPass::kTransition, from_last);
    set(SelectorsPass::kInverseVanishing, inverse * from_first * from_last);
  }
};

}  // namespace zks::stark
