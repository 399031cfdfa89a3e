#include "distribute/copy_list.hpp"

#include "distribute/split.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// To carry a copy. Ordinary host memory has no stream, and a copy with a rehearsal's memory must be rehearsed.
int claim_of(const Span& side) {
  if (side.is_pageable()) return 0;
  return side.allocation()->home().own_rehearsal() ? 2 : 1;
}

}  // namespace

void check_same_backend(const Stream& stream, const Span& span) {
  if (span.allocation() != nullptr && !span.allocation()->device().is_of_family_of(stream.device())) {
    fail(Status::kWrongDevice, "a shard on ", stream.device(), " cannot exchange data with ",
         span.allocation()->device(), " of another backend");
  }
}

void CopyList::add(Workers workers, const Span& to, const Span& from, Rect rect) {
  if (rect.bytes() == 0) return;
  const bool pulls = claim_of(to) != claim_of(from) ? claim_of(to) > claim_of(from) : workers == Workers::kDestinations;
  Stream& stream = home_of(pulls ? to : from, "a shard");
  const Span& other = pulls ? from : to;
  check_same_backend(stream, other);
  if (!lanes_.empty()) check_compatible(stream, *lanes_[0].stream, "the list of shards");
  if (other.is_pageable() && !stream.is_rehearsed()) staged_bytes_ += rect.bytes();
  const int distance = other.owner() != nullptr ? other.owner()->ordinal() - stream.device().ordinal() : 0;
  auto lane = std::ranges::find(lanes_, &stream, &Lane::stream);
  if (lane == lanes_.end()) lane = lanes_.insert(lane, {&stream, {}});
  lane->copies.push_back({to, from, rect, static_cast<unsigned>(distance)});
}

// In step s, device d exchanges with device d + s, so no two want the same link.
void CopyList::run() {
  size_t steps = 0;
  for (Lane& lane : lanes_) {
    // With these marks, no stream waits for another's part of this collective.
    lane.stream->timeline()->mark_if_needed();
    std::ranges::stable_sort(lane.copies, {}, &Copy::distance);
    steps = std::max(steps, lane.copies.size());
  }
  // Step by step, because a sender that is no peer serves its receivers in the order of these calls.
  for (size_t step = 0; step < steps; ++step) {
    enqueue_each(lanes_.size(), staged_bytes_ / steps, [&](size_t i) {
      if (step >= lanes_[i].copies.size()) return;
      const Copy& next = lanes_[i].copies[step];
      copy(*lanes_[i].stream, next.to, next.from, next.rect);
    });
  }
}

}  // namespace zks
