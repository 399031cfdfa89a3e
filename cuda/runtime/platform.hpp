// One backend's share of the process: its driver, its devices and what they share.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/stream/stream_set.hpp"

namespace zks {

// Must outlive every stream and buffer made on it.
class Platform final : public DeviceFamily {
 public:
  explicit Platform(std::unique_ptr<Driver> driver);
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  ~Platform();

  // Made on first use and never destroyed, so that nothing calls CUDA at load or after main.
  static Platform& of(Backend backend);

  Driver& driver() const override { return *driver_; }
  Staging& staging(Device& device) override;
  MemoryQueue& memory_queue() const override { return *memory_queue_; }
  std::vector<Device*> devices() override;
  Device& device(int ordinal);

 private:
  std::unique_ptr<Driver> driver_;
  std::unique_ptr<MemoryQueue> memory_queue_;
  std::mutex mutex_;
  std::map<int, std::unique_ptr<Device>> devices_;
  std::map<const Device*, std::unique_ptr<Staging>> staging_;
};

// One new stream for each ordinal. An ordinal may repeat.
CudaStreams create_streams(Platform& platform, std::span<const int> ordinals);

}  // namespace zks
