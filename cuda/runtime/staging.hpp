// A bounded ring of pinned buffers. Through it, ordinary host memory moves at the link's rate and is never touched
// after a call returns.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "runtime/stream.hpp"

namespace zks {

class StagingRing {
 public:
  // Larger slots amortise the driver calls; smaller ones start the link sooner and stay in the host's cache.
  static constexpr size_t kSlotBytes = 4 << 20;
  // 64 MiB for each of the two backends.
  static constexpr size_t kMaxSlots = 16;

  // One slot, idle when taken. A thread holds one at a time, so takers cannot deadlock.
  class Lease {
   public:
    Lease(StagingRing& ring, Device& device);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    std::byte* address() const { return address_; }

    // Enqueues a copy to or from the slot, after its previous one.
    void copy(Stream& stream, void* to, const void* from, Rect rect);

    // Blocks until the copies have finished.
    void await();

   private:
    StagingRing& ring_;
    std::byte* address_;
    std::shared_ptr<Event> busy_until_;
  };

  explicit StagingRing(Driver& driver) : driver_(driver) {}
  StagingRing(const StagingRing&) = delete;
  StagingRing& operator=(const StagingRing&) = delete;
  ~StagingRing();

 private:
  struct Slot {
    std::byte* address;
    std::shared_ptr<Event> busy_until;
  };

  Slot take(Device& device);
  void put_back(Slot slot);

  Driver& driver_;
  std::mutex mutex_;
  std::condition_variable returned_;
  // Oldest first.
  std::deque<Slot> slots_;
  size_t created_ = 0;
  int any_device_ = 0;
};

}  // namespace zks
