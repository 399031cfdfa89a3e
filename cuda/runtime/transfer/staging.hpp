// Bounded rings of pinned buffers. Each device has its own, so that no GPU waits for another's slots.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "runtime/stream/stream.hpp"

namespace zks {

class StagingRing {
  struct Copy {
    // Only ever compared.
    const Stream* stream;
    std::unique_ptr<Event> ended;
  };

  struct Slot {
    std::byte* address;
    // Those that may be in flight: one into the slot, if a device filled it, and then those out of it.
    std::vector<Copy> copies;
    // Recorded again and again, since driver calls from many threads are what limits a transfer.
    std::vector<std::unique_ptr<Event>> spare_events;

    const Stream* last_stream() const { return copies.empty() ? nullptr : copies.back().stream; }
    void forget_copies();
  };

 public:
  // One slot, whose earlier copies may still be in flight. A thread holds one at a time, so takers cannot deadlock.
  class Lease {
   public:
    Lease(StagingRing& ring, const Stream& stream) : ring_(ring), slot_(ring.take(stream)) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // Blocks until the slot's copies have finished, and so lets the host use it.
    std::byte* await();

    // Enqueues a copy into the slot, after all its earlier ones.
    void fill(Stream& stream, const std::byte* from, Rect rect);
    // Enqueues a copy out of the slot, which `fill` or the host has filled. Several streams may drain it side by side.
    void drain(Stream& stream, std::byte* to, Rect rect);

   private:
    Copy enqueue(Stream& stream, std::byte* to, const std::byte* from, Rect rect);

    StagingRing& ring_;
    Slot slot_;
    // By the copy of `fill`, if that may be in flight.
    const Event* filled_ = nullptr;
    size_t used_ = ring_.slot_bytes_;
  };

  // When all slots are busy, a stream that has `own_slots` of them waits for its own rather than for another's.
  StagingRing(Device& device, size_t slot_bytes, size_t max_slots, size_t own_slots)
      : device_(device), slot_bytes_(slot_bytes), max_slots_(max_slots), own_slots_(own_slots) {}
  StagingRing(const StagingRing&) = delete;
  StagingRing& operator=(const StagingRing&) = delete;
  ~StagingRing();

 private:
  Slot take(const Stream& stream);
  std::deque<Slot>::iterator find_idle();
  void put_back(Slot slot);

  Device& device_;
  size_t slot_bytes_;
  size_t max_slots_;
  size_t own_slots_;
  std::mutex mutex_;
  std::condition_variable returned_;
  // Oldest first.
  std::deque<Slot> slots_;
  size_t created_ = 0;
};

// One device's rings. Slots are made as they are needed, on the device's NUMA node.
struct Staging {
  // Larger slots amortise the driver calls; smaller ones start the link sooner and stay in the host's cache.
  static constexpr size_t kHostSlotBytes = 2 << 20;
  // Enough to keep the link busy while every thread fills one, and few enough to stay in the cache.
  static constexpr size_t kHostSlots = 24;
  // No core touches these. They are large enough for one thread to keep eight links busy.
  static constexpr size_t kRelaySlotBytes = 8 << 20;
  static constexpr size_t kRelaySlots = 8;

  // With one slot of its own, a relay would leave each link idle while the other works.
  explicit Staging(Device& device)
      : for_host(device, kHostSlotBytes, kHostSlots, 1), for_relays(device, kRelaySlotBytes, kRelaySlots, 2) {}

  // Through it, ordinary host memory moves at the link's rate and is never touched after a call returns.
  StagingRing for_host;
  // For what the device sends to those that are not its peers. Such a copy may wait behind a long kernel, and must not
  // hold a slot that a host thread would then wait for.
  StagingRing for_relays;
};

}  // namespace zks
