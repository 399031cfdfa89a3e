// Only what nvcc compiles knows the architectures of the build.
#include <cstdlib>
#include <string_view>

#include "driver/executor.cuh"
#include "driver/kernel_set.hpp"

namespace zks {

KernelSet kernel_set_for(uint32_t compute_capability) {
  const char* setting = std::getenv("ZKSTREAMS_KERNELS");  // NOLINT(concurrency-mt-unsafe): nothing here sets any.
  const std::string_view text = setting != nullptr ? setting : "";
  if (text == "portable") return KernelSet::kPortable;
  if (!text.empty() && text != "auto")
    fail(Status::kInvalidArgument, "ZKSTREAMS_KERNELS is \"", text, "\", but should be auto or portable");
  return compute_capability == 90 && is_compiled_for(90) ? KernelSet::kHopper : KernelSet::kPortable;
}

}  // namespace zks
