// A block of memory that devices can use, and the ways to get one.
#pragma once

#include <memory>

#include "runtime/dry_run.hpp"
#include "runtime/use_list.hpp"

namespace zks {

// Every allocation of the library's own is aligned to this.
inline constexpr size_t kAllocationAlignment = 256;

// Destruction waits for the uses in flight: on the device for pool memory, on the host for the rest.
class Allocation {
 public:
  enum class Origin : uint8_t {
    kPool,
    kShared,   // pinned or managed, from the driver
    kPinned,   // a caller's host memory, pinned by the library
    kAdopted,  // a caller's device memory
    kDryRun,   // addresses only
  };

  // Uninitialised. Device memory comes from the pool, in the order of `home`.
  static std::shared_ptr<Allocation> allocate(Stream& home, MemoryKind kind, size_t bytes);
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
  bool is_imaginary() const { return origin_ == Origin::kDryRun; }
  // The stream it was made on, which work that names no stream uses.
  Stream& home() const { return *home_; }
  Device& device() const { return home_->device(); }
  UseList& uses() { return uses_; }

  // Implied by the other waits. But tables outlive streams, and compute-sanitizer would report a new stream's use of
  // one as a race, since it credits a stream with no host wait from before its creation.
  void order_after_creation(Stream& stream) { stream.wait_for(*home_, created_at_); }

  // Blocks until the host may access the range.
  void await_host_access(size_t begin, size_t end, Mode mode);

 private:
  static std::shared_ptr<Allocation> imagine(DryRun& dry_run, Stream& home, MemoryKind kind, size_t bytes);
  void acquire();
  void release();
  bool is_charged() const { return !is_foreign() && kind_ != MemoryKind::kPinned; }
  void record_creation();

  std::shared_ptr<Stream> home_;
  MemoryKind kind_;
  Origin origin_;
  size_t size_;
  std::byte* address_ = nullptr;
  Tick created_at_ = 0;
  UseList uses_;
  std::shared_ptr<DryRun> dry_run_;
};

}  // namespace zks
