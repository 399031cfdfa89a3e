// Picks rows of a panel, word by word, so that one kernel serves every field.
#pragma once

#include "ops/polynomial/views.hpp"

namespace zks::merkle {

struct GatherRows {
  static constexpr size_t kCost = 1;

  // Row-major.
  WriteView<uint32_t> out;
  poly::ReadPanel panel;
  ReadView<uint64_t> rows;
  uint32_t element_words;

  ZKS_HD void operator()(uint64_t word) const {
    const uint64_t element = word / element_words;
    const poly::Cell cell{rows[element / panel.columns.count], element % panel.columns.count};
    out[word] = poly::item<uint32_t>(panel.at(cell), word % element_words);
  }
};

}  // namespace zks::merkle
