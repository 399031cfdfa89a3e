#include "runtime/table_cache.hpp"

#include <algorithm>

#include "runtime/span.hpp"

namespace zks {
namespace {

// Bounds the search, and the overhead of a caller who uses a new coset in every call.
constexpr size_t kMaxTables = 128;

}  // namespace

Span TableCache::get(const std::string& key, size_t bytes, const std::function<void(const Span&)>& build) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return Span(found->table);
    }
  }
  if (DryRun* dry_run = DryRun::active()) {
    std::shared_ptr<Allocation>& imagined = dry_run->table(this, key);
    if (!imagined) imagined = Allocation::allocate(*home(), MemoryKind::kDevice, bytes);
    return Span(imagined);
  }
  // Built without the lock: allocating may clear the cache. Two threads may then build the same table, and both work.
  const std::shared_ptr<Allocation> table = Allocation::allocate(*home(), MemoryKind::kDevice, bytes);
  build(Span(table));

  std::list<Entry> dropped;
  const std::lock_guard lock(mutex_);
  size_t room = std::min(device_.properties().memory_bytes, device_.usage().limit) / 4;
  if (bytes <= room && std::ranges::find(entries_, key, &Entry::key) == entries_.end())
    entries_.push_front({key, table});
  auto kept_end = entries_.begin();
  for (size_t kept = 0; kept_end != entries_.end() && kept < kMaxTables && kept_end->table->size() <= room; ++kept) {
    room -= kept_end++->table->size();
  }
  dropped.splice(dropped.begin(), entries_, kept_end, entries_.end());
  return Span(table);
}

void TableCache::clear() {
  std::shared_ptr<Stream> home;
  std::list<Entry> dropped;
  const std::lock_guard lock(mutex_);
  home.swap(home_);
  dropped.swap(entries_);
}

std::shared_ptr<Stream> TableCache::home() {
  const std::lock_guard lock(mutex_);
  if (!home_) home_ = Stream::create(device_);
  return home_;
}

}  // namespace zks
