#include "runtime/allocation.hpp"

#include <sys/mman.h>

#include "runtime/wiping.hpp"

namespace zks {

Allocation::Allocation(Stream& home, MemoryKind kind, Origin origin, size_t bytes)
    : home_(home.shared_from_this()), kind_(kind), origin_(origin), size_(bytes) {}

std::shared_ptr<Allocation> Allocation::allocate(Stream& home, MemoryKind kind, size_t bytes) {
  Device& device = home.device();
  if (kind == MemoryKind::kManaged && !device.properties().concurrent_managed_access) {
    fail(Status::kUnsupported, device, " lacks concurrentManagedAccess, so the host could not use managed memory");
  }
  if (DryRun::active() != nullptr && bytes != 0) return imagine(*DryRun::active(), home, kind, bytes);
  const Origin origin = kind == MemoryKind::kDevice ? Origin::kPool : Origin::kShared;
  auto allocation = std::make_shared<Allocation>(home, kind, origin, bytes);
  if (bytes == 0) return allocation;
  for (bool trimmed = false;; trimmed = true) {
    try {
      allocation->acquire();
      break;
    } catch (const Error& error) {
      if (error.status() != Status::kOutOfMemory) throw;
      if (trimmed) {
        fail(Status::kOutOfMemory, "cannot allocate ", bytes, " bytes on ", device, ", where the library holds ",
             device.usage().used, " of ", device.properties().memory_bytes, ": ", error.what());
      }
      device.trim();
    }
  }
  if (origin == Origin::kPool) allocation->record_creation();
  return allocation;
}

std::shared_ptr<Allocation> Allocation::pin(Stream& home, void* address, size_t bytes) {
  auto allocation = std::make_shared<Allocation>(home, MemoryKind::kPinned, Origin::kPinned, bytes);
  if (bytes == 0) return allocation;
  home.driver().pin(home.device().ordinal(), address, bytes);
  allocation->address_ = static_cast<std::byte*>(address);
  return allocation;
}

std::shared_ptr<Allocation> Allocation::adopt(Stream& home, void* address, size_t bytes) {
  auto allocation = std::make_shared<Allocation>(home, MemoryKind::kDevice, Origin::kAdopted, bytes);
  allocation->address_ = static_cast<std::byte*>(address);
  allocation->record_creation();
  return allocation;
}

// Untouched pages cost nothing, and give the registry addresses that nothing else has.
std::shared_ptr<Allocation> Allocation::imagine(DryRun& dry_run, Stream& home, MemoryKind kind, size_t bytes) {
  auto allocation = std::make_shared<Allocation>(home, kind, Origin::kDryRun, bytes);
  allocation->dry_run_ = dry_run.shared_from_this();
  const int protection = kind == MemoryKind::kDevice ? PROT_NONE : PROT_READ | PROT_WRITE;
  void* address = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) fail(Status::kOutOfMemory, "the address space has no room for ", bytes, " bytes");
  allocation->address_ = static_cast<std::byte*>(address);
  if (allocation->is_charged()) dry_run.charge(home.device(), bytes);
  return allocation;
}

Allocation::~Allocation() {
  if (address_ == nullptr) return;
  if (is_imaginary()) {
    munmap(address_, size_);
    if (is_charged()) succeeds([&] { dry_run_->refund(device(), size_); });
    return;
  }
  // Memory whose users cannot be waited for, even at a second try, is leaked rather than reused under them.
  if (!succeeds([&] { release(); })) succeeds([&] { release(); });
  if (is_charged()) device().refund(size_);
}

void Allocation::await_host_access(size_t begin, size_t end, Mode mode) {
  for (const Use& use : uses_.conflicts({begin, end}, mode, nullptr)) use.stream->synchronize(use.tick);
}

void Allocation::acquire() {
  Driver& driver = home_->driver();
  const int ordinal = device().ordinal();
  // Oversubscribed managed memory can hang a GPU.
  if (kind_ == MemoryKind::kManaged) {
    // The driver counts managed pages only once they have moved to the device.
    const size_t total = device().properties().memory_bytes;
    const size_t free = std::min(driver.free_bytes(ordinal), total - std::min(total, device().usage().used));
    if (size_ > free) fail(Status::kOutOfMemory, "managed memory may not exceed the ", free, " bytes free");
  }
  if (kind_ != MemoryKind::kPinned && size_ > device().properties().memory_bytes) {
    fail(Status::kOutOfMemory, "that is more than the device has");
  }
  const size_t charge = is_charged() ? size_ : 0;
  device().charge(charge);
  try {
    void* address =
        origin_ == Origin::kPool ? driver.allocate(home_->ref(), size_) : driver.allocate_shared(ordinal, kind_, size_);
    address_ = static_cast<std::byte*>(address);
  } catch (...) {
    device().refund(charge);
    throw;
  }
  device().note_peak();
}

void Allocation::release() {
  Driver& driver = home_->driver();
  if (origin_ == Origin::kPool) {
    for (const Use& use : uses_.conflicts({0, size_}, Mode::kWrite, home_.get()))
      home_->wait_for(*use.stream, use.tick);
    if (is_wiping()) driver.fill(home_->ref(), address_, 0, size_);
    driver.release(home_->ref(), address_);
    if (home_->is_adopted()) home_->advance();
    return;
  }
  await_host_access(0, size_, Mode::kWrite);
  if (origin_ == Origin::kShared) {
    wipe_if_asked(address_, size_);
    driver.release_shared(device().ordinal(), kind_, address_);
  }
  if (origin_ == Origin::kPinned) driver.unpin(device().ordinal(), address_);
}

void Allocation::record_creation() {
  created_at_ = home_->advance();
  uses_.record({{0, size_}, Mode::kWrite, home_, created_at_});
}

}  // namespace zks
