// Turns CUDA's error codes into Error.
#pragma once

#include <cuda_runtime_api.h>

namespace zks {

[[noreturn]] void fail_cuda(cudaError_t code, const char* action);

inline void check_cuda(cudaError_t code, const char* action) {
  if (code != cudaSuccess) fail_cuda(code, action);
}

}  // namespace zks
