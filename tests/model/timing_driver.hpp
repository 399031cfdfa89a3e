// A driver for a box of eight H100s that moves and computes nothing, and only keeps time.
//
// A copy or a launch starts once the host has enqueued it, its stream has got to it, and what it uses is free: a GPU's
// multiprocessors, or one direction of a link at each end. It leaves out NUMA, the latency of a link, and contention in
// the host's memory, the PCIe switches and the driver, so its times are a bound.
#pragma once

#include <array>
#include <deque>

#include "driver/driver.hpp"
#include "model/kernel_times.hpp"

namespace zks::model {

// In bytes a second.
struct Links {
  // Of each GPU, in each direction.
  double to_host;
  // Zero if there are no peers.
  double to_peers;
};

inline constexpr Links kNvlink{50e9, 370e9};
inline constexpr Links kNoPeers{25e9, 0};

class TimingDriver final : public Driver {
 public:
  static constexpr int kDevices = 8;

  // One core fills staging slots at `staging_rate` bytes a second.
  TimingDriver(Links links, double staging_rate) : links_(links), staging_rate_(staging_rate) {}

  // Until then launches take no time, so those that only prepare a case need no record.
  void start_timing(const KernelTimes& times) { times_ = &times; }

  Backend backend() const override { return Backend::kCuda; }
  int device_count() override { return kDevices; }
  DeviceProperties properties(int device) override;
  PeerAccess enable_peer_access(int /*device*/, int /*peer*/) override {
    return links_.to_peers > 0 ? PeerAccess::kCertain : PeerAccess::kNone;
  }

  // A stream and an event are each the time at which their work ends.
  StreamRef create_stream(int device, Priority /*priority*/) override { return {device, &ends_.emplace_back(call())}; }
  EventRef create_event(int device, Timing /*timing*/) override { return {device, &ends_.emplace_back(call())}; }
  void destroy(StreamRef /*stream*/) override { call(); }
  void destroy(EventRef /*event*/) override { call(); }
  void record(EventRef event, StreamRef stream) override { end_of(event) = std::max(end_of(stream), call()); }
  void wait(StreamRef stream, EventRef event) override {
    end_of(stream) = std::max({end_of(stream), end_of(event), call()});
  }
  bool is_done(EventRef event) override { return end_of(event) <= call(); }
  void synchronize(StreamRef stream) override { wait_until(end_of(stream)); }
  void synchronize(EventRef event) override { wait_until(end_of(event)); }

  void* allocate(StreamRef stream, size_t bytes, size_t headroom) override;
  void release(StreamRef /*stream*/, void* /*address*/) override { call(); }
  void trim(int /*device*/) override {}
  void* allocate_shared(int /*device*/, MemoryKind /*kind*/, size_t bytes) override { return std::calloc(bytes, 1); }
  void release_shared(int /*device*/, MemoryKind /*kind*/, void* address) override { std::free(address); }

  void copy(StreamRef stream, void* to, const void* from, Rect rect) override;
  void pack(StreamRef stream, void* to, const void* from, Rect rect) override { copy(stream, to, from, rect); }
  void copy_on_host(std::byte* to, const std::byte* from, Rect rect, Caching caching) override;
  void fill(StreamRef stream, void* address, uint8_t /*value*/, size_t bytes) override {
    copy(stream, address, address, {bytes / 2});
  }
  void launch(StreamRef stream, std::function<void()> body, size_t bytes) override;

  void check_foreign(StreamRef /*stream*/) override { not_modelled(); }
  float elapsed_ms(EventRef /*start*/, EventRef /*end*/) override { not_modelled(); }
  void signal(StreamRef /*stream*/, void (* /*function*/)()) override { not_modelled(); }
  size_t free_bytes(int /*device*/) override { not_modelled(); }
  void pin(int /*device*/, void* /*address*/, size_t /*bytes*/) override { not_modelled(); }
  void unpin(int /*device*/, void* /*address*/) override { not_modelled(); }
  void prefetch(StreamRef /*stream*/, const void* /*address*/, size_t /*bytes*/, Side /*side*/) override {
    not_modelled();
  }
  void begin_foreign_work(StreamRef /*stream*/) override { not_modelled(); }
  void end_foreign_work() override { not_modelled(); }

 private:
  // When it is busy: from each key until its value.
  using Resource = std::map<double, double>;

  struct Gpu {
    Resource multiprocessors;
    Resource to_host;
    Resource from_host;
    Resource to_peers;
    Resource from_peers;
    size_t allocated = 0;
  };

  [[noreturn]] static void not_modelled() { fail(Status::kUnsupported, "the model lacks this call"); }
  static double& end_of(auto ref) { return *static_cast<double*>(ref.native); }
  // Charges the host for one, and returns the time after it.
  static double call();
  static void wait_until(double time);
  static void occupy(StreamRef stream, double seconds, std::initializer_list<Resource*> resources);
  // Null for host memory.
  Gpu* owner_of(const void* address);

  Links links_;
  double staging_rate_;
  const KernelTimes* times_ = nullptr;
  std::array<Gpu, kDevices> gpus_;
  std::deque<double> ends_;
};

}  // namespace zks::model
