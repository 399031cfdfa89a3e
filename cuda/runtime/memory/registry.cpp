#include "runtime/memory/registry.hpp"

#include <map>
#include <mutex>

namespace zks {
namespace {

struct Registry {
  std::mutex mutex;
  // Keyed by the address just past the end.
  std::map<uintptr_t, std::shared_ptr<Allocation>> by_end;
};

// Never destroyed: a buffer in a static may go after it would have.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

uintptr_t number(const void* address) { return reinterpret_cast<uintptr_t>(address); }

// The first allocation that shares a byte with the range. The caller holds the lock.
std::shared_ptr<Allocation> first_overlap(const void* address, size_t bytes, const char* name) {
  if (address == nullptr) fail(Status::kInvalidArgument, name, " is null but has ", bytes, " bytes");
  if (bytes > UINTPTR_MAX - number(address)) {
    fail(Status::kInvalidArgument, name, ": ", bytes, " bytes at ", address, " overflow the address space");
  }
  const auto next = registry().by_end.upper_bound(number(address));
  if (next == registry().by_end.end() || number(next->second->address()) >= number(address) + bytes) return nullptr;
  return next->second;
}

std::shared_ptr<Allocation> locked_first_overlap(const void* address, size_t bytes, const char* name) {
  const std::lock_guard lock(registry().mutex);
  return first_overlap(address, bytes, name);
}

[[noreturn]] void fail_registered(const void* address, size_t bytes, const char* name) {
  fail(Status::kInvalidArgument, name, ": ", bytes, " bytes at ", address,
       " overlap memory that is registered already");
}

Span part_of(std::shared_ptr<Allocation> allocation, const void* address, size_t bytes, const char* name) {
  const uintptr_t start = number(allocation->address());
  if (number(address) < start || number(address) + bytes > start + allocation->size()) {
    fail(Status::kInvalidArgument, name, ": ", bytes, " bytes at ", address, " reach outside the buffer of ",
         allocation->size(), " bytes at ", allocation->address());
  }
  return Span(std::move(allocation)).slice(number(address) - start, bytes);
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Allocation> allocation) : allocation_(std::move(allocation)) {
  const std::byte* address = allocation_->address();
  const size_t bytes = allocation_->size();
  if (bytes == 0) return;
  const std::lock_guard lock(registry().mutex);
  if (first_overlap(address, bytes, "memory")) fail_registered(address, bytes, "memory");
  registry().by_end.emplace(number(address) + bytes, allocation_);
}

// The entry goes before the memory does, because the pool may hand out the address again at once.
Buffer::~Buffer() {
  if (allocation_->size() == 0) return;
  const std::lock_guard lock(registry().mutex);
  registry().by_end.erase(number(allocation_->address()) + allocation_->size());
}

Span find_span(const void* address, size_t bytes, const char* name) {
  if (bytes == 0) return {};
  std::shared_ptr<Allocation> allocation = locked_first_overlap(address, bytes, name);
  if (!allocation) fail(Status::kInvalidArgument, name, " at ", address, " is not inside a live buffer");
  return part_of(std::move(allocation), address, bytes, name);
}

void check_unregistered(const void* address, size_t bytes, const char* name) {
  if (bytes != 0 && locked_first_overlap(address, bytes, name)) fail_registered(address, bytes, name);
}

Span find_host_span(const void* address, size_t bytes, const char* name) {
  if (bytes == 0) return {};
  // A caller may have pinned several parts of one array.
  for (size_t checked = 0; checked < bytes;) {
    const auto allocation =
        locked_first_overlap(static_cast<const std::byte*>(address) + checked, bytes - checked, name);
    if (!allocation) break;
    if (allocation->kind() == MemoryKind::kDevice) {
      fail(Status::kInvalidArgument, name, " at ", address, " is marked as host memory but is on ",
           allocation->device());
    }
    // Pinned or managed memory, which the caller is treating as its own.
    allocation->check_host_may_use();
    allocation->await_host_access(0, allocation->size(), Mode::kWrite);
    checked = number(allocation->address()) + allocation->size() - number(address);
  }
  return Span::pageable(address, bytes);
}

}  // namespace zks
