// Measures the device memory that calls would need, by running their real planning code with nothing behind it.
//
// While a dry run is active on a thread, that thread's allocations are counted instead of made, and its work is checked
// but not enqueued. Buffers made in a dry run are of no use after it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/table_cache.hpp"

namespace zks {

class DryRun : public std::enable_shared_from_this<DryRun> {
 public:
  static void begin();
  static std::shared_ptr<DryRun> end();
  // The calling thread's, or null.
  static DryRun* active();

  void charge(const Device& device, size_t bytes);
  void refund(const Device& device, size_t bytes);

  // Both count bytes beyond what the device held at the start. Dropping its tables can make the first negative.
  ptrdiff_t used(const Device& device);
  size_t peak(const Device& device);

  // Stand in for those that `owner` would keep on a device between calls.
  CachedTables& tables(const void* owner) { return tables_[owner]; }
  bool has_tables(const void* owner) const { return tables_.contains(owner); }
  void forget_tables(const void* owner) { tables_.erase(owner); }

 private:
  struct Account {
    ptrdiff_t used = 0;
    ptrdiff_t peak = 0;
  };

  std::mutex mutex_;
  std::map<const Device*, Account> accounts_;
  std::map<const void*, CachedTables> tables_;
};

// How many threads may share work that enqueues: a dry run does not follow to other threads.
inline size_t enqueueing_threads(size_t wanted) { return DryRun::active() != nullptr ? 1 : wanted; }

}  // namespace zks
