// Compiled only with the CUDA backend.
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <thread>

#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SUITE_ON(CurrentDevice, "gpu");

CUcontext current_context() {
  void* function = nullptr;
  EXPECT_EQ(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000, cudaEnableDefault, nullptr),
            cudaSuccess);
  CUcontext context = nullptr;
  EXPECT_EQ(reinterpret_cast<PFN_cuCtxGetCurrent_v4000>(function)(&context), CUDA_SUCCESS);
  return context;
}

TEST_P(CurrentDevice, StaysAsTheCallerLeftIt) {
  const auto interleave = [&] {
    for (const auto& member : streams(4)) EXPECT_TRUE(same(download(upload(*member, {1, 2})), {1, 2}));
  };
  std::thread([&] {
    interleave();
    EXPECT_EQ(current_context(), nullptr) << "a thread without a context was given one";
    int cards = 0;
    ASSERT_EQ(cudaGetDeviceCount(&cards), cudaSuccess);
    ASSERT_EQ(cudaSetDevice(cards - 1), cudaSuccess);
    CUcontext callers = current_context();
    interleave();
    EXPECT_EQ(current_context(), callers);
  }).join();
}

TEST_P(CurrentDevice, ARefusedAllocationLeavesNoErrorBehind) {
  EXPECT_TRUE(
      fails([&] { Span::allocate(stream(), stream().device().properties().memory_bytes); }, Status::kOutOfMemory));
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

}  // namespace
}  // namespace zks::test
