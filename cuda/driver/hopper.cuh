// The GPU side of hopper.hpp, and the instructions that those kernels share. Every lane of a warp must reach each of
// them.
#pragma once

#include "driver/executor.cuh"
#include "driver/hopper.hpp"

#define ZKS_DEVICE __device__ __forceinline__

namespace zks {

ZKS_DEVICE uint32_t lane_index() { return threadIdx.x % kWarpLanes; }
ZKS_DEVICE bool in_any_lane(bool condition) { return __any_sync(UINT32_MAX, condition) != 0; }
ZKS_DEVICE uint32_t greatest_in_warp(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(UINT32_MAX, value);
#else
  __builtin_unreachable();
#endif
}

// Grid::shared_bytes of it.
ZKS_DEVICE std::byte* block_memory() {
  extern __shared__ uint4 shared[];
  return reinterpret_cast<std::byte*>(shared);
}

// A barrier among the kThreads threads of the block's first or second team.
template <uint32_t kThreads>
ZKS_DEVICE void sync_team(uint32_t team) {
  if (team == 0) {
    asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory");
  } else {
    asm volatile("bar.sync 2, %0;" ::"n"(kThreads) : "memory");
  }
}

// A lane's part of a matrix of 16 rows. Lane 4g + t has, in turn, words of the rows g, g + 8, g and g + 8.
struct alignas(16) Fragment {
  uint32_t word[4];
};

// A product of 16 x 32 by 32 x 8 bytes. Lane 4g + t brings bytes 4t to 4t + 3 and 16 + 4t to 16 + 4t + 3 of its rows,
// and of column g. It gets the columns 2t and 2t + 1 of row g, and then of row g + 8.
ZKS_DEVICE Fragment multiply_bytes(const Fragment& rows, uint32_t column_low, uint32_t column_high) {
  Fragment sums;
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {0,0,0,0};"
               : "=r"(sums.word[0]), "=r"(sums.word[1]), "=r"(sums.word[2]), "=r"(sums.word[3])
               : "r"(rows.word[0]), "r"(rows.word[1]), "r"(rows.word[2]), "r"(rows.word[3]), "r"(column_low),
                 "r"(column_high));
  return sums;
}

// Continues that product with 16 more bytes of each row and column.
ZKS_DEVICE void multiply_more_bytes(Fragment& sums, uint32_t upper_row, uint32_t lower_row, uint32_t column) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+r"(sums.word[0]), "+r"(sums.word[1]), "+r"(sums.word[2]), "+r"(sums.word[3])
               : "r"(upper_row), "r"(lower_row), "r"(column));
}

ZKS_DEVICE uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Each lane names 16 bytes of shared memory. Word i of lane 4g + t is word t of those that lane 8i + g names.
ZKS_DEVICE Fragment load_transposed(const Fragment* named) {
  Fragment own;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(own.word[0]), "=r"(own.word[1]), "=r"(own.word[2]), "=r"(own.word[3])
               : "r"(shared_address(named))
               : "memory");
  return own;
}

ZKS_DEVICE void store_transposed(Fragment* named, const Fragment& own) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(named)),
               "r"(own.word[0]), "r"(own.word[1]), "r"(own.word[2]), "r"(own.word[3])
               : "memory");
}

// For memory that is touched once and should leave the cache first. T is 16 bytes.
template <class T>
ZKS_DEVICE T load_once(const T* address) {
  return reinterpret<T>(__ldcs(reinterpret_cast<const uint4*>(address)));
}

template <class T>
ZKS_DEVICE void store_once(T* address, const T& value) {
  __stcs(reinterpret_cast<uint4*>(address), reinterpret<uint4>(value));
}

// For memory that no thread of the kernel writes, so that the load may move across barriers and stores.
template <class T>
ZKS_DEVICE T load_constant(const T* address) {
  using Words = std::conditional_t<sizeof(T) == 16, uint4, std::conditional_t<sizeof(T) == 8, uint2, uint32_t>>;
  return reinterpret<T>(__ldg(reinterpret_cast<const Words*>(address)));
}

// Brings the line into the L2 cache.
ZKS_DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

// From global to shared memory, without waiting and without registers. Units of 16 bytes bring their whole line into
// the L2 cache, where the block with the neighbouring run finds it.
template <uint32_t kBytes>
ZKS_DEVICE void start_copy(void* to, const void* from) {
  if constexpr (kBytes == 16) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from), "n"(kBytes)
                 : "memory");
  }
}

// Those of this thread.
ZKS_DEVICE void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// The next kernel's blocks may start once every block of this one has said so or ended. Only after
// await_previous_kernel, so that at most two kernels of a stream overlap.
ZKS_DEVICE void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// Empty for every other architecture of the build, and for a type that the job does not serve. A job with
// kAwaitsByItself calls await_previous_kernel in every block, and until then reads only what that kernel cannot write.
template <class Job>
__global__ void __launch_bounds__(max_threads<Job>(), min_blocks<Job>())
    hopper_kernel([[maybe_unused]] const __grid_constant__ Job job) {
#if __CUDA_ARCH__ == 900
  if constexpr (!requires { requires Job::kAwaitsByItself; }) await_previous_kernel();
  if constexpr (!requires { requires !Job::kExists; }) run(job);
#endif
}

template <class Job>
void gpu_run_on_hopper(Launch launch, Grid grid, const Job& job) {
  run_kernel(launch, grid, hopper_kernel<Job>, job);
}

}  // namespace zks

#define ZKS_HOPPER_KERNEL(...) template void zks::gpu_run_on_hopper(zks::Launch, zks::Grid, const __VA_ARGS__&)
