// Devices made of host memory, whose streams are threads.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "driver/driver.hpp"
#include "driver/threads.hpp"
#include "math/bits.hpp"

namespace zks {
namespace {

using Clock = std::chrono::steady_clock;
using Arrival = std::shared_future<Clock::time_point>;

constexpr int kDeviceCount = 1024;
// As on a GPU. A block starts with one such unit, which holds its size.
constexpr size_t kAlignment = 256;

// Runs tasks in order on its own thread, which deletes it once it is closed and empty.
class TaskQueue {
 public:
  static TaskQueue* start() {
    auto queue = std::make_unique<TaskQueue>();
    TaskQueue* address = queue.get();
    std::thread([queue = std::move(queue)] { queue->run(); }).detach();
    return address;
  }

  void push(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_one();
  }

  Arrival push_marker() {
    auto reached = std::make_shared<std::promise<Clock::time_point>>();
    Arrival arrival = reached->get_future();
    push([reached] { reached->set_value(Clock::now()); });
    return arrival;
  }

  void close() { push(nullptr); }

 private:
  void run() {
    while (const std::function<void()> task = pop()) task();
  }

  std::function<void()> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
};

class CpuEvent {
 public:
  void set(Arrival arrival) {
    const std::lock_guard lock(mutex_);
    arrival_ = std::move(arrival);
  }

  Arrival get() {
    const std::lock_guard lock(mutex_);
    return arrival_;
  }

 private:
  std::mutex mutex_;
  Arrival arrival_;
};

class CpuDriver final : public Driver {
 public:
  Backend backend() const override { return Backend::kCpu; }
  int device_count() override { return kDeviceCount; }

  DeviceProperties properties(int /*device*/) override {
    return {.name = "CPU",
            .memory_bytes = capacity_,
            .shared_memory_per_block = 128 << 10,
            .multiprocessors = static_cast<uint32_t>(host_cores()),
            .concurrent_managed_access = true};
  }

  bool enable_peer_access(int /*device*/, int /*peer*/) override { return true; }

  StreamRef create_stream(int device) override { return {device, TaskQueue::start()}; }
  void destroy(StreamRef stream) override { queue(stream).close(); }

  void synchronize(StreamRef stream) override {
    queue(stream).push_marker().wait();
    check_intact();
  }

  void check_foreign(StreamRef /*stream*/) override {
    fail(Status::kUnsupported, "the CPU backend cannot adopt a stream");
  }

  EventRef create_event(int device, Timing /*timing*/) override { return {device, new CpuEvent}; }
  void destroy(EventRef event) override { delete &state(event); }
  void record(EventRef event, StreamRef stream) override { state(event).set(queue(stream).push_marker()); }

  void wait(StreamRef stream, EventRef event) override {
    queue(stream).push([arrival = state(event).get()] { arrival.wait(); });
  }

  bool is_done(EventRef event) override {
    const bool done = state(event).get().wait_for(Clock::duration::zero()) == std::future_status::ready;
    check_intact();
    return done;
  }

  void synchronize(EventRef event) override {
    state(event).get().wait();
    check_intact();
  }

  float elapsed_ms(EventRef start, EventRef end) override {
    return std::chrono::duration<float, std::milli>(state(end).get().get() - state(start).get().get()).count();
  }

  void* allocate(StreamRef /*stream*/, size_t bytes) override { return allocate_block(bytes); }

  void release(StreamRef stream, void* address) override {
    queue(stream).push([held = held_, address] { release_block(*held, address); });
  }

  void trim(int /*device*/) override {}
  size_t free_bytes(int /*device*/) override { return capacity_ - lesser<size_t>(*held_, capacity_); }

  void* allocate_shared(int /*device*/, MemoryKind /*kind*/, size_t bytes) override { return allocate_block(bytes); }
  void release_shared(int /*device*/, MemoryKind /*kind*/, void* address) override { release_block(*held_, address); }
  void pin(int /*device*/, void* /*address*/, size_t /*bytes*/) override {}
  void unpin(int /*device*/, void* /*address*/) override {}
  void prefetch(StreamRef /*stream*/, const void* /*address*/, size_t /*bytes*/, Side /*side*/) override {}

  void copy(StreamRef stream, void* to, const void* from, Rect rect) override {
    launch(stream, [=] { copy_rect(to, from, rect); });
  }

  void fill(StreamRef stream, void* address, uint8_t value, size_t bytes) override {
    launch(stream, [=] { std::memset(address, value, bytes); });
  }

  void launch(StreamRef stream, std::function<void()> body) override {
    check_intact();
    queue(stream).push([broken = broken_, body = std::move(body)] {
      if (!*broken && !succeeds(body)) *broken = true;
    });
  }

  // The caller's work runs on its own thread.
  void begin_foreign_work(StreamRef stream) override { synchronize(stream); }
  void end_foreign_work() override {}

 private:
  static TaskQueue& queue(StreamRef stream) { return *static_cast<TaskQueue*>(stream.native); }
  static CpuEvent& state(EventRef event) { return *static_cast<CpuEvent*>(event.native); }

  // Work that stopped halfway left garbage that other streams may have read since.
  void check_intact() const {
    if (*broken_) fail(Status::kMustRestart, "queued work ran out of host memory; the process must restart");
  }

  // The system would grant more than it has and end the process later, so the physical size is the limit.
  void* allocate_block(size_t bytes) {
    void* block =
        bytes <= free_bytes(0) ? std::aligned_alloc(kAlignment, round_up(bytes, kAlignment) + kAlignment) : nullptr;
    if (block == nullptr) fail(Status::kOutOfMemory, "the host has no room for ", bytes, " bytes");
    *held_ += bytes;
    store(block, bytes);
    return static_cast<std::byte*>(block) + kAlignment;
  }

  static void release_block(std::atomic<size_t>& held, void* address) {
    void* block = static_cast<std::byte*>(address) - kAlignment;
    held -= load<size_t>(block);
    std::free(block);
  }

  const size_t capacity_ = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  // Shared with queued tasks, which may outlive the driver.
  std::shared_ptr<std::atomic<size_t>> held_ = std::make_shared<std::atomic<size_t>>(0);
  std::shared_ptr<std::atomic<bool>> broken_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

void copy_rect(void* to, const void* from, Rect rect) {
  for (size_t row = 0; row < rect.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * rect.to_pitch,
                static_cast<const std::byte*>(from) + row * rect.from_pitch, rect.width);
  }
}

}  // namespace zks
