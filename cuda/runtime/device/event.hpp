// An owned driver event.
#pragma once

#include <ostream>

#include "driver/driver.hpp"

namespace zks {

// Names a device in messages: "GPU 2" or "CPU device 2".
struct DeviceName {
  const Driver& driver;
  int ordinal;

  friend std::ostream& operator<<(std::ostream& out, const DeviceName& name) {
    return out << (name.driver.backend() == Backend::kCuda ? "GPU " : "CPU device ") << name.ordinal;
  }
};

class Event {
 public:
  Event(Driver& driver, int ordinal, Timing timing) : driver_(driver), ref_(driver.create_event(ordinal, timing)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() {
    succeeds([&] { driver_.destroy(ref_); });
  }

  Driver& driver() const { return driver_; }
  EventRef ref() const { return ref_; }
  DeviceName device_name() const { return {driver_, ref_.device}; }
  bool is_done() const { return driver_.is_done(ref_); }
  void synchronize() const { driver_.synchronize(ref_); }

  // Waits for both events, which must have been made with timing.
  float ms_since(const Event& start) const {
    if (&start.driver_ != &driver_ || start.ref_.device != ref_.device) {
      fail(Status::kWrongDevice, "start is on ", start.device_name(), " but end is on ", device_name());
    }
    start.synchronize();
    synchronize();
    return driver_.elapsed_ms(start.ref_, ref_);
  }

 private:
  Driver& driver_;
  EventRef ref_;
};

}  // namespace zks
