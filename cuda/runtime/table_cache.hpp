// Read-only tables that stay on a device between calls, such as twiddles.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace zks {

class Allocation;
class Device;
class DryRun;
class Span;
class Stream;

struct CachedTable {
  std::string key;
  std::shared_ptr<Allocation> memory;
};

// Most recently used first.
using CachedTables = std::list<CachedTable>;

// Holds at most a quarter of the device's memory or of its limit, dropping the least recently used table first.
// Dropping a table that is in use is safe: its memory is freed after that work. Thread-safe.
class TableCache {
 public:
  explicit TableCache(Device& device) : device_(device) {}

  // The table with this key. A missing one is allocated, and `build` enqueues the work that fills it.
  Span get(const std::string& key, size_t bytes, const std::function<void(const Span&)>& build);

  void clear();

  // A stream of the library's own for memory that stays between calls, since a caller's may be gone by then.
  std::shared_ptr<Stream> home();

 private:
  // What the cache would hold by now in that dry run, which starts with a stand-in for each real table.
  CachedTables& imagined_in(DryRun& dry_run);
  // Adds a table, and returns those that no longer fit.
  CachedTables keep(CachedTables& tables, CachedTable added) const;

  Device& device_;
  std::mutex mutex_;
  CachedTables tables_;
  std::shared_ptr<Stream> home_;
};

}  // namespace zks
