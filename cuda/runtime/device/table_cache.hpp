// Read-only tables that stay on a device between calls, such as twiddles. memory/tables.hpp makes and fetches them.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/device/memory_account.hpp"

namespace zks {

class Allocation;

// Holds at most a quarter of the account's capacity, dropping the least recently used table first. Dropping a table
// that is in use is safe: its memory is freed after that work. Thread-safe.
class TableCache {
 public:
  explicit TableCache(MemoryAccount& account) : account_(account) {}

  // Null if there is none.
  std::shared_ptr<Allocation> find(std::string_view key);
  void add(std::string_view key, std::shared_ptr<Allocation> memory, size_t bytes);

  // Returns whether it held any.
  bool clear();

  // For a rehearsal, which starts with a stand-in for each real table. A stand-in has no memory, and its bytes are
  // refunded when it is dropped or asked for; in the second case the caller is about to allocate them again.
  void add_stand_ins(TableCache& real);

 private:
  struct Table {
    std::string key;
    std::shared_ptr<Allocation> memory;
    size_t bytes;
  };

  // Most recently used first.
  using Tables = std::list<Table>;

  bool bring_to_front(std::string_view key);
  // The caller destroys the result after it has unlocked.
  Tables drop_from(Tables::iterator first);

  MemoryAccount& account_;
  std::mutex mutex_;
  Tables tables_;
};

}  // namespace zks
