#include "runtime/device/notifier.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace zks {
namespace {

// A driver's own callbacks may not call the driver, so they only wake this thread. It is not one of the pool, whose
// threads may all be needed for the work that is awaited.
class Notifier {
 public:
  struct Waiter {
    Events events;
    std::function<void()> callback;
  };

  // Never destroyed, since its thread may outlast main. A forked child cannot use devices, and so never gets here.
  static Notifier& shared() {
    static auto* const instance = new Notifier;
    return *instance;
  }

  static void signal() {
    Notifier& notifier = shared();
    const std::lock_guard lock(notifier.mutex_);
    notifier.has_news_ = true;
    notifier.changed_.notify_one();
  }

  void add(Waiter waiter) {
    const std::lock_guard lock(mutex_);
    if (!is_running_ && !succeeds([this] { std::thread([this] { serve(); }).detach(); })) {
      fail(Status::kOutOfMemory, "the host cannot start a thread to tell when work is done");
    }
    is_running_ = true;
    arrivals_.push_back(std::move(waiter));
    // Its signal may have come already.
    has_news_ = true;
    changed_.notify_one();
  }

 private:
  // A lost device sends no signal, so the events are also asked this often.
  static constexpr std::chrono::milliseconds kFailureCheck{100};
  static constexpr std::chrono::seconds kIdleTime{5};

  static bool is_over(const Waiter& waiter) {
    bool is_done = true;
    succeeds([&] { is_done = std::ranges::all_of(waiter.events, &Event::is_done); });
    return is_done;
  }

  void serve() {
    pthread_setname_np(pthread_self(), "zkstreams-wake");
    std::list<Waiter> waiters;
    while (await_news(waiters)) {
      waiters.remove_if([](Waiter& waiter) {
        if (!is_over(waiter)) return false;
        waiter.events.clear();
        waiter.callback();
        return true;
      });
    }
  }

  // Returns false once there has long been nothing to wait for.
  bool await_news(std::list<Waiter>& waiters) {
    std::unique_lock lock(mutex_);
    const bool had_news =
        changed_.wait_for(lock, waiters.empty() ? kIdleTime : kFailureCheck, [&] { return has_news_; });
    has_news_ = false;
    waiters.splice(waiters.end(), arrivals_);
    return is_running_ = had_news || !waiters.empty();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Waiter> arrivals_;
  bool has_news_ = false;
  bool is_running_ = false;
};

// On a stream of its own, since one of the caller's would hold the signal behind later work.
void signal_after(const Events& events) {
  Driver& driver = events[0]->driver();
  const StreamRef stream = driver.create_stream(events[0]->ref().device, Priority::kHigh);
  try {
    for (const auto& event : events) driver.wait(stream, event->ref());
    driver.signal(stream, Notifier::signal);
  } catch (...) {
    succeeds([&] { driver.destroy(stream); });
    throw;
  }
  driver.destroy(stream);
}

}  // namespace

void notify_when_done(Events events, std::function<void()> callback) {
  if (!events.empty()) signal_after(events);
  Notifier::shared().add({std::move(events), std::move(callback)});
}

}  // namespace zks
