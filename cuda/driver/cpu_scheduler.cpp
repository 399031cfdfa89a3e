#include "driver/cpu_scheduler.hpp"

#include <algorithm>
#include <utility>

#include "driver/error.hpp"
#include "driver/threads.hpp"

namespace zks {

CpuScheduler::Position CpuScheduler::push(const std::shared_ptr<Queue>& queue, Task task) {
  Lock lock(mutex_);
  // Made first, so that a lack of memory changes nothing.
  std::list<std::shared_ptr<Queue>> newly_busy(queue->tasks_.empty() ? 1 : 0, queue);
  queue->tasks_.push_back(std::move(task));
  busy_.splice(busy_.end(), newly_busy);
  Position end{queue, queue->finished_ + queue->tasks_.size()};
  if (!summon_thread()) run_all(lock);
  return end;
}

bool CpuScheduler::has_reached(const Position& position) {
  Lock lock(mutex_);
  // Polling must make progress too.
  if (!summon_thread()) run_all(lock);
  return is_reached(position);
}

void CpuScheduler::await(const Position& position) {
  Lock lock(mutex_);
  await(lock, position);
}

void CpuScheduler::await_length(const std::shared_ptr<Queue>& queue, size_t tasks) {
  Lock lock(mutex_);
  if (queue->tasks_.size() > tasks) await(lock, {queue, queue->finished_ + queue->tasks_.size() - tasks});
}

bool CpuScheduler::is_reached(const Position& position) {
  return !position.queue || position.queue->finished_ >= position.tasks;
}

bool CpuScheduler::is_runnable(const std::shared_ptr<Queue>& queue) {
  return !queue->running_ && is_reached(queue->tasks_.front().after);
}

// A task waits only for tasks that were pushed before it, so the chain of blockers ends.
void CpuScheduler::await(Lock& lock, const Position& position) {
  while (!is_reached(position)) {
    std::shared_ptr<Queue> blocker = position.queue;
    while (!blocker->running_ && !is_runnable(blocker)) blocker = blocker->tasks_.front().after.queue;
    if (blocker->running_) {
      progressed_.wait(lock);
    } else {
      run_next_task(lock, std::move(blocker));
    }
  }
  summon_thread();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy outlives the queue's place in the list.
void CpuScheduler::run_next_task(Lock& lock, std::shared_ptr<Queue> queue) {
  std::function<void()> body = std::move(queue->tasks_.front().body);
  queue->running_ = true;
  if (body) {
    summon_thread();
    lock.unlock();
    std::exchange(body, nullptr)();
    lock.lock();
  }
  queue->running_ = false;
  queue->tasks_.pop_front();
  ++queue->finished_;
  busy_.splice(busy_.end(), busy_, std::ranges::find(busy_, queue));
  if (queue->tasks_.empty()) busy_.pop_back();
  progressed_.notify_all();
}

void CpuScheduler::run_all(Lock& lock) {
  for (;;) {
    auto next = std::ranges::find_if(busy_, [](const auto& queue) { return queue->is_urgent_ && is_runnable(queue); });
    if (next == busy_.end()) next = std::ranges::find_if(busy_, is_runnable);
    if (next == busy_.end()) return;
    run_next_task(lock, *next);
  }
}

// One at a time: each thread that takes a task summons the next, if there is more to do.
bool CpuScheduler::summon_thread() {
  if (summoned_ || std::ranges::none_of(busy_, is_runnable)) return true;
  succeeds([&] {
    summoned_ = run_in_background([self = shared_from_this()] {
      Lock lock(self->mutex_);
      self->summoned_ = false;
      self->run_all(lock);
    });
  });
  return summoned_;
}

}  // namespace zks
