// Addresses for the buffers of a rehearsal, which nothing else in the process has.
#pragma once

#include "driver/driver.hpp"

namespace zks {

// Device memory gets bare numbers. The host may use the other kinds while the rehearsal lasts, so they get zeroed
// memory, of which only the pages that are touched cost anything. Neither takes a mapping for each small buffer, since
// a process may have only some 65,000.
std::byte* imagine_memory(MemoryKind kind, size_t bytes);
void forget_memory(MemoryKind kind, std::byte* address, size_t bytes) noexcept;

}  // namespace zks
