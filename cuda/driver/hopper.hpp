// Launches the kernels of KernelSet::kHopper. Their threads work together, so unlike the functors of executor.hpp they
// do not run on the host. Each is a job, which is plain data, and a function `run(job)` that only nvcc sees.
// A job whose kExists is false is never launched, and gets an empty kernel.
#pragma once

#include "driver/executor.hpp"

namespace zks {

inline constexpr uint32_t kWarpLanes = 32;

// Defined in hopper.cuh, and instantiated for each job in a .cu file.
template <class Job>
void gpu_run_on_hopper(Launch launch, Grid grid, const Job& job);

template <class Job>
void run_on_hopper(Launch launch, Grid grid, const Job& job) {
  if constexpr (kHasCuda) {
    if (launch.backend == Backend::kCuda) return gpu_run_on_hopper(launch, grid, job);
  }
  fail(Status::kInternal, "a kernel for Hopper was launched on the CPU");
}

}  // namespace zks
