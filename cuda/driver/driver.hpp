// The seam between the library and the hardware, shaped like the CUDA runtime. A driver orders nothing by itself:
// everything above it is the same code for GPUs, for the CPU backend and for the tests' strict driver.
//
// Every method may be called from any thread, reports failure by throwing Error, and leaves the thread's current
// device as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "driver/error.hpp"
#include "driver/kernel_set.hpp"
#include "driver/rect.hpp"

namespace zks {

enum class Backend : uint8_t { kCpu, kCuda };

enum class MemoryKind : uint8_t {
  kDevice,   // on one device
  kPinned,   // on the host, mapped into every device
  kManaged,  // migrates to whoever touches it
};

enum class Timing : uint8_t { kOff, kOn };

enum class Side : uint8_t { kHost, kDevice };

// The values are those of zks_priority.
enum class Priority : uint8_t { kNormal, kHigh };

// Whether the destination of a copy on the host will soon be read.
enum class Caching : uint8_t { kKeep, kBypass };

enum class PeerAccess : uint8_t {
  kNone,
  kClaimed,  // by the hardware, which may still lose data
  kCertain,
};

struct DeviceProperties {
  std::string name;
  size_t memory_bytes = 0;
  size_t shared_memory_per_block = 0;
  size_t l2_bytes = 0;
  uint32_t multiprocessors = 0;
  uint32_t clock_khz = 0;
  uint32_t compute_capability = 0;  // 90 for sm_90
  KernelSet kernels = KernelSet::kPortable;
  bool concurrent_managed_access = false;
  // Whether all devices of the driver draw on the same memory.
  bool shares_memory = false;
  // Whether it can allocate in stream order, which some virtual GPUs cannot.
  bool has_memory_pools = true;
  // The host cores of its NUMA node, if others are farther away.
  std::vector<int> near_cores;
};

struct StreamRef {
  int device;
  void* native;
};

struct EventRef {
  int device;
  void* native;
};

class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  virtual Backend backend() const = 0;
  virtual int device_count() = 0;
  virtual DeviceProperties properties(int device) = 0;
  // Lets `device` reach the memory that `allocate` gives on `peer`, if the pair allows it.
  virtual PeerAccess enable_peer_access(int device, int peer) = 0;

  // Streams and events may be destroyed with work in flight, which still runs.
  virtual StreamRef create_stream(int device, Priority priority) = 0;
  virtual void destroy(StreamRef stream) = 0;
  virtual void synchronize(StreamRef stream) = 0;
  // Fails unless `stream` is a caller's stream that this library can work on.
  virtual void check_foreign(StreamRef stream) = 0;

  virtual EventRef create_event(int device, Timing timing) = 0;
  virtual void destroy(EventRef event) = 0;
  // Both must be on one device.
  virtual void record(EventRef event, StreamRef stream) = 0;
  // Waits for the event's latest recording, which may be on another device.
  virtual void wait(StreamRef stream, EventRef event) = 0;
  virtual bool is_done(EventRef event) = 0;
  virtual void synchronize(EventRef event) = 0;
  virtual float elapsed_ms(EventRef start, EventRef end) = 0;
  // Has some thread call `function` in stream order, unless the device fails first. It must not call the driver.
  virtual void signal(StreamRef stream, void (*function)()) = 0;

  // Device memory is valid from its allocation to its release in the order of these streams. A driver that does not
  // reuse memory in that order waits until the device's releases in flight hold at most `headroom` bytes.
  virtual void* allocate(StreamRef stream, size_t bytes, size_t headroom) = 0;
  virtual void release(StreamRef stream, void* address) = 0;
  // Returns released memory to the system.
  virtual void trim(int device) = 0;
  virtual size_t free_bytes(int device) = 0;

  // Pinned and managed memory is valid at once, and must be idle when it is released.
  virtual void* allocate_shared(int device, MemoryKind kind, size_t bytes) = 0;
  virtual void release_shared(int device, MemoryKind kind, void* address) = 0;
  virtual void pin(int device, void* address, size_t bytes) = 0;
  virtual void unpin(int device, void* address) = 0;
  virtual void prefetch(StreamRef stream, const void* address, size_t bytes, Side side) = 0;

  // Neither side is pageable, and the stream's device reaches both. A copy engine does the first, which cannot
  // transpose, and a kernel the second.
  virtual void copy(StreamRef stream, void* to, const void* from, Rect rect) = 0;
  virtual void pack(StreamRef stream, void* to, const void* from, Rect rect) = 0;
  void copy_or_pack(StreamRef stream, void* to, const void* from, Rect rect) {
    rect.needs_kernel() ? pack(stream, to, from, rect) : copy(stream, to, from, rect);
  }
  // The calling thread's part of a transfer: between a staging slot and ordinary memory. It cannot transpose.
  virtual void copy_on_host(std::byte* to, const std::byte* from, Rect rect, Caching caching);
  virtual void fill(StreamRef stream, void* address, uint8_t value, size_t bytes) = 0;
  // On a GPU, `body` runs now and launches kernels. Elsewhere it runs in stream order and does the work itself, so it
  // must capture by value. `bytes` is the size of its operands, by which a driver that keeps time tells launches apart.
  virtual void launch(StreamRef stream, std::function<void()> body, size_t bytes = 0) = 0;
  // Between these two, the calling thread may put work of its own on the stream. They nest.
  virtual void begin_foreign_work(StreamRef stream) = 0;
  virtual void end_foreign_work() = 0;
};

std::unique_ptr<Driver> make_cpu_driver();
// Fails with the cause and the cure if this build has no CUDA.
std::unique_ptr<Driver> make_cuda_driver();

// The number of GPUs: zero only if the build has no CUDA, no driver is installed or no device is visible. With
// ZKSTREAMS_POSE_AS set to a number, the first GPU poses as that many, each with its own memory pool.
int visible_gpu_count();

// On the calling thread. It cannot transpose.
void copy_rect(void* to, const void* from, Rect rect);

// Marks a stretch of host code for profilers.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace zks
