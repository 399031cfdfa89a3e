#include "runtime/stream/stream.hpp"

#include <algorithm>

namespace zks {
namespace {

// Forgetting what was waited for costs only a repeated wait.
constexpr size_t kMaxRememberedStreams = 256;

}  // namespace

Stream::Stream(Device& device, StreamRef ref, std::shared_ptr<Timeline> timeline, std::shared_ptr<Rehearsal> rehearsal)
    : device_(device), ref_(ref), timeline_(std::move(timeline)), rehearsal_(std::move(rehearsal)) {}

Stream::~Stream() {
  timeline_->close();
  if (!timeline_->is_adopted()) succeeds([&] { driver().destroy(ref_); });
}

std::shared_ptr<Stream> Stream::create(Device& device, std::shared_ptr<Rehearsal> rehearsal, Priority priority) {
  const StreamRef ref = device.driver().create_stream(device.ordinal(), priority);
  auto stream = std::make_shared<Stream>(
      device, ref, std::make_shared<Timeline>(device.driver(), ref, Timeline::Ownership::kOwned), std::move(rehearsal));
  stream->priority_ = priority;
  device.track(stream->timeline_);
  return stream;
}

std::shared_ptr<Stream> Stream::adopt(Device& device, void* native) {
  const StreamRef ref{device.ordinal(), native};
  device.driver().check_foreign(ref);
  auto stream = std::make_shared<Stream>(
      device, ref, std::make_shared<Timeline>(device.driver(), ref, Timeline::Ownership::kAdopted), nullptr);
  device.track(stream->timeline_);
  return stream;
}

Launch Stream::launch_info() const {
  const DeviceProperties& properties = device_.properties();
  return {driver().backend(), ref_.native, properties.compute_capability, properties.shared_memory_per_block};
}

Rehearsal* Stream::rehearsal() const {
  if (!rehearsal_) return Rehearsal::of_this_thread();
  if (rehearsal_->has_ended()) fail(Status::kInvalidArgument, "the stream is of a dry run that has ended");
  return rehearsal_.get();
}

DeviceMemory& Stream::memory() const {
  Rehearsal* rehearsed = rehearsal();
  return rehearsed != nullptr ? rehearsed->memory(device_) : device_.memory();
}

std::shared_ptr<Stream> Stream::counterpart_of(Stream& other) const {
  return rehearsal_ && !other.rehearsal_ ? create(other.device_, rehearsal_) : other.shared_from_this();
}

std::shared_ptr<Stream> Stream::lasting_home() const {
  return counterpart_of(*device_.own_stream([&] { return create(device_); }));
}

void Stream::wait_for(Timeline& other, Tick tick) {
  if (&other == timeline_.get() || other.known_to_have_reached(tick)) return;
  {
    const std::lock_guard lock(mutex_);
    const auto waited = waited_.find(other.id());
    if (waited != waited_.end() && waited->second >= tick) return;
  }
  const Timeline::Mark mark = other.mark_covering(tick);
  wait_for(*mark.event);
  const std::lock_guard lock(mutex_);
  if (waited_.size() >= kMaxRememberedStreams) waited_.clear();
  waited_[other.id()] = std::max(waited_[other.id()], mark.tick);
}

void Stream::wait_for(const Event& event) {
  if (&event.driver() != &driver()) {
    fail(Status::kWrongDevice, "a stream on ", device_, " cannot wait for ", event.device_name(),
         " of another backend");
  }
  timeline_->mark_if_needed();
  driver().wait(ref_, event.ref());
}

void Stream::synchronize() {
  const Tick now = timeline_->now();
  driver().synchronize(ref_);
  timeline_->note_reached(now);
}

std::shared_ptr<Event> Stream::record_timed_event() {
  auto event = std::make_shared<Event>(driver(), ref_.device, Timing::kOn);
  driver().record(event->ref(), ref_);
  return event;
}

Stream& Stream::companion(std::shared_ptr<Stream>& slot) {
  const std::lock_guard lock(mutex_);
  if (!slot) slot = create(device_, rehearsal_, priority_);
  return *slot;
}

void check_compatible(const Stream& a, const Stream& b, const char* name) {
  if (!a.device().is_of_family_of(b.device())) {
    fail(Status::kWrongDevice, name, " mixes backends: ", a.device(), " and ", b.device());
  }
  if (a.own_rehearsal() != b.own_rehearsal()) {
    fail(Status::kInvalidArgument, name, " mixes the streams of a dry run with others");
  }
}

}  // namespace zks
