// Runs one functor as a kernel or as host code, so that an algorithm written this way is tested wherever the CPU
// backend is. Call these from the body of a Driver::launch.
//
// Functor::kCost is roughly the field multiplications of one call; it decides how many host threads are worth starting.
#pragma once

#include <algorithm>
#include <memory>

#include "driver/driver.hpp"
#include "driver/threads.hpp"
#include "math/bits.hpp"

namespace zks {

inline constexpr bool kHasCuda = ZKS_WITH_CUDA != 0;

// What a kernel needs to know of the stream it is launched on.
struct Launch {
  Backend backend;
  void* stream;
  uint32_t compute_capability;
  size_t shared_memory_per_block;
};

struct Grid {
  uint64_t blocks;
  uint32_t threads;
  uint32_t phases = 1;
  uint32_t shared_bytes = 0;
};

// Defined in executor.cuh, and instantiated for each functor in a .cu file.
template <class Functor>
void gpu_for_each(Launch launch, uint64_t count, const Functor& functor);
template <class Functor>
void gpu_for_each_block(Launch launch, Grid grid, const Functor& functor);

// Calls functor(i) for every i below `count`, in any order.
template <class Functor>
void for_each(Launch launch, uint64_t count, const Functor& functor) {
  if constexpr (kHasCuda) {
    if (launch.backend == Backend::kCuda) return gpu_for_each(launch, count, functor);
  }
  parallel_ranges(count, Functor::kCost, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) functor(i);
  });
}

// Calls functor(phase, block, thread, shared) for every thread of every block, with a barrier between the phases of a
// block. `shared` is the block's own memory.
template <class Functor>
void for_each_block(Launch launch, Grid grid, const Functor& functor) {
  if constexpr (kHasCuda) {
    if (launch.backend == Backend::kCuda) return gpu_for_each_block(launch, grid, functor);
  }
  parallel_ranges(grid.blocks, size_t{grid.threads} * grid.phases * Functor::kCost, [&](size_t begin, size_t end) {
    const auto shared = std::make_unique_for_overwrite<std::byte[]>(grid.shared_bytes);
    for (size_t block = begin; block < end; ++block) {
      for (uint32_t phase = 0; phase < grid.phases; ++phase) {
        for (uint32_t thread = 0; thread < grid.threads; ++thread) functor(phase, block, thread, shared.get());
      }
    }
  });
}

// Returns the old value. What the caller wrote before is visible to whoever increments later.
ZKS_INLINE uint32_t increment_and_publish(uint32_t* counter) {
#ifdef __CUDA_ARCH__
  __threadfence();
  const uint32_t old = atomicAdd(counter, 1);
  __threadfence();
  return old;
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL);
#endif
}

// For a counter in the block's own memory. On the host, one thread runs the whole block.
ZKS_INLINE void increment_in_block(uint32_t* counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, 1);
#else
  ++*counter;
#endif
}

ZKS_INLINE void atomic_add(uint32_t* sum, uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, value);
#else
  __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
#endif
}

ZKS_INLINE void atomic_max(uint32_t* greatest, uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(greatest, value);
#else
  uint32_t old = __atomic_load_n(greatest, __ATOMIC_RELAXED);
  while (value > old && !__atomic_compare_exchange_n(greatest, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

ZKS_INLINE void atomic_min(uint64_t* least, uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(reinterpret_cast<unsigned long long*>(least), value);
#else
  uint64_t old = __atomic_load_n(least, __ATOMIC_RELAXED);
  while (value < old && !__atomic_compare_exchange_n(least, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace zks
