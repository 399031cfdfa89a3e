// A block of memory that devices can use, and the ways to get one.
#pragma once

#include <memory>

#include "runtime/memory/use_list.hpp"
#include "runtime/stream/stream.hpp"

namespace zks {

// Every allocation of the library's own is aligned to this.
inline constexpr size_t kAllocationAlignment = 256;

// Destruction waits for the uses in flight: on the device for pool memory, on the host for the rest.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  enum class Origin : uint8_t {
    kPool,
    kShared,     // pinned or managed, from the driver
    kPinned,     // a caller's host memory, pinned by the library
    kAdopted,    // a caller's device memory
    kRehearsal,  // addresses only
  };

  // Uninitialised. Device memory comes from the pool, in the order of `home`. It never waits for another call's
  // scratch, so an operation calls it inside Workspace::reserve.
  static std::shared_ptr<Allocation> allocate(Stream& home, MemoryKind kind, size_t bytes);
  // The same outside any workspace, for memory that a caller keeps. It waits for scratch if it must.
  static std::shared_ptr<Allocation> allocate_for_caller(Stream& home, MemoryKind kind, size_t bytes);
  static std::shared_ptr<Allocation> pin(Stream& home, void* address, size_t bytes);
  // Its contents count as written by the work so far on `home`.
  static std::shared_ptr<Allocation> adopt(Stream& home, void* address, size_t bytes);

  Allocation(Stream& home, MemoryKind kind, Origin origin, size_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  std::byte* address() const { return address_; }
  size_t size() const { return size_; }
  MemoryKind kind() const { return kind_; }
  bool is_foreign() const { return origin_ == Origin::kPinned || origin_ == Origin::kAdopted; }
  bool is_imaginary() const { return origin_ == Origin::kRehearsal; }
  // The stream it was made on, which work that names no stream uses.
  Stream& home() const { return *home_; }
  Device& device() const { return home_->device(); }
  UseList& uses() { return uses_; }

  // Says that it stays until a caller drops it, and returns it.
  std::shared_ptr<Allocation> kept();

  // Implied by the other waits. But tables outlive streams, and compute-sanitizer would report a new stream's use of
  // one as a race, since it credits a stream with no host wait from before its creation.
  void order_after_creation(Stream& stream) { stream.wait_for(*home_->timeline(), created_at_); }

  // Fails for the memory of a rehearsal that has ended.
  void check_host_may_use() const;
  // Blocks until the host may access the range.
  void await_host_access(size_t begin, size_t end, Mode mode);

 private:
  static std::shared_ptr<Allocation> imagine(Rehearsal& rehearsal, Stream& home, MemoryKind kind, size_t bytes);
  void charge(DeviceMemory& memory);
  void acquire();
  void take_from_driver();
  void release();
  void record_creation();

  std::shared_ptr<Stream> home_;
  MemoryKind kind_;
  Origin origin_;
  size_t size_;
  std::byte* address_ = nullptr;
  Tick created_at_ = 0;
  UseList uses_;
  std::shared_ptr<Rehearsal> rehearsal_;
  // Where it is charged, if anywhere.
  MemoryAccount* account_ = nullptr;
  bool is_kept_ = false;
};

[[noreturn]] inline void fail_imaginary() { fail(Status::kInvalidArgument, "memory from a dry run holds no data"); }

}  // namespace zks
