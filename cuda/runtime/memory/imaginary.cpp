#include "runtime/memory/imaginary.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "math/bits.hpp"

namespace zks {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kMinMappedBytes = 1 << 20;

// Far above the 57 bits that processors can map. Next fit, so that a stale address is seldom in use again.
class UnmappableAddresses {
 public:
  // Zero if there is no room.
  uintptr_t take(size_t bytes) {
    if (bytes > kEnd - kBegin) return 0;
    bytes = round_up(bytes, kAlignment);
    const std::lock_guard lock(mutex_);
    for (uintptr_t address : {next_, kBegin}) {
      for (auto block = ends_.lower_bound(address); block != ends_.end() && block->first < address + bytes; ++block) {
        address = block->second;
      }
      if (address + bytes > kEnd) continue;
      next_ = ends_[address] = address + bytes;
      return address;
    }
    return 0;
  }

  void give_back(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    ends_.erase(address);
  }

 private:
  static constexpr uintptr_t kBegin = uintptr_t{1} << 58;
  static constexpr uintptr_t kEnd = uintptr_t{1} << 59;

  std::mutex mutex_;
  // By the start of each block in use.
  std::map<uintptr_t, uintptr_t> ends_;
  uintptr_t next_ = kBegin;
};

// Never destroyed: a buffer in a static may go after it would have.
UnmappableAddresses& unmappable() {
  static auto* const instance = new UnmappableAddresses;
  return *instance;
}

void* zeroed_on_host(size_t bytes) {
  if (bytes < kMinMappedBytes) {
    void* address = std::aligned_alloc(kAlignment, round_up(bytes, kAlignment));
    return address != nullptr ? std::memset(address, 0, bytes) : nullptr;
  }
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return address != MAP_FAILED ? address : nullptr;
}

}  // namespace

std::byte* imagine_memory(MemoryKind kind, size_t bytes) {
  void* address =
      kind == MemoryKind::kDevice ? reinterpret_cast<void*>(unmappable().take(bytes)) : zeroed_on_host(bytes);
  if (address == nullptr) fail(Status::kOutOfMemory, "the address space has no room for ", bytes, " bytes");
  return static_cast<std::byte*>(address);
}

void forget_memory(MemoryKind kind, std::byte* address, size_t bytes) noexcept {
  if (kind == MemoryKind::kDevice) {
    unmappable().give_back(reinterpret_cast<uintptr_t>(address));
  } else if (bytes < kMinMappedBytes) {
    std::free(address);
  } else {
    munmap(address, bytes);
  }
}

}  // namespace zks
