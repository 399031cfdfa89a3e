// What every baseline library exports. Each has a CUDA runtime of its own.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#define EXPORT extern "C" __attribute__((visibility("default")))

EXPORT int keep_pool_warm() {
  cudaMemPool_t pool = nullptr;
  uint64_t keep_all = UINT64_MAX;
  return cudaDeviceGetDefaultMemPool(&pool, 0) |
         cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
}

EXPORT int synchronize() { return cudaDeviceSynchronize(); }
