// The CUDA driver, with each launch run alone and timed.
#pragma once

#include <chrono>
#include <map>

#include "driver/driver.hpp"
#include "model/kernel_times.hpp"

namespace zks::model {

// For one thread.
class RecordingDriver final : public Driver {
 public:
  void start_timing(KernelTimes& times) { times_ = &times; }

  void launch(StreamRef stream, std::function<void()> body, size_t bytes) override {
    if (times_ == nullptr) return cuda_->launch(stream, body);
    for (const auto& [native, device] : streams_) synchronize(StreamRef{device, native});
    const EventRef start = create_event(stream.device, Timing::kOn);
    const EventRef end = create_event(stream.device, Timing::kOn);
    record(start, stream);
    const auto before = std::chrono::steady_clock::now();
    cuda_->launch(stream, body);
    const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - before;
    record(end, stream);
    synchronize(end);
    times_->add(body, bytes, {elapsed_ms(start, end) / 1e3, on_host.count()});
    destroy(start);
    destroy(end);
  }

  StreamRef create_stream(int device, Priority priority) override {
    const StreamRef stream = cuda_->create_stream(device, priority);
    streams_[stream.native] = device;
    return stream;
  }

  void destroy(StreamRef stream) override {
    streams_.erase(stream.native);
    cuda_->destroy(stream);
  }

  Backend backend() const override { return Backend::kCuda; }
  int device_count() override { return cuda_->device_count(); }
  DeviceProperties properties(int device) override { return cuda_->properties(device); }
  PeerAccess enable_peer_access(int device, int peer) override { return cuda_->enable_peer_access(device, peer); }
  void synchronize(StreamRef stream) override { cuda_->synchronize(stream); }
  void check_foreign(StreamRef stream) override { cuda_->check_foreign(stream); }
  EventRef create_event(int device, Timing timing) override { return cuda_->create_event(device, timing); }
  void destroy(EventRef event) override { cuda_->destroy(event); }
  void record(EventRef event, StreamRef stream) override { cuda_->record(event, stream); }
  void wait(StreamRef stream, EventRef event) override { cuda_->wait(stream, event); }
  bool is_done(EventRef event) override { return cuda_->is_done(event); }
  void synchronize(EventRef event) override { cuda_->synchronize(event); }
  float elapsed_ms(EventRef start, EventRef end) override { return cuda_->elapsed_ms(start, end); }
  void signal(StreamRef stream, void (*function)()) override { cuda_->signal(stream, function); }
  void* allocate(StreamRef stream, size_t bytes, size_t room) override { return cuda_->allocate(stream, bytes, room); }
  void release(StreamRef stream, void* address) override { cuda_->release(stream, address); }
  void trim(int device) override { cuda_->trim(device); }
  size_t free_bytes(int device) override { return cuda_->free_bytes(device); }
  void* allocate_shared(int device, MemoryKind kind, size_t bytes) override {
    return cuda_->allocate_shared(device, kind, bytes);
  }
  void release_shared(int device, MemoryKind kind, void* address) override {
    cuda_->release_shared(device, kind, address);
  }
  void pin(int device, void* address, size_t bytes) override { cuda_->pin(device, address, bytes); }
  void unpin(int device, void* address) override { cuda_->unpin(device, address); }
  void prefetch(StreamRef stream, const void* address, size_t bytes, Side side) override {
    cuda_->prefetch(stream, address, bytes, side);
  }
  void copy(StreamRef stream, void* to, const void* from, Rect rect) override { cuda_->copy(stream, to, from, rect); }
  void pack(StreamRef stream, void* to, const void* from, Rect rect) override { cuda_->pack(stream, to, from, rect); }
  void fill(StreamRef stream, void* at, uint8_t value, size_t bytes) override { cuda_->fill(stream, at, value, bytes); }
  void begin_foreign_work(StreamRef stream) override { cuda_->begin_foreign_work(stream); }
  void end_foreign_work() override { cuda_->end_foreign_work(); }

 private:
  std::unique_ptr<Driver> cuda_ = make_cuda_driver();
  std::map<void*, int> streams_;
  KernelTimes* times_ = nullptr;
};

}  // namespace zks::model
