#include "runtime/transfer/staging.hpp"

#include <algorithm>
#include <utility>

#include "driver/numa.hpp"
#include "runtime/memory/wiping.hpp"

namespace zks {

void StagingRing::Slot::forget_copies() {
  // An event that there is no room to keep is made again.
  for (Copy& copy : copies) succeeds([&] { spare_events.push_back(std::move(copy.ended)); });
  copies.clear();
}

StagingRing::Lease::~Lease() {
  if (is_wiping() && succeeds([&] { await(); })) wipe_if_asked(slot_.address, used_);
  succeeds([&] { ring_.put_back(std::move(slot_)); });
}

std::byte* StagingRing::Lease::await() {
  for (const Copy& copy : slot_.copies) copy.ended->synchronize();
  slot_.forget_copies();
  filled_ = nullptr;
  return slot_.address;
}

void StagingRing::Lease::fill(Stream& stream, const std::byte* from, Rect rect) {
  for (const Copy& copy : slot_.copies) stream.wait_for(*copy.ended);
  Copy copy = enqueue(stream, slot_.address, from, rect);
  slot_.forget_copies();
  filled_ = slot_.copies.emplace_back(std::move(copy)).ended.get();
}

void StagingRing::Lease::drain(Stream& stream, std::byte* to, Rect rect) {
  if (filled_ != nullptr) stream.wait_for(*filled_);
  Copy copy = enqueue(stream, to, slot_.address, rect);
  slot_.copies.push_back(std::move(copy));
}

// It leaves room in the list, so that a copy in flight is never lost.
StagingRing::Copy StagingRing::Lease::enqueue(Stream& stream, std::byte* to, const std::byte* from, Rect rect) {
  used_ = rect.bytes();
  slot_.copies.reserve(slot_.copies.size() + 1);
  Driver& driver = stream.driver();
  auto& spares = slot_.spare_events;
  const auto spare = std::ranges::find(spares, stream.ref().device, [](auto& event) { return event->ref().device; });
  std::unique_ptr<Event> ended =
      spare != spares.end() ? std::move(*spare) : std::make_unique<Event>(driver, stream.ref().device, Timing::kOff);
  std::erase(spares, nullptr);
  try {
    driver.copy_or_pack(stream.ref(), to, from, rect.simplified());
    driver.record(ended->ref(), stream.ref());
  } catch (...) {
    // Without an event, nothing would keep the next taker from a copy in flight.
    succeeds([&] { stream.synchronize(); });
    throw;
  }
  return {&stream, std::move(ended)};
}

StagingRing::~StagingRing() {
  for (const Slot& slot : slots_) {
    succeeds([&] {
      for (const Copy& copy : slot.copies) copy.ended->synchronize();
      device_.driver().release_shared(device_.ordinal(), MemoryKind::kPinned, slot.address);
    });
  }
}

// A stream's copies end in order, so only its oldest is worth a query. Asking about all would hold up the other takers.
std::deque<StagingRing::Slot>::iterator StagingRing::find_idle() {
  const auto has_ended = [](const Copy& copy) { return copy.ended->is_done(); };
  for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
    const bool is_oldest = std::ranges::find(slots_, slot->last_stream(), &Slot::last_stream) == slot;
    if (is_oldest && std::all_of(slot->copies.rbegin(), slot->copies.rend(), has_ended)) slot->forget_copies();
    if (slot->copies.empty()) return slot;
  }
  return slots_.end();
}

// Prefers an idle slot, then a new one, then the one that has been busy longest: on this stream if it has enough, since
// another stream's may be waiting behind a long kernel.
StagingRing::Slot StagingRing::take(const Stream& stream) {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !slots_.empty() || created_ < max_slots_; });
  auto chosen = find_idle();
  if (chosen == slots_.end() && created_ < max_slots_) {
    const CoreBinding near(device_.properties().near_cores);
    void* address = device_.driver().allocate_shared(device_.ordinal(), MemoryKind::kPinned, slot_bytes_);
    ++created_;
    return {static_cast<std::byte*>(address)};
  }
  if (chosen == slots_.end() &&
      std::cmp_greater_equal(std::ranges::count(slots_, &stream, &Slot::last_stream), own_slots_))
    chosen = std::ranges::find(slots_, &stream, &Slot::last_stream);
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
