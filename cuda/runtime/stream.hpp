// A queue of work on one device, with a clock.
//
// Each operation takes the next tick once it is enqueued. A mark is an event that covers all ticks up to its own;
// other streams and the host wait for a tick through the first mark that covers it.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "driver/executor.hpp"
#include "runtime/event.hpp"

namespace zks {

using Tick = uint64_t;

// Shared by its handles and by the buffers that it has touched. Every method is thread-safe.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  static std::shared_ptr<Stream> create(Device& device);
  // Works on a caller's stream, which is never destroyed here. It is touched only to enqueue work: every tick is
  // marked at once, so that a cached table's list of uses may outlive it.
  static std::shared_ptr<Stream> adopt(Device& device, void* native);

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  Device& device() const { return device_; }
  Driver& driver() const { return device_.driver(); }
  StreamRef ref() const { return ref_; }
  bool is_adopted() const { return adopted_; }
  Launch launch_info() const;

  // Companions on the same device, so that transfers in each direction overlap this stream's kernels.
  Stream& inbound() { return companion(inbound_); }
  Stream& outbound() { return companion(outbound_); }

  // Call after enqueueing.
  Tick advance() noexcept {
    const Tick tick = ++clock_;
    if (adopted_) secure(tick);
    return tick;
  }

  // Marks the work so far. Without a mark before long work, whoever waits for an earlier tick waits for that too.
  std::shared_ptr<Event> mark() { return mark_covering(clock_).event; }
  void mark_if_needed();

  // On the device, without blocking the host.
  void wait_for(Stream& other, Tick tick);
  void wait_for(const Event& event);

  // On the host.
  void synchronize();
  void synchronize(Tick tick);
  // Waits for the library's own work.
  void drain() { adopted_ ? synchronize(clock_) : synchronize(); }
  bool has_reached(Tick tick);
  bool known_to_have_reached(Tick tick) const { return reached_ >= tick; }

  std::shared_ptr<Event> record_timed_event();

 protected:
  enum class Ownership : uint8_t { kOwned, kAdopted };

  Stream(Device& device, StreamRef ref, Ownership ownership);

 private:
  struct Mark {
    Tick tick;
    std::shared_ptr<Event> event;
  };

  Mark mark_covering(Tick tick);
  void secure(Tick tick) noexcept;
  void note_reached(Tick tick);
  Stream& companion(std::shared_ptr<Stream>& slot);

  Device& device_;
  StreamRef ref_;
  bool adopted_;
  // Unlike an address or a driver handle, never used again.
  uint64_t id_;
  std::atomic<Tick> clock_ = 0;
  std::atomic<Tick> marked_ = 0;
  std::atomic<Tick> reached_ = 0;
  std::mutex mutex_;
  std::deque<Mark> marks_;
  std::unordered_map<uint64_t, Tick> waited_;
  std::shared_ptr<Stream> inbound_;
  std::shared_ptr<Stream> outbound_;
};

}  // namespace zks
