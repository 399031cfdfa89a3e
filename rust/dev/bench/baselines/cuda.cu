// Bare CUDA calls, as the ceiling for copies and call overhead. Each returns zero on success.
#include "common.cuh"

namespace {

__global__ void do_nothing() {}

}  // namespace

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
