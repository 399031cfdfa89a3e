#include "ops/msm/join.hpp"

#include <algorithm>

namespace zks {

Join::Join(std::span<const Contribution> contributions) {
  for (const Contribution& part : contributions) {
    if (part.joined) {
      terms_.push_back({0, &part, 0});
      continue;
    }
    const Windows& windows = part.windows;
    for (uint32_t set = 0, log_weight = 0; set < windows.sets; log_weight += windows.bits(set++)) {
      for (uint32_t unit = windows.first_unit(set); unit < windows.first_unit(set + 1); ++unit)
        terms_.push_back({log_weight, &part, unit});
    }
  }
  std::ranges::sort(terms_, std::greater(), &Term::log_weight);
}

}  // namespace zks
