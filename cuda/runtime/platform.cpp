#include "runtime/platform.hpp"

#include "runtime/memory/workspace.hpp"
#include "runtime/transfer/staging.hpp"

namespace zks {

Platform::Platform(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)), memory_queue_(std::make_unique<MemoryQueue>()) {}

Platform::~Platform() = default;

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

Staging& Platform::staging(Device& device) {
  // The CPU backend's many devices have no links of their own to keep busy.
  const bool is_host = driver_->backend() == Backend::kCpu && device.properties().shares_memory;
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Staging>& staging = staging_[is_host ? nullptr : &device];
  if (!staging) staging = std::make_unique<Staging>(device);
  return *staging;
}

std::vector<Device*> Platform::devices() {
  const std::lock_guard lock(mutex_);
  std::vector<Device*> all;
  all.reserve(devices_.size());
  for (const auto& [ordinal, device] : devices_) all.push_back(device.get());
  return all;
}

CudaStreams create_streams(Platform& platform, std::span<const int> ordinals) {
  if (ordinals.empty()) fail(Status::kInvalidArgument, "ordinals is empty: a stream set needs at least one device");
  CudaStreams streams;
  for (const int ordinal : ordinals) streams.push_back(Stream::create(platform.device(ordinal)));
  return streams;
}

}  // namespace zks
