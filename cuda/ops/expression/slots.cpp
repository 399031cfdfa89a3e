#include "ops/expression/slots.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <vector>

namespace zks::expression {
namespace {

// One that lives longer would keep too many others out of shared memory. The bound also keeps the search linear.
constexpr uint32_t kLongestShared = 1024;

uint32_t lifetime(const Temporary& temporary) { return temporary.last_read - temporary.saved; }

// Those with the most accesses for their lifetime choose first.
void assign_shared(std::span<Temporary> temporaries, size_t instructions) {
  std::vector<Temporary*> candidates;
  for (Temporary& temporary : temporaries) {
    if (lifetime(temporary) <= kLongestShared) candidates.push_back(&temporary);
  }
  std::ranges::stable_sort(candidates, {}, [](const Temporary* one) { return lifetime(*one) / (one->reads + 1); });
  // For each instruction, a bit for each plane that holds something after it.
  using Planes = uint16_t;
  static_assert(kSharedPlanes <= 8 * sizeof(Planes));
  std::vector<Planes> occupied(instructions);
  for (Temporary* temporary : candidates) {
    const std::span<Planes> life = std::span(occupied).subspan(temporary->saved, lifetime(*temporary));
    Planes taken = 0;
    for (const Planes planes : life) taken |= planes;
    const uint32_t size = temporary->planes;
    const uint32_t slot = (1U << size) - 1;
    uint32_t first = 0;
    while (first + size <= kSharedPlanes && (taken & slot << first) != 0) first += size;
    if (first + size > kSharedPlanes) continue;
    temporary->first_plane = first;
    for (Planes& planes : life) planes |= slot << first;
  }
}

// Linear scan, as in Poletto and Sarkar, "Linear scan register allocation", with as many slots as it takes.
void assign_scratch(std::span<Temporary> temporaries) {
  const auto ends_later = [](const Temporary* a, const Temporary* b) { return a->last_read > b->last_read; };
  std::priority_queue<const Temporary*, std::vector<const Temporary*>, decltype(ends_later)> live(ends_later);
  std::map<uint32_t, std::vector<uint32_t>> free_by_size;
  uint32_t end = kSharedPlanes;
  for (Temporary& temporary : temporaries) {
    if (temporary.first_plane != kNoPlane) continue;
    for (; !live.empty() && live.top()->last_read <= temporary.saved; live.pop())
      free_by_size[live.top()->planes].push_back(live.top()->first_plane);
    // The slot that was freed last is the likeliest to be in the cache.
    std::vector<uint32_t>& free = free_by_size[temporary.planes];
    if (free.empty()) {
      free.push_back(end);
      end += temporary.planes;
    }
    temporary.first_plane = free.back();
    free.pop_back();
    live.push(&temporary);
  }
}

}  // namespace

uint32_t assign_slots(std::span<Temporary> temporaries, size_t instructions) {
  assign_shared(temporaries, instructions);
  assign_scratch(temporaries);
  uint32_t planes = 0;
  for (const Temporary& temporary : temporaries) planes = std::max(planes, temporary.first_plane + temporary.planes);
  return planes;
}

}  // namespace zks::expression
