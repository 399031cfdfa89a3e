// Compiled only with the CUDA backend.
#include "driver/cuda_check.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

testing::AssertionResult becomes(cudaError_t code, Status status, std::vector<std::string> parts) {
  parts.emplace_back("launching");
  return fails([&] { check_cuda(code, "launching"); }, status, parts);
}

TEST(CudaErrors, NameTheCauseAndTheCure) {
  EXPECT_TRUE(
      becomes(cudaErrorNoKernelImageForDevice, Status::kUnsupported, {"no kernel image", "ZKSTREAMS_CUDA_ARCHS"}));
  EXPECT_TRUE(becomes(cudaErrorInsufficientDriver, Status::kUnsupported, {"update the driver"}));
  EXPECT_TRUE(becomes(cudaErrorMemoryAllocation, Status::kOutOfMemory, {}));
  for (const cudaError_t sticky : {cudaErrorIllegalAddress, cudaErrorAssert, cudaErrorLaunchFailure}) {
    EXPECT_TRUE(becomes(sticky, Status::kMustRestart, {"must restart"}));
  }
}

TEST(CudaErrors, WithoutAGpuTheErrorSaysWhatToDo) {
  if (visible_gpu_count() > 0) GTEST_SKIP() << "needs a machine without a GPU";
  EXPECT_TRUE(fails([] { Platform::of(Backend::kCuda).device(0); }, Status::kUnknownDevice,
                    {"no GPU is visible", "install an NVIDIA driver", "CPU backend"}));
}

}  // namespace
}  // namespace zks::test
