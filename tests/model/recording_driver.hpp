// The CUDA driver, with each launch run alone and timed.
#pragma once

#include <chrono>
#include <map>

#include "model/kernel_times.hpp"
#include "support/forwarding_driver.hpp"

namespace zks::model {

// For one thread.
class RecordingDriver final : public test::ForwardingDriver {
 public:
  using ForwardingDriver::destroy;

  void start_timing(KernelTimes& times) { times_ = &times; }

  void launch(StreamRef stream, std::function<void()> body, size_t bytes) override {
    if (times_ == nullptr) return ForwardingDriver::launch(stream, body, bytes);
    for (const auto& [native, device] : streams_) synchronize(StreamRef{device, native});
    const EventRef start = create_event(stream.device, Timing::kOn);
    const EventRef end = create_event(stream.device, Timing::kOn);
    record(start, stream);
    const auto before = std::chrono::steady_clock::now();
    ForwardingDriver::launch(stream, body, bytes);
    const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - before;
    record(end, stream);
    synchronize(end);
    times_->add(body, bytes, {elapsed_ms(start, end) / 1e3, on_host.count()});
    destroy(start);
    destroy(end);
  }

  StreamRef create_stream(int device, Priority priority) override {
    const StreamRef stream = ForwardingDriver::create_stream(device, priority);
    streams_[stream.native] = device;
    return stream;
  }

  void destroy(StreamRef stream) override {
    streams_.erase(stream.native);
    ForwardingDriver::destroy(stream);
  }

 private:
  std::map<void*, int> streams_;
  KernelTimes* times_ = nullptr;
};

}  // namespace zks::model
