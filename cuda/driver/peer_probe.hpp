// Tries peer access before it is trusted. On some PCIe machines the IOMMU or the driver drops data between two GPUs
// while every call succeeds.
#pragma once

#include "driver/executor.hpp"

namespace zks {

// Whether a pattern arrives intact when `device` writes and reads `peer`'s memory in each way that the library allows:
// plain copies, copies of rows, and kernels. Peer access must be enabled. It waits for its own work only.
bool peer_access_works(Driver& driver, int device, int peer);

struct CopyWords {
  static constexpr size_t kCost = 1;

  uint32_t* to;
  const uint32_t* from;

  ZKS_HD void operator()(uint64_t i) const { to[i] = from[i]; }
};

}  // namespace zks
