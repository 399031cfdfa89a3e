// On a machine with several sockets, each GPU hangs off one. Its transfers are fastest from that socket's memory and
// cores.
#pragma once

#include <sched.h>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace zks {

// Those of the process's cores that are on the NUMA node of a PCI device, such as "0000:3b:00.0". Empty if that is all
// of them or none, or if the system does not say. `root` has the folder sys.
std::vector<int> cores_near(const std::string& pci_address, const std::filesystem::path& root = "/");

// Keeps the calling thread on some cores for a scope, so that Linux also puts the memory it maps on their node. With no
// cores, or where the system refuses, it does nothing.
class CoreBinding {
 public:
  explicit CoreBinding(std::span<const int> cores);
  CoreBinding(const CoreBinding&) = delete;
  CoreBinding& operator=(const CoreBinding&) = delete;
  ~CoreBinding();

 private:
  cpu_set_t previous_{};
  bool is_bound_ = false;
};

}  // namespace zks
