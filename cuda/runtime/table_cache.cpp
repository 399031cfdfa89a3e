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
  {
    const std::lock_guard lock(mutex_);
    if (bring_to_front(tables_, key)) return Span(tables_.front().memory);
  }
  CachedTables* imagined = DryRun::active() != nullptr ? &DryRun::active()->tables(this) : nullptr;
  if (imagined != nullptr && bring_to_front(*imagined, key)) return Span(imagined->front().memory);
  // Built without the lock: allocating may clear the cache. Two threads may then build the same table, and both work.
  const std::shared_ptr<Allocation> memory = Allocation::allocate(*home(), MemoryKind::kDevice, bytes);
  if (imagined == nullptr) build(Span(memory));

  CachedTables dropped;
  const std::lock_guard lock(mutex_);
  dropped = keep(imagined != nullptr ? *imagined : tables_, {key, memory});
  return Span(memory);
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
