// Bare CUDA calls, as the ceiling for copies and call overhead. Each returns zero on success.
#include <cuda_runtime.h>

#include <cstdint>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

__global__ void do_nothing() {}

}  // namespace

EXPORT int keep_pool_warm() {
  cudaMemPool_t pool = nullptr;
  uint64_t keep_all = UINT64_MAX;
  return cudaDeviceGetDefaultMemPool(&pool, 0) |
         cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
}

EXPORT int synchronize() { return cudaDeviceSynchronize(); }

EXPORT int copy(cudaStream_t stream, void* to, const void* from, size_t bytes) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

EXPORT int allocate_and_free(cudaStream_t stream, size_t bytes) {
  void* address = nullptr;
  const cudaError_t code = cudaMallocAsync(&address, bytes, stream);
  return code != cudaSuccess ? code : cudaFreeAsync(address, stream);
}

EXPORT int launch(cudaStream_t stream) {
  do_nothing<<<1, 32, 0, stream>>>();
  return cudaGetLastError();
}
