// Handles to owners. Ids come from one counter, so no id is ever valid twice or for two types.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "driver/error.hpp"

namespace zks::ffi {

inline std::atomic<uint64_t> last_handle_id = 0;

template <class Handle, class T>
class Handles {
 public:
  static Handle add(std::shared_ptr<T> object) {
    const uint64_t id = ++last_handle_id;
    const std::lock_guard lock(table().mutex);
    table().objects.emplace(id, std::move(object));
    return {id};
  }

  // The object stays alive for the caller even if another thread destroys the handle.
  static std::shared_ptr<T> get(Handle handle, const char* name) {
    const std::lock_guard lock(table().mutex);
    return find(handle, name)->second;
  }

  // The caller drops the object, outside the lock.
  static std::shared_ptr<T> remove(Handle handle, const char* name) {
    const std::lock_guard lock(table().mutex);
    return std::move(table().objects.extract(find(handle, name)).mapped());
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<uint64_t, std::shared_ptr<T>> objects;
  };

  // Never destroyed, so that nothing is freed after main.
  static Table& table() {
    static auto* const instance = new Table;
    return *instance;
  }

  static auto find(Handle handle, const char* name) {
    const auto found = table().objects.find(handle.id);
    if (found == table().objects.end()) {
      fail(Status::kInvalidHandle, name, " has id ", handle.id, ", which is null, destroyed or of another type");
    }
    return found;
  }
};

}  // namespace zks::ffi
