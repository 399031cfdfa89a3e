#include "runtime/transfer/staging.hpp"

#include <algorithm>

#include "runtime/memory/wiping.hpp"

namespace zks {

StagingRing::Lease::Lease(StagingRing& ring, Stream& stream) : ring_(ring), slot_(ring.take(stream)) {
  try {
    await();
  } catch (...) {
    ring.put_back(std::move(slot_));
    throw;
  }
}

StagingRing::Lease::~Lease() {
  if (is_wiping() && succeeds([&] { await(); })) wipe_if_asked(slot_.address, used_);
  succeeds([&] { ring_.put_back(std::move(slot_)); });
}

void StagingRing::Lease::copy(Stream& stream, void* to, const void* from, Rect rect) {
  used_ = rect.width * rect.rows;
  if (slot_.busy_on != nullptr) stream.wait_for(*slot_.copied);
  std::unique_ptr<Event> fresh;
  if (!slot_.copied || slot_.copied->ref().device != stream.ref().device)
    fresh = std::make_unique<Event>(stream.driver(), stream.ref().device, Timing::kOff);
  try {
    stream.driver().copy(stream.ref(), to, from, rect);
    stream.driver().record((fresh ? fresh : slot_.copied)->ref(), stream.ref());
  } catch (...) {
    // Without an event, nothing would keep the next taker from a copy in flight.
    succeeds([&] { stream.synchronize(); });
    throw;
  }
  if (fresh) slot_.copied = std::move(fresh);
  slot_.busy_on = &stream;
}

void StagingRing::Lease::await() {
  if (slot_.busy_on != nullptr) slot_.copied->synchronize();
  slot_.busy_on = nullptr;
}

StagingRing::~StagingRing() {
  for (const Slot& slot : slots_) {
    succeeds([&] {
      if (slot.busy_on != nullptr) slot.copied->synchronize();
      driver_.release_shared(any_device_, MemoryKind::kPinned, slot.address);
    });
  }
}

// A stream's copies end in order, so only its oldest is worth a query. Asking about all would hold up the other takers.
std::deque<StagingRing::Slot>::iterator StagingRing::find_idle() {
  for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
    const bool is_oldest = std::ranges::find(slots_, slot->busy_on, &Slot::busy_on) == slot;
    if (slot->busy_on != nullptr && is_oldest && slot->copied->is_done()) slot->busy_on = nullptr;
    if (slot->busy_on == nullptr) return slot;
  }
  return slots_.end();
}

// Prefers an idle slot, then a new one, then the one that has been busy longest: on this stream if there is one, since
// another stream's may be waiting behind a long kernel.
StagingRing::Slot StagingRing::take(Stream& stream) {
  const Device& device = stream.device();
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !slots_.empty() || created_ < kMaxSlots; });
  auto chosen = find_idle();
  if (chosen == slots_.end() && created_ < kMaxSlots) {
    void* address = driver_.allocate_shared(device.ordinal(), MemoryKind::kPinned, kSlotBytes);
    ++created_;
    any_device_ = device.ordinal();
    return {static_cast<std::byte*>(address), nullptr};
  }
  if (chosen == slots_.end()) chosen = std::ranges::find(slots_, &stream, &Slot::busy_on);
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
