// Runs the CPU backend's streams on the pool of host threads.
//
// A stream is a queue of tasks and has no thread of its own. One that waits for another is passed over, so it holds no
// thread either. A caller who waits runs the tasks that it is waiting for, whenever the pool has not yet taken them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace zks {

// Thread-safe. The pool keeps it alive while tasks are left.
class CpuScheduler : public std::enable_shared_from_this<CpuScheduler> {
 public:
  class Queue;

  // Reached once that many of the queue's tasks have finished. Without a queue, it is reached already.
  struct Position {
    std::shared_ptr<Queue> queue;
    uint64_t tasks = 0;
  };

  struct Task {
    // Must not throw. May be empty.
    std::function<void()> body;
    Position after;
  };

  class Queue {
   public:
    // The pool takes an urgent queue's next task before any other.
    explicit Queue(bool is_urgent = false) : is_urgent_(is_urgent) {}

   private:
    friend CpuScheduler;

    bool is_urgent_;
    // The first is the one that runs or is next to.
    std::deque<Task> tasks_;
    uint64_t finished_ = 0;
    bool running_ = false;
  };

  // Never waits for other work. Returns the position just past the task.
  Position push(const std::shared_ptr<Queue>& queue, Task task);

  bool has_reached(const Position& position);
  void await(const Position& position);
  // Waits until at most this many of the tasks so far are left.
  void await_length(const std::shared_ptr<Queue>& queue, size_t tasks);

 private:
  using Lock = std::unique_lock<std::mutex>;

  static bool is_reached(const Position& position);
  static bool is_runnable(const std::shared_ptr<Queue>& queue);
  void await(Lock& lock, const Position& position);
  void run_next_task(Lock& lock, std::shared_ptr<Queue> queue);
  void run_all(Lock& lock);
  // Returns false if work is waiting that no thread of the pool will come for.
  bool summon_thread();

  std::mutex mutex_;
  std::condition_variable progressed_;
  // The queues that have tasks, the one whose turn it is first.
  std::list<std::shared_ptr<Queue>> busy_;
  bool summoned_ = false;
};

}  // namespace zks
