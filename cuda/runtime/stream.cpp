#include "runtime/stream.hpp"

#include <algorithm>

namespace zks {
namespace {

// More marks make waits for old ticks more exact, and hold more events.
constexpr size_t kMaxMarks = 32;
// Forgetting what was waited for costs only a repeated wait.
constexpr size_t kMaxRememberedStreams = 256;

class OwnedStream final : public Stream {
 public:
  explicit OwnedStream(Device& device)
      : Stream(device, device.driver().create_stream(device.ordinal()), Ownership::kOwned) {}
  OwnedStream(const OwnedStream&) = delete;
  OwnedStream& operator=(const OwnedStream&) = delete;
  ~OwnedStream() override { device().retire(ref()); }
};

class AdoptedStream final : public Stream {
 public:
  AdoptedStream(Device& device, StreamRef ref) : Stream(device, ref, Ownership::kAdopted) {}
};

uint64_t next_stream_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

Stream::Stream(Device& device, StreamRef ref, Ownership ownership)
    : device_(device), ref_(ref), adopted_(ownership == Ownership::kAdopted), id_(next_stream_id()) {}

std::shared_ptr<Stream> Stream::create(Device& device) {
  std::shared_ptr<Stream> stream = std::make_shared<OwnedStream>(device);
  device.track(stream);
  return stream;
}

std::shared_ptr<Stream> Stream::adopt(Device& device, void* native) {
  const StreamRef ref{device.ordinal(), native};
  device.driver().check_foreign(ref);
  std::shared_ptr<Stream> stream = std::make_shared<AdoptedStream>(device, ref);
  device.track(stream);
  return stream;
}

Launch Stream::launch_info() const {
  const DeviceProperties& properties = device_.properties();
  return {driver().backend(), ref_.native, properties.compute_capability, properties.shared_memory_per_block};
}

void Stream::mark_if_needed() {
  const Tick now = clock_;
  if (now > marked_ && now > reached_) mark_covering(now);
}

void Stream::wait_for(Stream& other, Tick tick) {
  if (&other == this || other.known_to_have_reached(tick)) return;
  {
    const std::lock_guard lock(mutex_);
    const auto waited = waited_.find(other.id_);
    if (waited != waited_.end() && waited->second >= tick) return;
  }
  const Mark mark = other.mark_covering(tick);
  wait_for(*mark.event);
  const std::lock_guard lock(mutex_);
  if (waited_.size() >= kMaxRememberedStreams) waited_.clear();
  waited_[other.id_] = std::max(waited_[other.id_], mark.tick);
}

void Stream::wait_for(const Event& event) {
  if (&event.device().platform() != &device_.platform()) {
    fail(Status::kWrongDevice, "a stream on ", device_, " cannot wait for ", event.device(), " of another backend");
  }
  mark_if_needed();
  driver().wait(ref_, event.ref());
}

void Stream::synchronize() {
  const Tick now = clock_;
  driver().synchronize(ref_);
  note_reached(now);
}

void Stream::synchronize(Tick tick) {
  if (known_to_have_reached(tick)) return;
  const Mark mark = mark_covering(tick);
  mark.event->synchronize();
  note_reached(mark.tick);
}

bool Stream::has_reached(Tick tick) {
  if (known_to_have_reached(tick)) return true;
  const Mark mark = mark_covering(tick);
  if (!mark.event->is_done()) return false;
  note_reached(mark.tick);
  return true;
}

std::shared_ptr<Event> Stream::record_timed_event() {
  auto event = std::make_shared<Event>(device_, Timing::kOn);
  driver().record(event->ref(), ref_);
  return event;
}

Stream::Mark Stream::mark_covering(Tick tick) {
  const std::lock_guard lock(mutex_);
  const auto covering = std::ranges::lower_bound(marks_, tick, {}, &Mark::tick);
  if (covering != marks_.end()) return *covering;

  std::shared_ptr<Event> event;
  if (marks_.size() == kMaxMarks) {
    if (marks_.front().event.use_count() == 1) event = std::move(marks_.front().event);
    marks_.pop_front();
  }
  if (!event) event = std::make_shared<Event>(device_, Timing::kOff);
  // Read before recording: a tick that another thread takes in between may belong to work behind the event.
  const Tick now = clock_;
  driver().record(event->ref(), ref_);
  marks_.push_back({now, std::move(event)});
  marked_ = now;
  return marks_.back();
}

void Stream::secure(Tick tick) noexcept {
  if (!succeeds([&] { mark_covering(tick); })) succeeds([&] { synchronize(); });
}

void Stream::note_reached(Tick tick) {
  Tick reached = reached_;
  while (reached < tick && !reached_.compare_exchange_weak(reached, tick)) {
  }
}

Stream& Stream::companion(std::shared_ptr<Stream>& slot) {
  const std::lock_guard lock(mutex_);
  if (!slot) slot = create(device_);
  return *slot;
}

}  // namespace zks
