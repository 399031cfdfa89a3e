// An owned driver event.
#pragma once

#include "runtime/device.hpp"

namespace zks {

class Event {
 public:
  Event(Device& device, Timing timing)
      : device_(device), ref_(device.driver().create_event(device.ordinal(), timing)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() {
    succeeds([&] { device_.driver().destroy(ref_); });
  }

  Device& device() const { return device_; }
  EventRef ref() const { return ref_; }
  bool is_done() const { return device_.driver().is_done(ref_); }
  void synchronize() const { device_.driver().synchronize(ref_); }

  // Waits for both events, which must have been made with timing.
  float ms_since(const Event& start) const {
    if (&start.device_ != &device_) {
      fail(Status::kWrongDevice, "start is on ", start.device_, " but end is on ", device_);
    }
    start.synchronize();
    synchronize();
    return device_.driver().elapsed_ms(start.ref_, ref_);
  }

 private:
  Device& device_;
  EventRef ref_;
};

}  // namespace zks
