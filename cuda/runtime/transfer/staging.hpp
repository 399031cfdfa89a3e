// A bounded ring of pinned buffers. Through it, ordinary host memory moves at the link's rate and is never touched
// after a call returns.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "runtime/stream/stream.hpp"

namespace zks {

class StagingRing {
 public:
  // Larger slots amortise the driver calls; smaller ones start the link sooner and stay in the host's cache.
  static constexpr size_t kSlotBytes = 2 << 20;
  // Enough to keep the link busy while every thread fills one, and few enough to stay in the cache. Each of the two
  // backends has a ring.
  static constexpr size_t kMaxSlots = 24;

 private:
  struct Slot {
    std::byte* address;
    // Recorded again and again, since driver calls from many threads are what limits a transfer.
    std::unique_ptr<Event> copied;
    // The stream of a copy that may be in flight, or null. Only ever compared.
    const Stream* busy_on = nullptr;
  };

 public:
  // One slot, idle when taken. A thread holds one at a time, so takers cannot deadlock.
  class Lease {
   public:
    Lease(StagingRing& ring, Stream& stream);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    std::byte* address() const { return slot_.address; }

    // Enqueues a copy to or from the slot, after its previous one.
    void copy(Stream& stream, void* to, const void* from, Rect rect);

    // Blocks until the copies have finished.
    void await();

   private:
    StagingRing& ring_;
    Slot slot_;
    size_t used_ = kSlotBytes;
  };

  explicit StagingRing(Driver& driver) : driver_(driver) {}
  StagingRing(const StagingRing&) = delete;
  StagingRing& operator=(const StagingRing&) = delete;
  ~StagingRing();

 private:
  Slot take(Stream& stream);
  std::deque<Slot>::iterator find_idle();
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
