#include "runtime/device/table_cache.hpp"

namespace zks {
namespace {

// Bounds the search, and the overhead of a caller who uses a new coset in every call.
constexpr size_t kMaxTables = 128;

}  // namespace

std::shared_ptr<Allocation> TableCache::find(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (!bring_to_front(key)) return nullptr;
  if (tables_.front().memory) return tables_.front().memory;
  account_.refund(tables_.front().bytes);
  tables_.pop_front();
  return nullptr;
}

void TableCache::add(std::string_view key, std::shared_ptr<Allocation> memory, size_t bytes) {
  Tables dropped;
  const std::lock_guard lock(mutex_);
  size_t room = account_.capacity() / 4;
  if (bytes <= room && !bring_to_front(key)) tables_.push_front({std::string(key), std::move(memory), bytes});
  auto kept_end = tables_.begin();
  for (size_t kept = 0; kept_end != tables_.end() && kept < kMaxTables && kept_end->bytes <= room; ++kept) {
    room -= kept_end++->bytes;
  }
  dropped = drop_from(kept_end);
}

bool TableCache::clear() {
  Tables dropped;
  const std::lock_guard lock(mutex_);
  dropped = drop_from(tables_.begin());
  return !dropped.empty();
}

void TableCache::add_stand_ins(TableCache& real) {
  const std::scoped_lock lock(mutex_, real.mutex_);
  for (const Table& table : real.tables_) tables_.push_back({table.key, nullptr, table.bytes});
}

bool TableCache::bring_to_front(std::string_view key) {
  const auto found = std::ranges::find(tables_, key, &Table::key);
  if (found == tables_.end()) return false;
  tables_.splice(tables_.begin(), tables_, found);
  return true;
}

TableCache::Tables TableCache::drop_from(Tables::iterator first) {
  Tables dropped;
  dropped.splice(dropped.begin(), tables_, first, tables_.end());
  for (const Table& table : dropped) {
    if (!table.memory) account_.refund(table.bytes);
  }
  return dropped;
}

}  // namespace zks
