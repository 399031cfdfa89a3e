// The one place that decides which kernels a GPU runs.
#pragma once

#include <cstdint>

namespace zks {

enum class KernelSet : uint8_t {
  kPortable,  // on the CPU, and on every GPU on which nothing else has been measured
  kHopper,    // those too, but tensor cores and asynchronous loads wherever they were faster on an H100
};

// Heeds ZKSTREAMS_KERNELS.
KernelSet kernel_set_for(uint32_t compute_capability);

}  // namespace zks
