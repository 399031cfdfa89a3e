// Stands in for cuda_driver.cpp in a build without the CUDA toolkit.
#include "driver/driver.hpp"

namespace zks {

std::unique_ptr<Driver> make_cuda_driver() {
  fail(Status::kUnsupported, "this build has no CUDA backend: enable the cargo feature `cuda` or ZKSTREAMS_CUDA");
}

int visible_gpu_count() { return 0; }

TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;

}  // namespace zks
