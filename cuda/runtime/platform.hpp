// One backend's share of the process: its driver, its devices and its staging memory.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "driver/driver.hpp"

namespace zks {

class Device;
class StagingRing;

// Must outlive every stream and buffer made on it.
class Platform {
 public:
  explicit Platform(std::unique_ptr<Driver> driver);
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  ~Platform();

  // Made on first use and never destroyed, so that nothing calls CUDA at load or after main.
  static Platform& of(Backend backend);

  Driver& driver() const { return *driver_; }
  StagingRing& staging() const { return *staging_; }
  Device& device(int ordinal);

 private:
  std::unique_ptr<Driver> driver_;
  std::mutex mutex_;
  std::map<int, std::unique_ptr<Device>> devices_;
  std::unique_ptr<StagingRing> staging_;
};

}  // namespace zks
