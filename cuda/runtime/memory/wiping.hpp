// Whether memory is zeroed when the library is done with it, for callers whose data is secret. It holds for the whole
// process, because data moves between devices.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>

namespace zks {

enum class Wiping : uint8_t { kOff, kOnRelease };

inline std::atomic<Wiping> process_wiping = Wiping::kOff;

inline void set_wiping(Wiping wiping) { process_wiping = wiping; }
inline bool is_wiping() { return process_wiping.load(std::memory_order_relaxed) == Wiping::kOnRelease; }

// For memory that the host can write and nothing is using.
inline void wipe_if_asked(void* address, size_t bytes) {
  if (is_wiping() && bytes != 0) explicit_bzero(address, bytes);
}

}  // namespace zks
