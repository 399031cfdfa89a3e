#include "driver/cuda_check.hpp"

#include "driver/error.hpp"

namespace zks {

void fail_cuda(cudaError_t code, const char* action) {
  // Left in place, the error would surface again after some later, innocent launch.
  cudaGetLastError();
  const std::string cause = std::string(action) + ": " + cudaGetErrorString(code) + " (" + cudaGetErrorName(code) + ")";
  switch (code) {
    case cudaErrorMemoryAllocation:
      fail(Status::kOutOfMemory, cause);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      fail(Status::kUnsupported, cause, "; rebuild with this GPU's architecture in ZKSTREAMS_CUDA_ARCHS");
    case cudaErrorInsufficientDriver:
      fail(Status::kUnsupported, cause, "; this build needs an NVIDIA driver for CUDA ", CUDART_VERSION / 1000,
           ": update the driver, or rebuild with an older toolkit");
    case cudaErrorHostMemoryAlreadyRegistered:
      fail(Status::kInvalidArgument, cause);
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorContained:
    case cudaErrorTensorMemoryLeak:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
      fail(Status::kMustRestart, cause, "; the device stays unusable, so the process must restart");
    default:
      fail(Status::kDeviceFailure, cause);
  }
}

}  // namespace zks
