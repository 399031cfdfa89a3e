#pragma once

#include "launch/view.hpp"

namespace zks::poly {

// Stores words that travel among the kernel's own parameters.
struct StoreWords {
  static constexpr size_t kMaxWords = 512;
  static constexpr size_t kCost = 1;

  WriteView<uint32_t> out;
  uint32_t words[kMaxWords];

  ZKS_HD void operator()(uint64_t i) const { out[i] = words[i]; }
};

}  // namespace zks::poly
