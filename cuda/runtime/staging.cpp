#include "runtime/staging.hpp"

#include <algorithm>

namespace zks {

StagingRing::Lease::Lease(StagingRing& ring, Device& device) : ring_(ring) {
  Slot slot = ring.take(device);
  address_ = slot.address;
  try {
    if (slot.busy_until) slot.busy_until->synchronize();
  } catch (...) {
    ring.put_back(std::move(slot));
    throw;
  }
}

StagingRing::Lease::~Lease() {
  succeeds([&] { ring_.put_back({address_, std::move(busy_until_)}); });
}

void StagingRing::Lease::copy(Stream& stream, void* to, const void* from, Rect rect) {
  if (busy_until_) stream.wait_for(*busy_until_);
  try {
    stream.driver().copy(stream.ref(), to, from, rect);
    stream.advance();
    busy_until_ = stream.mark();
  } catch (...) {
    // Without an event, nothing would keep the next taker from a copy in flight.
    succeeds([&] { stream.synchronize(); });
    throw;
  }
}

void StagingRing::Lease::await() {
  if (busy_until_) busy_until_->synchronize();
  busy_until_.reset();
}

StagingRing::~StagingRing() {
  for (const Slot& slot : slots_) {
    succeeds([&] {
      if (slot.busy_until) slot.busy_until->synchronize();
      driver_.release_shared(any_device_, MemoryKind::kPinned, slot.address);
    });
  }
}

// Prefers an idle slot, then a new one, then the one that has been busy longest.
StagingRing::Slot StagingRing::take(Device& device) {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !slots_.empty() || created_ < kMaxSlots; });
  auto chosen =
      std::ranges::find_if(slots_, [](const Slot& slot) { return !slot.busy_until || slot.busy_until->is_done(); });
  if (chosen == slots_.end() && created_ < kMaxSlots) {
    void* address = driver_.allocate_shared(device.ordinal(), MemoryKind::kPinned, kSlotBytes);
    ++created_;
    any_device_ = device.ordinal();
    return {static_cast<std::byte*>(address), nullptr};
  }
  if (chosen == slots_.end()) chosen = slots_.begin();
  Slot slot = std::move(*chosen);
  slots_.erase(chosen);
  return slot;
}

void StagingRing::put_back(Slot slot) {
  const std::lock_guard lock(mutex_);
  slots_.push_back(std::move(slot));
  // A waiter that fails takes no slot, so waking just one could strand the rest.
  returned_.notify_all();
}

}  // namespace zks
