#include "runtime/table_cache.hpp"

#include <algorithm>

#include "runtime/span.hpp"

namespace zks {
namespace {

// Bounds the search, and the overhead of a caller who uses a new coset in every call.
constexpr size_t kMaxTables = 128;

bool bring_to_front(CachedTables& tables, const std::string& key) {
  const auto found = std::ranges::find(tables, key, &CachedTable::key);
  if (found == tables.end()) return false;
  tables.splice(tables.begin(), tables, found);
  return true;
}

}  // namespace

Span TableCache::get(const std::string& key, size_t bytes, const std::function<void(const Span&)>& build) {
  DryRun* dry_run = DryRun::active();
  CachedTables& tables = dry_run != nullptr ? imagined_in(*dry_run) : tables_;
  {
    const std::lock_guard lock(mutex_);
    if (bring_to_front(tables, key)) return Span(tables.front().memory);
  }
  // Built without the lock: allocating may clear the cache. Two threads may then build the same table, and both work.
  const std::shared_ptr<Allocation> memory = Allocation::allocate(*home(), MemoryKind::kDevice, bytes);
  if (dry_run == nullptr) build(Span(memory));

  CachedTables dropped;
  const std::lock_guard lock(mutex_);
  dropped = keep(tables, {key, memory});
  return Span(memory);
}

CachedTables& TableCache::imagined_in(DryRun& dry_run) {
  if (dry_run.has_tables(this)) return dry_run.tables(this);
  CachedTables& imagined = dry_run.tables(this);
  const std::lock_guard lock(mutex_);
  for (const auto& [key, memory] : tables_) {
    // The device held it at the start, so its stand-in adds nothing.
    dry_run.refund(device_, memory->size());
    imagined.push_back({key, Allocation::allocate(memory->home(), MemoryKind::kDevice, memory->size())});
  }
  return imagined;
}

CachedTables TableCache::keep(CachedTables& tables, CachedTable added) const {
  size_t room = std::min(device_.properties().memory_bytes, device_.usage().limit) / 4;
  if (added.memory->size() <= room && !bring_to_front(tables, added.key)) tables.push_front(std::move(added));
  auto kept_end = tables.begin();
  for (size_t kept = 0; kept_end != tables.end() && kept < kMaxTables && kept_end->memory->size() <= room; ++kept) {
    room -= kept_end++->memory->size();
  }
  CachedTables dropped;
  dropped.splice(dropped.begin(), tables, kept_end, tables.end());
  return dropped;
}

void TableCache::clear() {
  if (DryRun* dry_run = DryRun::active()) return imagined_in(*dry_run).clear();
  std::shared_ptr<Stream> home;
  CachedTables dropped;
  const std::lock_guard lock(mutex_);
  home.swap(home_);
  dropped.swap(tables_);
}

std::shared_ptr<Stream> TableCache::home() {
  const std::lock_guard lock(mutex_);
  if (!home_) home_ = Stream::create(device_);
  return home_;
}

}  // namespace zks
