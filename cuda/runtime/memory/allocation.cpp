#include "runtime/memory/allocation.hpp"

#include <utility>

#include "runtime/memory/imaginary.hpp"
#include "runtime/memory/wiping.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {

Allocation::Allocation(Stream& home, MemoryKind kind, Origin origin, size_t bytes)
    : home_(home.shared_from_this()), kind_(kind), origin_(origin), size_(bytes) {}

std::shared_ptr<Allocation> Allocation::allocate(Stream& home, MemoryKind kind, size_t bytes) {
  Device& device = home.device();
  if (kind == MemoryKind::kManaged && !device.properties().concurrent_managed_access) {
    fail(Status::kUnsupported, device, " lacks concurrentManagedAccess, so the host could not use managed memory");
  }
  if (Rehearsal* rehearsal = home.rehearsal(); rehearsal != nullptr && bytes != 0) {
    return imagine(*rehearsal, home, kind, bytes);
  }
  const Origin origin = kind == MemoryKind::kDevice ? Origin::kPool : Origin::kShared;
  auto allocation = std::make_shared<Allocation>(home, kind, origin, bytes);
  if (bytes == 0) return allocation;
  const size_t held = device.account().usage().used;
  try {
    allocation->acquire();
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    fail(Status::kOutOfMemory, "cannot allocate ", bytes, " bytes on ", device, ", where the library holds ", held,
         " of ", device.properties().memory_bytes, ": ", error.what());
  }
  if (origin == Origin::kPool) allocation->record_creation();
  return allocation;
}

std::shared_ptr<Allocation> Allocation::allocate_for_caller(Stream& home, MemoryKind kind, size_t bytes) {
  const auto attempt = [&] { return allocate(home, kind, bytes)->kept(); };
  // Most calls fit, and are too short to pay for a place in line.
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory || kind == MemoryKind::kPinned) throw;
  }
  return Workspace(home).reserve(bytes, attempt);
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

std::shared_ptr<Allocation> Allocation::imagine(Rehearsal& rehearsal, Stream& home, MemoryKind kind, size_t bytes) {
  auto allocation = std::make_shared<Allocation>(home, kind, Origin::kRehearsal, bytes);
  allocation->rehearsal_ = rehearsal.shared_from_this();
  allocation->address_ = imagine_memory(kind, bytes);
  if (kind != MemoryKind::kPinned) {
    allocation->charge(rehearsal.memory(home.device()));
    allocation->account_->note_peak();
  }
  return allocation;
}

Allocation::~Allocation() {
  if (address_ != nullptr && is_imaginary()) {
    forget_memory(kind_, address_, size_);
  } else if (address_ != nullptr) {
    // Memory whose users cannot be waited for, even at a second try, is leaked rather than reused under them.
    if (!succeeds([&] { release(); })) succeeds([&] { release(); });
  }
  if (account_ == nullptr) return;
  if (is_kept_) account_->remove_kept(size_);
  account_->refund(size_);
  device().family().memory_queue().note_release();
}

std::shared_ptr<Allocation> Allocation::kept() {
  if (account_ != nullptr && !std::exchange(is_kept_, true)) account_->add_kept(size_);
  return shared_from_this();
}

void Allocation::check_host_may_use() const {
  if (is_imaginary() && rehearsal_->has_ended()) fail_imaginary();
}

void Allocation::await_host_access(size_t begin, size_t end, Mode mode) {
  for (const Use& use : uses_.conflicts({begin, end}, mode, nullptr)) use.timeline->synchronize(use.tick);
}

void Allocation::charge(DeviceMemory& memory) {
  if (!memory.account.try_charge(size_)) {
    const bool could_fit = size_ <= memory.account.room_alone();
    if (could_fit) memory.tables.clear();
    if (!could_fit || !memory.account.try_charge(size_)) {
      fail(Status::kOutOfMemory, "the memory limit is ", memory.account.limit(), " bytes");
    }
  }
  account_ = &memory.account;
}

void Allocation::acquire() {
  if (kind_ != MemoryKind::kPinned) {
    if (size_ > device().properties().memory_bytes) fail(Status::kOutOfMemory, "that is more than the device has");
    charge(device().memory());
  }
  try {
    take_from_driver();
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    // Tables and frees in flight hold memory too.
    const bool shares_memory = device().properties().shares_memory;
    for (Device* holder : shares_memory ? device().family().devices() : std::vector{&device()}) holder->trim();
    take_from_driver();
  }
  device().account().note_peak();
}

void Allocation::take_from_driver() {
  Driver& driver = home_->driver();
  const MemoryAccount& account = device().account();
  // Oversubscribed managed memory can hang a GPU.
  if (kind_ == MemoryKind::kManaged) {
    // The driver counts managed pages only once they have moved to the device.
    const size_t total = device().properties().memory_bytes;
    const size_t others = account.usage().used - size_;
    const size_t free = std::min(driver.free_bytes(device().ordinal()), total - std::min(total, others));
    if (size_ > free) fail(Status::kOutOfMemory, "managed memory may not exceed the ", free, " bytes free");
  }
  address_ =
      static_cast<std::byte*>(origin_ == Origin::kPool ? driver.allocate(home_->ref(), size_, account.headroom())
                                                       : driver.allocate_shared(device().ordinal(), kind_, size_));
}

void Allocation::release() {
  Driver& driver = home_->driver();
  if (origin_ == Origin::kPool) {
    Timeline& own = *home_->timeline();
    for (const Use& use : uses_.conflicts({0, size_}, Mode::kWrite, &own)) home_->wait_for(*use.timeline, use.tick);
    if (is_wiping()) driver.fill(home_->ref(), address_, 0, size_);
    driver.release(home_->ref(), address_);
    if (own.is_adopted()) own.advance();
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
  created_at_ = home_->timeline()->advance();
  uses_.record({{0, size_}, Mode::kWrite, home_->timeline(), created_at_});
}

}  // namespace zks
