// One GPU, or one device of the CPU backend: its properties, its peers and the account of its memory.
#pragma once

#include <atomic>
#include <iosfwd>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/platform.hpp"
#include "runtime/table_cache.hpp"

namespace zks {

class Event;
class Stream;

struct MemoryUsage {
  size_t used;
  size_t peak;
  size_t limit;
};

class Device {
 public:
  Device(Platform& platform, int ordinal);

  Platform& platform() const { return platform_; }
  Driver& driver() const { return platform_.driver(); }
  int ordinal() const { return ordinal_; }
  const DeviceProperties& properties() const { return properties_; }
  TableCache& cache() { return cache_; }

  // Its share when work is split over unlike devices.
  uint64_t capacity() const;

  // Whether this device can address `other`'s memory.
  bool reaches(const Device& other);

  // Memory counts as used from the call that allocates it to the call that frees it.
  MemoryUsage usage() const { return {used_, peak_, limit_}; }
  // What the limit still allows.
  size_t headroom() const;
  void set_limit(size_t bytes) { limit_ = bytes; }
  void reset_peak() { peak_ = used_.load(); }
  // A charge comes before the allocation, and counts toward the peak only once that has succeeded.
  void charge(size_t bytes);
  void note_peak();
  void refund(size_t bytes) { used_ -= bytes; }

  // Drops the cached tables, waits for the frees in flight, and returns all unused memory to the system.
  void trim();

  // `trim` must know every stream that may have frees in flight, even after it is destroyed.
  void track(const std::shared_ptr<Stream>& stream);
  void retire(StreamRef stream) noexcept;

 private:
  Platform& platform_;
  int ordinal_;
  DeviceProperties properties_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
  std::atomic<size_t> limit_ = SIZE_MAX;
  std::mutex mutex_;
  std::map<int, bool> peers_;
  std::vector<std::weak_ptr<Stream>> streams_;
  std::vector<std::shared_ptr<Event>> retired_;
  TableCache cache_;
};

// "GPU 2" or "CPU device 2".
std::ostream& operator<<(std::ostream& out, const Device& device);

}  // namespace zks
