// A queue of work on one device.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "driver/executor.hpp"
#include "runtime/device/rehearsal.hpp"

namespace zks {

// Shared by its handles and by the buffers that were made on it. Every method is thread-safe.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // With a rehearsal, nothing but events ever runs on it.
  static std::shared_ptr<Stream> create(Device& device, std::shared_ptr<Rehearsal> rehearsal = nullptr,
                                        Priority priority = Priority::kNormal);
  // Works on a caller's stream, which is never destroyed here.
  static std::shared_ptr<Stream> adopt(Device& device, void* native);

  // Takes over `ref` unless the timeline is of an adopted stream.
  Stream(Device& device, StreamRef ref, std::shared_ptr<Timeline> timeline, std::shared_ptr<Rehearsal> rehearsal);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Device& device() const { return device_; }
  Driver& driver() const { return device_.driver(); }
  Priority priority() const { return priority_; }
  StreamRef ref() const { return ref_; }
  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  Launch launch_info() const;

  // The one that it was made for.
  const std::shared_ptr<Rehearsal>& own_rehearsal() const { return rehearsal_; }
  // The one that a call on it belongs to now, if any. Fails if that has ended.
  Rehearsal* rehearsal() const;
  bool is_rehearsed() const { return rehearsal() != nullptr; }
  // The device's, or the rehearsal's stand-in for it.
  DeviceMemory& memory() const;

  // Companions on the same device and of the same priority, so that transfers in each direction overlap this stream's
  // kernels.
  Stream& inbound() { return companion(inbound_); }
  Stream& outbound() { return companion(outbound_); }
  // The stream to use in place of `other` for a call on this one: `other` itself, unless only this one is a
  // rehearsal's.
  std::shared_ptr<Stream> counterpart_of(Stream& other) const;
  // The home for memory that stays between calls, which must not keep this stream alive.
  std::shared_ptr<Stream> lasting_home() const;

  // On the device, without blocking the host.
  void wait_for(Timeline& other, Tick tick);
  void wait_for(const Event& event);

  // On the host.
  void synchronize();

  std::shared_ptr<Event> record_timed_event();

 private:
  Stream& companion(std::shared_ptr<Stream>& slot);

  Device& device_;
  StreamRef ref_;
  std::shared_ptr<Timeline> timeline_;
  std::shared_ptr<Rehearsal> rehearsal_;
  Priority priority_ = Priority::kNormal;
  std::mutex mutex_;
  // By the id of the other timeline.
  std::unordered_map<uint64_t, Tick> waited_;
  std::shared_ptr<Stream> inbound_;
  std::shared_ptr<Stream> outbound_;
};

// Fails unless one call can work on both: they are of one backend, and both real or of one rehearsal.
void check_compatible(const Stream& a, const Stream& b, const char* name);

}  // namespace zks
