#include "runtime/memory/use_list.hpp"

#include <algorithm>

namespace zks {
namespace {

// A longer list keeps more disjoint ranges apart, and makes every operation on the allocation slower.
constexpr size_t kMergeAbove = 96;

}  // namespace

std::vector<Use> UseList::conflicts(const Extent& extent, Mode mode, const Timeline* except) const {
  std::vector<Use> found;
  const std::lock_guard lock(mutex_);
  for (const Use& use : uses_) {
    const bool clashes = (mode == Mode::kWrite || use.mode == Mode::kWrite) && use.extent.may_overlap(extent);
    if (clashes && use.timeline.get() != except && !use.timeline->known_to_have_reached(use.tick)) found.push_back(use);
  }
  return found;
}

void UseList::record(Use use) {
  const std::lock_guard lock(mutex_);
  std::erase_if(uses_, [&](const Use& old) {
    // Readers on other streams are not ordered with this one, and two threads may record one stream's out of order.
    const bool follows =
        use.mode == Mode::kWrite || (old.mode == Mode::kRead && old.timeline == use.timeline && old.tick <= use.tick);
    return (follows && use.extent.covers(old.extent)) || old.timeline->known_to_have_reached(old.tick);
  });
  uses_.push_back(std::move(use));
  if (uses_.size() > kMergeAbove) merge();
}

size_t UseList::size() const {
  const std::lock_guard lock(mutex_);
  return uses_.size();
}

// Leaves one read and one write for each stream that is still busy. A wider range and a later tick only add waits.
void UseList::merge() {
  std::vector<Use> merged;
  for (const Use& use : uses_) {
    const auto same = std::ranges::find_if(
        merged, [&](const Use& other) { return other.timeline == use.timeline && other.mode == use.mode; });
    if (same == merged.end()) {
      merged.push_back(use);
    } else {
      same->extent = {std::min(same->extent.begin, use.extent.begin), std::max(same->extent.end, use.extent.end)};
      same->tick = std::max(same->tick, use.tick);
    }
  }
  std::erase_if(merged, [](const Use& use) {
    bool finished = false;
    succeeds([&] { finished = use.timeline->has_reached(use.tick); });
    return finished;
  });
  uses_ = std::move(merged);
}

}  // namespace zks
