// Devices made of host memory, whose streams run on the pool of host threads.
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) static_cast<void>(address)
#endif

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>

#include "driver/cpu_scheduler.hpp"
#include "driver/driver.hpp"
#include "driver/host.hpp"
#include "driver/pack.hpp"
#include "driver/threads.hpp"
#include "math/bits.hpp"

namespace zks {
namespace {

using Clock = std::chrono::steady_clock;
using Position = CpuScheduler::Position;
using QueueHandle = std::shared_ptr<CpuScheduler::Queue>;

constexpr int kDeviceCount = 1024;
// A caller who is this many tasks ahead of a stream waits, as it would for a GPU.
constexpr size_t kMaxQueueLength = 1024;
// The same for memory that it has freed before its work has run, which unlike a GPU's is not reused in the meantime.
constexpr size_t kMaxBytesToRelease = 256 << 20;

// The memory of all devices. The system would grant more than it has and end the process later, so the physical size or
// the container's quota is the limit.
class Heap {
 public:
  size_t free_bytes() const { return capacity_ - lesser<size_t>(held_, capacity_); }

  // Null if there is no room. It aligns by hand, because glibc's aligned_alloc cannot reuse a freed block of the same
  // size, and the heap would grow with every call.
  void* allocate(size_t bytes) {
    void* block = bytes <= free_bytes() ? std::malloc(sizeof(Header) + kAlignment + bytes) : nullptr;
    if (block == nullptr) return nullptr;
    held_ += bytes;
    auto* address =
        reinterpret_cast<Header*>(round_up(reinterpret_cast<uintptr_t>(block) + sizeof(Header), kAlignment));
    address[-1] = {block, bytes};
    // The slack would hide an overrun.
    auto* end = reinterpret_cast<std::byte*>(address) + bytes;
    ASAN_POISON_MEMORY_REGION(end, static_cast<std::byte*>(block) + sizeof(Header) + kAlignment + bytes - end);
    return address;
  }

  void release(void* address) {
    held_ -= size_of(address);
    std::free(header_of(address).block);
  }

  static size_t size_of(void* address) { return header_of(address).bytes; }

 private:
  // As on a GPU.
  static constexpr size_t kAlignment = 256;

  struct Header {
    void* block;
    size_t bytes;
  };

  static const Header& header_of(void* address) { return static_cast<const Header*>(address)[-1]; }

  const size_t capacity_ = host_memory_bytes();
  std::atomic<size_t> held_ = 0;
};

// The frees that streams have yet to reach. Thread-safe.
class PendingReleases {
 public:
  // If there is no room to note it, nobody will wait for this one.
  void add(int device, Position done, size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    succeeds([&] {
      Backlog& backlog = by_device_[device];
      backlog.releases.push_back({std::move(done), bytes});
      backlog.bytes += bytes;
    });
  }

  // Waits until at most `most` bytes of the device's are left.
  void await(CpuScheduler& scheduler, int device, size_t most) {
    std::unique_lock lock(mutex_);
    Backlog& backlog = by_device_[device];
    while (!backlog.releases.empty()) {
      const Position oldest = backlog.releases.front().done;
      const uint64_t forgotten = backlog.forgotten;
      const bool must_wait = backlog.bytes > most;
      lock.unlock();
      if (!must_wait && !scheduler.has_reached(oldest)) return;
      scheduler.await(oldest);
      lock.lock();
      if (backlog.forgotten != forgotten) continue;
      backlog.bytes -= backlog.releases.front().bytes;
      backlog.releases.pop_front();
      ++backlog.forgotten;
    }
  }

 private:
  struct Release {
    Position done;
    size_t bytes;
  };

  struct Backlog {
    std::deque<Release> releases;
    size_t bytes = 0;
    uint64_t forgotten = 0;
  };

  std::mutex mutex_;
  std::map<int, Backlog> by_device_;
};

class CpuEvent {
 public:
  struct Recording {
    Position position;
    // Set once the position is reached.
    std::shared_ptr<Clock::time_point> time;
  };

  void set(Recording recording) {
    const std::lock_guard lock(mutex_);
    recording_ = std::move(recording);
  }

  Recording get() {
    const std::lock_guard lock(mutex_);
    return recording_;
  }

 private:
  std::mutex mutex_;
  Recording recording_;
};

class CpuDriver final : public Driver {
 public:
  Backend backend() const override { return Backend::kCpu; }
  int device_count() override { return kDeviceCount; }

  DeviceProperties properties(int /*device*/) override {
    return {.name = "CPU",
            .memory_bytes = host_memory_bytes(),
            .shared_memory_per_block = 128 << 10,
            .multiprocessors = static_cast<uint32_t>(host_threads()),
            .concurrent_managed_access = true,
            .shares_memory = true};
  }

  PeerAccess enable_peer_access(int /*device*/, int /*peer*/) override { return PeerAccess::kCertain; }

  StreamRef create_stream(int device, Priority priority) override {
    return {device, new QueueHandle(std::make_shared<CpuScheduler::Queue>(priority == Priority::kHigh))};
  }

  void destroy(StreamRef stream) override { delete &queue(stream); }

  void synchronize(StreamRef stream) override {
    scheduler_->await_length(queue(stream), 0);
    check_intact();
  }

  void check_foreign(StreamRef /*stream*/) override {
    fail(Status::kUnsupported, "the CPU backend cannot adopt a stream");
  }

  EventRef create_event(int device, Timing /*timing*/) override { return {device, new CpuEvent}; }
  void destroy(EventRef event) override { delete &state(event); }

  void record(EventRef event, StreamRef stream) override {
    auto time = std::make_shared<Clock::time_point>();
    state(event).set({scheduler_->push(queue(stream), {[time] { *time = Clock::now(); }}), time});
  }

  void wait(StreamRef stream, EventRef event) override {
    scheduler_->push(queue(stream), {.after = state(event).get().position});
  }

  bool is_done(EventRef event) override {
    const bool done = scheduler_->has_reached(state(event).get().position);
    check_intact();
    return done;
  }

  void synchronize(EventRef event) override {
    scheduler_->await(state(event).get().position);
    check_intact();
  }

  float elapsed_ms(EventRef start, EventRef end) override {
    return std::chrono::duration<float, std::milli>(*state(end).get().time - *state(start).get().time).count();
  }

  void signal(StreamRef stream, void (*function)()) override { scheduler_->push(queue(stream), {function}); }

  void* allocate(StreamRef stream, size_t bytes, size_t headroom) override {
    releases_.await(*scheduler_, stream.device, lesser(headroom, kMaxBytesToRelease));
    return allocate_block(bytes);
  }

  void release(StreamRef stream, void* address) override {
    const size_t bytes = Heap::size_of(address);
    releases_.add(stream.device, scheduler_->push(queue(stream), {[heap = heap_, address] { heap->release(address); }}),
                  bytes);
  }

  void trim(int device) override { releases_.await(*scheduler_, device, 0); }
  size_t free_bytes(int /*device*/) override { return heap_->free_bytes(); }

  void* allocate_shared(int /*device*/, MemoryKind /*kind*/, size_t bytes) override { return allocate_block(bytes); }
  void release_shared(int /*device*/, MemoryKind /*kind*/, void* address) override { heap_->release(address); }
  void pin(int /*device*/, void* /*address*/, size_t /*bytes*/) override {}
  void unpin(int /*device*/, void* /*address*/) override {}
  void prefetch(StreamRef /*stream*/, const void* /*address*/, size_t /*bytes*/, Side /*side*/) override {}

  void copy(StreamRef stream, void* to, const void* from, Rect rect) override {
    launch(stream, [=] { copy_rect(to, from, rect); }, 0);
  }

  void pack(StreamRef stream, void* to, const void* from, Rect rect) override {
    if (!rect.transposes()) return copy(stream, to, from, rect);
    launch(stream, [=] { pack_rect({Backend::kCpu}, to, from, rect); }, 0);
  }

  void fill(StreamRef stream, void* address, uint8_t value, size_t bytes) override {
    launch(stream, [=] { std::memset(address, value, bytes); }, 0);
  }

  void launch(StreamRef stream, std::function<void()> body, size_t /*bytes*/) override {
    scheduler_->await_length(queue(stream), kMaxQueueLength);
    check_intact();
    scheduler_->push(queue(stream), {[broken = broken_, body = std::move(body)] {
                       if (!*broken && !succeeds(body)) *broken = true;
                     }});
  }

  // The caller's work runs on its own thread.
  void begin_foreign_work(StreamRef stream) override { synchronize(stream); }
  void end_foreign_work() override {}

 private:
  static QueueHandle& queue(StreamRef stream) { return *static_cast<QueueHandle*>(stream.native); }
  static CpuEvent& state(EventRef event) { return *static_cast<CpuEvent*>(event.native); }

  // Work that stopped halfway left garbage that other streams may have read since.
  void check_intact() const {
    if (*broken_) fail(Status::kMustRestart, "queued work ran out of host memory; the process must restart");
  }

  void* allocate_block(size_t bytes) {
    void* address = heap_->allocate(bytes);
    if (address == nullptr) fail(Status::kOutOfMemory, "the host has no room for ", bytes, " bytes");
    return address;
  }

  PendingReleases releases_;
  // Shared with queued tasks, which may outlive the driver.
  std::shared_ptr<CpuScheduler> scheduler_ = std::make_shared<CpuScheduler>();
  std::shared_ptr<Heap> heap_ = std::make_shared<Heap>();
  std::shared_ptr<std::atomic<bool>> broken_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace zks
