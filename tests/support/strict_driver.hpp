// A driver that stands in for several GPUs and punishes every mistake that real ones might forgive.
//
// Work is deferred until the host waits, and then runs in a random order within what streams and events allow. A
// device's memory is mapped only while that device or a peer of it is working, so a stray access crashes. Fresh and
// freed memory hold garbage, and addresses are reused at once. Any call can be made to fail.
#pragma once

#include <climits>
#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "driver/driver.hpp"

namespace zks::test {

// How a link between peers loses data while every call succeeds.
enum class PeerFault : uint8_t { kNone, kDropsWrites, kReadsZeros, kDropsWritesOfRows, kDropsWritesOfKernels };

struct StrictOptions {
  int devices = 8;
  bool peers = true;
  uint64_t seed = 1;
  size_t memory_bytes = 512 << 20;
  bool concurrent_managed_access = true;
  // By device; the last repeats.
  std::vector<uint32_t> multiprocessors = {2};
  // Only between the first two devices.
  PeerFault peer_fault = PeerFault::kNone;
  bool has_memory_pools = true;
  // Devices are peers only within an island of this many.
  int island = INT_MAX;
  std::vector<int> near_cores;
};

// What has been asked of the links and of the host. Kernels other than those of `pack` are not seen.
struct Traffic {
  // Bytes by device, over any link.
  std::map<int, size_t> sent;
  std::map<int, size_t> received;
  // The part of those that went straight from one device to another.
  size_t between_peers = 0;
  size_t copies = 0;
  // Rows under 4 KiB that a copy engine moved, or that a kernel moved apart on the far side of a link.
  size_t short_rows = 0;
  // What host threads copied.
  size_t host_bytes = 0;
  size_t host_rows = 0;
  size_t host_waits = 0;
  // How many cores the thread was allowed on, for each pinned allocation and each copy on the host.
  std::multiset<int> cores_allowed;

  size_t most_sent() const;
  size_t total_sent() const;
};

class StrictDriver final : public Driver {
 public:
  enum class Work : uint8_t { kOther, kCopy, kKernel };

  struct Node {
    Work work;
    int device;
    std::vector<size_t> after;
    std::function<void()> body;
    // Host memory that it uses.
    std::vector<const void*> pinned;
    bool done = false;
    // How much work had been enqueued when the host first waited for it.
    size_t awaited_at = SIZE_MAX;
  };

  explicit StrictDriver(StrictOptions options);
  StrictDriver(const StrictDriver&) = delete;
  StrictDriver& operator=(const StrictDriver&) = delete;
  // Reports whatever is still held as a test failure.
  ~StrictDriver() override;

  // The call after this many more fails; with kMustRestart, so do all later ones.
  void fail_after(size_t calls, Status status);
  // Returns whether the failure has happened, and cancels it if not.
  bool disarm();

  // Since the last time.
  Traffic take_traffic() { return std::exchange(traffic_, {}); }
  size_t event_calls() const { return event_calls_; }
  const std::vector<Side>& prefetches() const { return prefetches_; }
  size_t peer_requests() const { return peer_requests_; }
  size_t live_streams() const;
  size_t urgent_streams() const { return urgent_streams_; }
  size_t device_blocks() const { return blocks_.size(); }
  size_t pinned_bytes() const;
  // Blocks of any kind that were not all zeros when they were released, and pinned ones that are not now.
  size_t released_with_data() const { return released_with_data_; }
  size_t pinned_with_data() const;
  const std::deque<Node>& graph() const { return nodes_; }
  bool is_ordered(size_t earlier, size_t later) const;
  // The kernels from `first` on that no later kernel waits for, on a device or through the host. All may run at once.
  size_t concurrent_kernels(size_t first) const;

  Backend backend() const override { return Backend::kCpu; }
  int device_count() override { return options_.devices; }
  DeviceProperties properties(int device) override;
  PeerAccess enable_peer_access(int device, int peer) override;
  StreamRef create_stream(int device, Priority priority) override;
  void destroy(StreamRef stream) override;
  void synchronize(StreamRef stream) override;
  void check_foreign(StreamRef stream) override;
  EventRef create_event(int device, Timing timing) override;
  void destroy(EventRef event) override;
  void record(EventRef event, StreamRef stream) override;
  void wait(StreamRef stream, EventRef event) override;
  bool is_done(EventRef event) override;
  void synchronize(EventRef event) override;
  float elapsed_ms(EventRef start, EventRef end) override;
  void signal(StreamRef stream, void (*function)()) override;
  void* allocate(StreamRef stream, size_t bytes, size_t headroom) override;
  void release(StreamRef stream, void* address) override;
  void trim(int /*device*/) override {}
  size_t free_bytes(int device) override;
  void* allocate_shared(int device, MemoryKind kind, size_t bytes) override;
  void release_shared(int device, MemoryKind kind, void* address) override;
  void pin(int device, void* address, size_t bytes) override;
  void unpin(int device, void* address) override;
  void prefetch(StreamRef stream, const void* address, size_t bytes, Side side) override;
  void copy(StreamRef stream, void* to, const void* from, Rect rect) override;
  void pack(StreamRef stream, void* to, const void* from, Rect rect) override;
  void copy_on_host(std::byte* to, const std::byte* from, Rect rect, Caching caching) override;
  void fill(StreamRef stream, void* address, uint8_t value, size_t bytes) override;
  void launch(StreamRef stream, std::function<void()> body, size_t bytes = 0) override;
  void begin_foreign_work(StreamRef stream) override { synchronize(stream); }
  void end_foreign_work() override {}

 private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Queue {
    int device;
    // Its share of the turns, so that some streams fall far behind.
    uint32_t speed;
    std::deque<size_t> waiting;
    size_t last = kNone;
    bool destroyed = false;
  };

  struct Recording {
    size_t node = kNone;
    bool destroyed = false;
  };

  struct Block {
    size_t bytes;
    // Before rounding.
    size_t requested;
    // Once released: the stream that may have it at once, and the work after which any may.
    const Queue* released_on = nullptr;
    size_t release = kNone;
  };

  // Takes the lock and, if it is this call's turn, fails.
  std::unique_lock<std::mutex> enter();
  static Queue& queue(StreamRef stream);
  static Recording& recording(EventRef event);
  size_t push(StreamRef stream, Work work, std::function<void()> body, size_t also_after = kNone);
  bool step();
  void run_until(size_t node);
  void map_for(int device);
  std::byte* arena(int device) const { return memory_ + device * options_.memory_bytes; }
  // Negative for host memory.
  int owner_of(const void* address) const;
  void note_copy(Node& node, const void* to, const void* from, Rect rect);
  bool crosses_faulty_link(int device, const void* address) const;
  void run_without_peer_writes(int device, const std::function<void()>& body) const;
  void check_reachable(Node& node, const void* address, size_t bytes) const;
  void check_idle(const void* address) const;

  StrictOptions options_;
  std::byte* memory_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::deque<Node> nodes_;
  std::deque<Queue> queues_;
  std::deque<Recording> recordings_;
  std::map<std::byte*, Block> blocks_;
  std::map<std::byte*, Block> released_;
  std::map<const std::byte*, size_t> pinned_;
  std::set<std::pair<int, int>> peers_;
  int mapped_for_ = -1;
  Traffic traffic_;
  size_t event_calls_ = 0;
  size_t peer_requests_ = 0;
  size_t urgent_streams_ = 0;
  std::vector<Side> prefetches_;
  size_t released_with_data_ = 0;
  size_t calls_to_failure_ = kNone;
  Status failure_ = Status::kDeviceFailure;
  bool failed_ = false;
};

}  // namespace zks::test
