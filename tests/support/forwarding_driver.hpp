// The CUDA driver, for a test to change a few of its calls.
#pragma once

#include "driver/driver.hpp"

namespace zks::test {

class ForwardingDriver : public Driver {
 public:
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
  StreamRef create_stream(int device, Priority priority) override { return cuda_->create_stream(device, priority); }
  void destroy(StreamRef stream) override { cuda_->destroy(stream); }
  void launch(StreamRef stream, std::function<void()> body, size_t bytes) override {
    cuda_->launch(stream, std::move(body), bytes);
  }

 private:
  std::unique_ptr<Driver> cuda_ = make_cuda_driver();
};

}  // namespace zks::test
