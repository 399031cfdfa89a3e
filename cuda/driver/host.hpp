// What the host gives this process: its cores and its memory, within its container's quotas.
#pragma once

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace zks {

// SIZE_MAX stands for no quota.
struct Quotas {
  size_t cores = SIZE_MAX;
  size_t memory_bytes = SIZE_MAX;
};

// The tightest quotas of the process's control groups and of those above them, in either version of cgroups. `root` has
// the folders proc and sys.
Quotas read_quotas(const std::filesystem::path& root = "/");

// The cores of the process, even if the calling thread is bound to fewer.
cpu_set_t process_cores();

// Both are read once.
size_t host_core_count();
size_t host_memory_bytes();

}  // namespace zks
