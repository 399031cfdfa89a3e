// The GPU side of primitives.hpp.
#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "driver/cuda_check.hpp"
#include "launch/primitives.hpp"

namespace zks {

template <class T, class Combine>
void gpu_scan(Launch launch, CubScratch scratch, T* out, const T* in, uint64_t count, const T* start) {
  const auto stream = static_cast<cudaStream_t>(launch.stream);
  check_cuda(
      start != nullptr
          ? cub::DeviceScan::ExclusiveScan(scratch.memory, scratch.bytes, in, out, Combine(), *start, count, stream)
          : cub::DeviceScan::InclusiveScan(scratch.memory, scratch.bytes, in, out, Combine(), count, stream),
      "scanning");
}

template <class T, class Combine>
void gpu_reduce(Launch launch, CubScratch scratch, T* out, const T* in, uint64_t count, const T& start) {
  check_cuda(cub::DeviceReduce::Reduce(scratch.memory, scratch.bytes, in, out, count, Combine(), start,
                                       static_cast<cudaStream_t>(launch.stream)),
             "reducing");
}

template <class T, class Less>
void gpu_sort(Launch launch, CubScratch scratch, T* items, uint64_t count) {
  check_cuda(cub::DeviceMergeSort::StableSortKeys(scratch.memory, scratch.bytes, items, count, Less(),
                                                  static_cast<cudaStream_t>(launch.stream)),
             "sorting");
}

}  // namespace zks

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define ZKS_SCAN_KERNELS(T, Combine) \
  template void zks::gpu_scan<T, Combine>(zks::Launch, zks::CubScratch, T*, const T*, uint64_t, const T*)
#define ZKS_REDUCE_KERNELS(T, Combine) \
  template void zks::gpu_reduce<T, Combine>(zks::Launch, zks::CubScratch, T*, const T*, uint64_t, const T&)
#define ZKS_SORT_KERNELS(T, Less) template void zks::gpu_sort<T, Less>(zks::Launch, zks::CubScratch, T*, uint64_t)
// NOLINTEND(bugprone-macro-parentheses)
