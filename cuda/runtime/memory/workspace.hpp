// Lets calls on different threads take turns when their scratch does not fit side by side.
//
// A call gets all its memory in one attempt, which leaves nothing behind if it fails. It then waits in line, holding
// nothing, and tries again whenever memory comes back; later calls on its devices stay behind it. So nobody waits in a
// circle, nobody starves, and a call is refused only if it fails with the devices to itself or could never fit.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <optional>

#include "runtime/stream/stream_set.hpp"

namespace zks {

class Workspace;

// The calls that hold scratch or wait for it, on all devices of one driver.
class MemoryQueue {
 public:
  // Tells the calls in line, if any, that memory has come back.
  void note_release();

 private:
  friend Workspace;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<const Workspace*> working_;
  // In order of arrival.
  std::list<const Workspace*> waiting_;
  std::atomic<size_t> waiting_count_ = 0;
  uint64_t releases_ = 0;
};

// The bytes that a call must have on a device, and those that make it fastest. Too low a figure costs only a wait.
struct MemoryNeed {
  Device* device;
  size_t least;
  size_t wanted = least;
};

using MemoryNeeds = std::vector<MemoryNeed>;

// One call's place among them. It must outlive the call's scratch, and a thread has one at a time.
class Workspace {
 public:
  explicit Workspace(StreamSet streams);
  explicit Workspace(Stream& stream);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Returns attempt()'s result, which owns what it has allocated. needs() is asked only when memory is tight. Once.
  template <class Attempt>
  auto reserve(const std::function<MemoryNeeds()>& needs, Attempt attempt) {
    std::optional<decltype(attempt())> reserved;
    const auto keep = [&] { reserved.emplace(attempt()); };
    run(needs, std::cref(keep));
    return std::move(*reserved);  // NOLINT(bugprone-unchecked-optional-access): run() throws unless it was kept.
  }

  // The same for a call that needs at least this many bytes on each of the devices.
  template <class Attempt>
  auto reserve(size_t least, Attempt attempt) {
    return reserve([this, least] { return on_each_device(least); }, std::move(attempt));
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  MemoryNeeds on_each_device(size_t least) const;
  void run(const std::function<MemoryNeeds()>& needs, const std::function<void()>& attempt);
  void wait_in_line(const MemoryNeeds& needs, const std::function<void()>& attempt);
  void leave();

  // All of these need the queue's lock.
  bool competes_with(const Workspace* other) const;
  bool is_first_in_line() const;
  bool is_alone() const;
  bool is_crowded() const;

  std::vector<Device*> devices_;
  // Null in a rehearsal, where nothing is ever short.
  MemoryQueue* queue_;
  // Whether the shortage is of memory that all devices share.
  bool competes_with_all_ = false;
};

}  // namespace zks
