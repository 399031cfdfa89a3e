// Measures the device memory that calls would need, by running their real planning code with nothing behind it.
//
// A rehearsal has streams of its own (Stream::create). On those, from any thread, allocations are counted instead of
// made, and work is checked but not enqueued. Its streams and their buffers are of no use once it has ended.
#pragma once

#include <map>

#include "runtime/device/device.hpp"

namespace zks {

// Thread-safe.
class Rehearsal : public std::enable_shared_from_this<Rehearsal> {
 public:
  // Stands in for the device's own, and starts with the same tables.
  DeviceMemory& memory(Device& device);

  // The most bytes that the calls so far would have added to what the device holds.
  size_t peak(Device& device) { return memory(device).account.usage().peak; }

  bool has_ended() const { return ended_; }
  void end();

  // The deprecated form, a dry run: until it ends, every stream is a rehearsal's to the calling thread.
  static void begin_on_this_thread();
  static std::shared_ptr<Rehearsal> end_on_this_thread();
  static Rehearsal* of_this_thread();

 private:
  std::mutex mutex_;
  std::map<const Device*, std::unique_ptr<DeviceMemory>> memories_;
  std::atomic<bool> ended_ = false;
};

}  // namespace zks
