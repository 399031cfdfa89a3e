#include "driver/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "math/bits.hpp"

namespace zks {
namespace {

namespace fs = std::filesystem;

// Of one thread; zero is the caller. Empty if the system does not say.
cpu_set_t cores_of(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof(cores), &cores);
  return cores;
}

const cpu_set_t kCoresAtLoad = cores_of(getpid());

// The file's next word, if that is a positive number. No quota is written as "max" or as -1.
size_t next_limit(std::ifstream& file) {
  int64_t value = 0;
  return file >> value && value > 0 ? static_cast<size_t>(value) : SIZE_MAX;
}

size_t limit_in(const fs::path& path) {
  std::ifstream file(path);
  return next_limit(file);
}

// A group may run for `quota` microseconds in each `period`.
size_t cores_for(size_t quota, size_t period) {
  return quota == SIZE_MAX || period == SIZE_MAX ? SIZE_MAX : ceil_div(quota, period);
}

void tighten(Quotas& quotas, const fs::path& group) {
  std::ifstream both(group / "cpu.max");
  const size_t quota = next_limit(both);
  quotas.cores = std::min({quotas.cores, cores_for(quota, next_limit(both)),
                           cores_for(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"))});
  quotas.memory_bytes =
      std::min({quotas.memory_bytes, limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes")});
}

}  // namespace

Quotas read_quotas(const fs::path& root) {
  Quotas quotas;
  std::ifstream memberships(root / "proc/self/cgroup");
  // Each line is "id:controllers:path". Version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    // A container may have its own group mounted at the top, while the path is still the host's.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    tighten(quotas, group);
    for (const fs::path& name : fs::path(path).relative_path()) tighten(quotas, group /= name);
  }
  return quotas;
}

// Linux keeps a mask for each thread, and none for the process. The main thread's stands for it, unless that thread has
// been bound to one core since the library was loaded, as runtimes with a thread for each core do.
cpu_set_t process_cores() {
  cpu_set_t cores = cores_of(getpid());
  if (CPU_COUNT(&cores) == 1) CPU_OR(&cores, &cores, &kCoresAtLoad);
  const cpu_set_t own = cores_of(0);
  CPU_OR(&cores, &cores, &own);
  return cores;
}

size_t host_core_count() {
  static const size_t count = [] {
    const cpu_set_t cores = process_cores();
    const size_t allowed = CPU_COUNT(&cores) > 0 ? CPU_COUNT(&cores) : std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
    return std::min(allowed, read_quotas().cores);
  }();
  return count;
}

size_t host_memory_bytes() {
  static const size_t bytes =
      std::min(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE)),
               read_quotas().memory_bytes);
  return bytes;
}

}  // namespace zks
