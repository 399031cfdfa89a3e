// How far a stream has got.
//
// Each operation takes the next tick once it is enqueued. A mark is an event that covers all ticks up to its own;
// other streams and the host wait for a tick through the first mark that covers it.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "runtime/device/event.hpp"

namespace zks {

using Tick = uint64_t;

// Memory that a stream has touched keeps its timeline, and not the stream, alive. Thread-safe.
class Timeline {
 public:
  struct Mark {
    Tick tick;
    std::shared_ptr<Event> event;
  };

  // A caller's stream is touched only to enqueue work: every tick is marked at once, since the caller may destroy it.
  enum class Ownership : uint8_t { kOwned, kAdopted };

  Timeline(Driver& driver, StreamRef stream, Ownership ownership);

  // Unlike an address or a driver handle, never used again.
  uint64_t id() const { return id_; }
  bool is_adopted() const { return adopted_; }
  Tick now() const { return clock_; }

  // Call after enqueueing.
  Tick advance() noexcept {
    const Tick tick = ++clock_;
    if (adopted_) secure(tick);
    return tick;
  }

  // Marks the work so far. Without a mark before long work, whoever waits for an earlier tick waits for that too.
  void mark_if_needed();
  Mark mark_covering(Tick tick);

  void synchronize(Tick tick);
  // Waits for all of the library's work, even for frees, which take no tick.
  void drain() { synchronize(adopted_ ? now() : advance()); }
  bool has_reached(Tick tick);
  bool known_to_have_reached(Tick tick) const { return reached_ >= tick; }
  void note_reached(Tick tick);

  // The stream is about to go. One last mark then stands for every tick that has none.
  void close() noexcept;
  // Whether the stream is gone and its work is done.
  bool has_ended() { return closed_ && has_reached(adopted_ ? now() : kEnd); }

 private:
  static constexpr Tick kEnd = UINT64_MAX;

  // Marks the tick, or else waits for it.
  void secure(Tick tick) noexcept;

  Driver& driver_;
  StreamRef stream_;
  bool adopted_;
  uint64_t id_;
  std::atomic<Tick> clock_ = 0;
  std::atomic<Tick> marked_ = 0;
  std::atomic<Tick> reached_ = 0;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::deque<Mark> marks_;
};

}  // namespace zks
