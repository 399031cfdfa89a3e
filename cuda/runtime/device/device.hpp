// One GPU, or one device of the CPU backend: its properties, its peers and its memory.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device/peers.hpp"
#include "runtime/device/table_cache.hpp"
#include "runtime/device/timeline.hpp"

namespace zks {

class Device;
class MemoryQueue;
class Stream;
struct Staging;

// What all devices of one driver share. The layers above define it, and the platform owns it.
class DeviceFamily {
 public:
  virtual Driver& driver() const = 0;
  virtual Staging& staging(Device& device) = 0;
  virtual MemoryQueue& memory_queue() const = 0;
  // Those that have been used.
  virtual std::vector<Device*> devices() = 0;

 protected:
  ~DeviceFamily() = default;
};

// What the library holds on a device, or would hold if a rehearsal were real.
struct DeviceMemory {
  MemoryAccount account;
  TableCache tables{account};
};

class Device {
 public:
  Device(DeviceFamily& family, int ordinal);

  DeviceFamily& family() const { return family_; }
  Driver& driver() const { return driver_; }
  int ordinal() const { return ordinal_; }
  const DeviceProperties& properties() const { return properties_; }
  DeviceMemory& memory() { return memory_; }
  MemoryAccount& account() { return memory_.account; }

  // Its share when work is split over unlike devices.
  uint64_t capacity() const;

  bool is_of_family_of(const Device& other) const { return &other.family_ == &family_; }
  // Whether this device can address `other`'s memory.
  bool reaches(const Device& other) {
    return &other == this || (is_of_family_of(other) && peers_.includes(other.ordinal_));
  }

  // Drops the cached tables, waits for the frees in flight, and returns all unused memory to the system.
  void trim();

  // `trim` must know every stream that may have frees in flight, even after it is destroyed.
  void track(std::shared_ptr<Timeline> timeline);

  // The home of memory that stays between calls, since a caller's stream may be gone by then. It is made once.
  std::shared_ptr<Stream> own_stream(const std::function<std::shared_ptr<Stream>()>& create);

 private:
  DeviceFamily& family_;
  Driver& driver_;
  int ordinal_;
  DeviceProperties properties_;
  Peers peers_;
  std::mutex timelines_mutex_;
  std::vector<std::shared_ptr<Timeline>> timelines_;
  std::mutex own_stream_mutex_;
  std::shared_ptr<Stream> own_stream_;
  DeviceMemory memory_;
};

inline std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << DeviceName{device.driver(), device.ordinal()};
}

}  // namespace zks
