// Compiled only with the CUDA backend. The linker sends calls of what drivers before 570 lack here.
#include <cuda_runtime_api.h>

#include "support/rig.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker needs to see it.
cudaError_t lack_stream_get_device(cudaStream_t /*stream*/, int* /*device*/) asm("__wrap_cudaStreamGetDevice");

cudaError_t lack_stream_get_device(cudaStream_t /*stream*/, int* /*device*/) {
  return cudaErrorCallRequiresNewerDriver;
}

namespace zks::test {
namespace {

ZKS_SUITE_ON(OldDriver, "gpu");

TEST_P(OldDriver, AdoptsAStream) {
  cudaStream_t callers = nullptr;
  ASSERT_EQ(cudaStreamCreate(&callers), cudaSuccess);
  for (cudaStream_t native : {callers, cudaStreamLegacy}) {
    EXPECT_TRUE(same(download(upload(*Stream::adopt(stream().device(), native), {1, 2})), {1, 2}));
  }
  EXPECT_EQ(cudaStreamDestroy(callers), cudaSuccess);
}

}  // namespace
}  // namespace zks::test
