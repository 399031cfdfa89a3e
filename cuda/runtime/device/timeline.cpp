#include "runtime/device/timeline.hpp"

#include <algorithm>

namespace zks {
namespace {

// More marks make waits for old ticks more exact, and hold more events.
constexpr size_t kMaxMarks = 32;

std::atomic<uint64_t> last_id = 0;

}  // namespace

Timeline::Timeline(Driver& driver, StreamRef stream, Ownership ownership)
    : driver_(driver), stream_(stream), adopted_(ownership == Ownership::kAdopted), id_(++last_id) {}

void Timeline::mark_if_needed() {
  const Tick now = clock_;
  if (now > marked_ && now > reached_) mark_covering(now);
}

Timeline::Mark Timeline::mark_covering(Tick tick) {
  const std::lock_guard lock(mutex_);
  const auto covering = std::ranges::lower_bound(marks_, tick, {}, &Mark::tick);
  if (covering != marks_.end()) return *covering;
  if (closed_) fail(Status::kDeviceFailure, "a stream was destroyed whose work could not be waited for");

  std::shared_ptr<Event> event;
  if (marks_.size() == kMaxMarks) {
    if (marks_.front().event.use_count() == 1) event = std::move(marks_.front().event);
    marks_.pop_front();
  }
  if (!event) event = std::make_shared<Event>(driver_, stream_.device, Timing::kOff);
  // Read before recording: a tick that another thread takes in between may belong to work behind the event.
  const Tick now = std::max<Tick>(clock_, tick);
  driver_.record(event->ref(), stream_);
  marks_.push_back({now, std::move(event)});
  marked_ = now;
  return marks_.back();
}

void Timeline::synchronize(Tick tick) {
  if (known_to_have_reached(tick)) return;
  const Mark mark = mark_covering(tick);
  mark.event->synchronize();
  note_reached(mark.tick);
}

bool Timeline::has_reached(Tick tick) {
  if (known_to_have_reached(tick)) return true;
  const Mark mark = mark_covering(tick);
  if (!mark.event->is_done()) return false;
  note_reached(mark.tick);
  return true;
}

void Timeline::note_reached(Tick tick) {
  Tick reached = reached_;
  while (reached < tick && !reached_.compare_exchange_weak(reached, tick)) {
  }
}

void Timeline::close() noexcept {
  if (!adopted_) secure(kEnd);
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Timeline::secure(Tick tick) noexcept {
  if (succeeds([&] { mark_covering(tick); })) return;
  succeeds([&] {
    driver_.synchronize(stream_);
    note_reached(tick);
  });
}

}  // namespace zks
