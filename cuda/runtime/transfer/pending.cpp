#include "runtime/transfer/pending.hpp"

#include <algorithm>

#include "runtime/transfer/transfer.hpp"

namespace zks {

bool Pending::is_done() const {
  return std::ranges::all_of(parts(), [](const Span& part) { return is_ready_for_host(part, Mode::kRead); });
}

void Pending::notify(std::function<void()> callback) const {
  Events writes;
  std::vector<std::pair<std::shared_ptr<Timeline>, Timeline::Mark>> marks;
  for (const Span& part : parts()) {
    const Extent extent{part.offset(), part.offset() + part.size()};
    for (const Use& use : part.allocation()->uses().conflicts(extent, Mode::kRead, nullptr)) {
      marks.emplace_back(use.timeline, use.timeline->mark_covering(use.tick));
      writes.push_back(marks.back().second.event);
    }
  }
  notify_when_done(std::move(writes), [marks = std::move(marks), callback = std::move(callback)] {
    // A timeline forgets its old marks. is_done() would then ask a later one, and could say no after the callback.
    succeeds([&] {
      for (const auto& [timeline, mark] : marks) {
        if (mark.event->is_done()) timeline->note_reached(mark.tick);
      }
    });
    callback();
  });
}

void Pending::fetch(const Span& out, const Span& part) {
  if (part.empty()) return copy_on_host(out, part);
  Stream& home = part.allocation()->home();
  if (home.is_rehearsed() && !part.allocation()->is_imaginary()) {
    fail(Status::kUnsupported, "a dry run cannot wait for work that was started outside it");
  }
  copy(home.outbound(), out, part);
}

PendingDownload::PendingDownload(const Span& source) {
  if (source.empty()) return;
  if (source.is_pageable()) fail(Status::kInvalidArgument, "source must be memory of this library");
  Stream& home = source.allocation()->home();
  snapshot_ = Span(Allocation::allocate_for_caller(home, MemoryKind::kDevice, source.size()));
  copy(home, snapshot_, source);
  // So that the wait is for this copy alone.
  home.timeline()->mark_if_needed();
}

}  // namespace zks
