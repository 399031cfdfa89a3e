// The GPU side of executor.hpp.
#pragma once

#include <cuda_runtime.h>

#include "driver/cuda_check.hpp"
#include "driver/executor.hpp"

namespace zks {

// A kernel may start while the one before it on the stream drains, which hides most of the gap between short
// launches. So every kernel that `run_kernel` launches must call this before it touches what the other may use.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// If not, a GPU runs code that was compiled for an older one.
inline bool is_compiled_for(uint32_t compute_capability) {
  constexpr uint32_t kCompiled[] = {__CUDA_ARCH_LIST__};
  return std::ranges::find(kCompiled, 10 * compute_capability) != std::end(kCompiled);
}

// Code compiled for an older GPU does not wait for the kernel before it, even when it runs on a newer one.
inline bool may_start_early(uint32_t compute_capability) {
  return compute_capability >= 90 && is_compiled_for(compute_capability);
}

template <class... Parameters, class... Arguments>
void run_kernel(Launch launch, Grid grid, void (*kernel)(Parameters...), const Arguments&... arguments) {
  if (grid.blocks == 0) return;
  if (grid.blocks > INT32_MAX)
    fail(Status::kUnsupported, "a kernel of ", grid.blocks, " blocks is too large to launch");
  constexpr uint32_t kDefaultSharedBytes = 48 << 10;
  if (grid.shared_bytes > kDefaultSharedBytes) {
    // Always the device's maximum, because threads that launch one kernel with different sizes share this setting.
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(launch.shared_memory_per_block)),
               "reserving shared memory");
  }
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(grid.blocks)),
                                  dim3(grid.threads),
                                  grid.shared_bytes,
                                  static_cast<cudaStream_t>(launch.stream),
                                  &early_start,
                                  may_start_early(launch.compute_capability) ? 1U : 0U};
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

// A functor sets its register budget through the optional members kMaxThreads and kMinBlocks.
template <class Functor>
constexpr uint32_t max_threads() {
  if constexpr (requires { Functor::kMaxThreads; }) return Functor::kMaxThreads;
  return 128;
}

template <class Functor>
constexpr uint32_t min_blocks() {
  if constexpr (requires { Functor::kMinBlocks; }) return Functor::kMinBlocks;
  return 1;
}

template <class Functor>
__global__ void __launch_bounds__(max_threads<Functor>(), min_blocks<Functor>())
    for_each_kernel(uint64_t count, const __grid_constant__ Functor functor) {
  await_previous_kernel();
  const uint64_t i = uint64_t{blockIdx.x} * max_threads<Functor>() + threadIdx.x;
  if (i < count) functor(i);
}

template <class Functor>
__global__ void __launch_bounds__(max_threads<Functor>(), min_blocks<Functor>())
    for_each_block_kernel(uint32_t phases, const __grid_constant__ Functor functor) {
  extern __shared__ uint4 shared[];
  await_previous_kernel();
#pragma unroll 1
  for (uint32_t phase = 0; phase < phases; ++phase) {
    if (phase > 0) __syncthreads();
    functor(phase, blockIdx.x, threadIdx.x, reinterpret_cast<std::byte*>(shared));
  }
}

template <class Functor>
void gpu_for_each(Launch launch, uint64_t count, const Functor& functor) {
  constexpr uint32_t kThreads = max_threads<Functor>();
  run_kernel(launch, {ceil_div(count, kThreads), kThreads}, for_each_kernel<Functor>, count, functor);
}

template <class Functor>
void gpu_for_each_block(Launch launch, Grid grid, const Functor& functor) {
  run_kernel(launch, grid, for_each_block_kernel<Functor>, grid.phases, functor);
}

}  // namespace zks

#define ZKS_FOR_EACH_KERNEL(...) template void zks::gpu_for_each(zks::Launch, uint64_t, const __VA_ARGS__&)
#define ZKS_BLOCK_KERNEL(...) template void zks::gpu_for_each_block(zks::Launch, zks::Grid, const __VA_ARGS__&)
