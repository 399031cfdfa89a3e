#include "driver/numa.hpp"

#include <fstream>

#include "driver/host.hpp"

namespace zks {

std::vector<int> cores_near(const std::string& pci_address, const std::filesystem::path& root) {
  const cpu_set_t allowed = process_cores();
  std::ifstream list(root / "sys/bus/pci/devices" / pci_address / "local_cpulist");
  std::vector<int> cores;
  // Such as "0-15,32-47". In a range, the minus sign reads as that of its end.
  for (int first = 0; list >> first; list.ignore()) {
    int negated_last = -first;
    if (list.peek() == '-') list >> negated_last;
    for (int core = first; core <= -negated_last && core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &allowed)) cores.push_back(core);
    }
  }
  if (std::ssize(cores) == CPU_COUNT(&allowed)) cores.clear();
  return cores;
}

CoreBinding::CoreBinding(std::span<const int> cores) {
  if (cores.empty() || sched_getaffinity(0, sizeof(previous_), &previous_) != 0) return;
  cpu_set_t wanted{};
  for (const int core : cores) CPU_SET(core, &wanted);
  is_bound_ = sched_setaffinity(0, sizeof(wanted), &wanted) == 0;
}

CoreBinding::~CoreBinding() {
  if (is_bound_) sched_setaffinity(0, sizeof(previous_), &previous_);
}

}  // namespace zks
