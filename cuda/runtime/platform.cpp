#include "runtime/platform.hpp"

#include "runtime/device.hpp"
#include "runtime/staging.hpp"

namespace zks {

Platform::Platform(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)), staging_(std::make_unique<StagingRing>(*driver_)) {}

// A cache may hold streams of any device, so all caches go before the first device does.
Platform::~Platform() {
  for (const auto& [ordinal, device] : devices_) device->cache().clear();
}

Platform& Platform::of(Backend backend) {
  if (backend == Backend::kCpu) {
    static auto* const cpu = new Platform(make_cpu_driver());
    return *cpu;
  }
  static auto* const cuda = new Platform(make_cuda_driver());
  return *cuda;
}

Device& Platform::device(int ordinal) {
  const int count = driver_->device_count();
  if (count == 0) {
    fail(Status::kUnknownDevice, "ordinal ", ordinal,
         ": no GPU is visible; install an NVIDIA driver, check CUDA_VISIBLE_DEVICES, or use the CPU backend");
  }
  if (ordinal < 0 || ordinal >= count) {
    fail(Status::kUnknownDevice, "ordinal ", ordinal, " is not among the devices 0 to ", count - 1);
  }
  const std::lock_guard lock(mutex_);
  auto found = devices_.find(ordinal);
  if (found == devices_.end()) found = devices_.emplace(ordinal, std::make_unique<Device>(*this, ordinal)).first;
  return *found->second;
}

}  // namespace zks
