#include "driver/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <list>
#include <mutex>
#include <string_view>
#include <thread>

#include "driver/error.hpp"
#include "driver/host.hpp"
#include "math/bits.hpp"

namespace zks {
namespace {

std::atomic<size_t> callers_cap = 0;

size_t cap_from_environment() {
  const char* setting = std::getenv("ZKSTREAMS_THREADS");  // NOLINT(concurrency-mt-unsafe): nothing here sets any.
  const std::string_view text = setting != nullptr ? setting : "";
  size_t cap = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), cap);
  if (!text.empty() && (error != std::errc() || end != text.end())) {
    fail(Status::kInvalidArgument, "ZKSTREAMS_THREADS is \"", text, "\", which is no number of threads");
  }
  return cap;
}

class ThreadPool {
 public:
  // Work that several threads may join.
  struct Job {
    std::function<void()> work;
    // How many more threads may start on it, and how many are at it.
    size_t openings;
    size_t running = 0;
  };

  // Never destroyed, since its threads may outlast main.
  static ThreadPool& shared() {
    [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { instance_ = nullptr; });
    if (ThreadPool* pool = instance_) return *pool;
    auto fresh = std::make_unique<ThreadPool>();
    ThreadPool* other = nullptr;
    return instance_.compare_exchange_strong(other, fresh.get()) ? *fresh.release() : *other;
  }

  // Returns false if no thread will ever see it.
  bool offer(std::shared_ptr<Job> job) {
    const size_t most = host_threads();
    const size_t openings = job->openings;
    std::unique_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    most_ = most;
    openings_ += openings;
    // If the system has no thread to spare, those that are there do the work.
    succeeds([&] {
      for (; threads_ < most && threads_ - busy_ < openings_; ++threads_) std::thread([this] { serve(); }).detach();
    });
    if (threads_ == 0) {
      jobs_.pop_back();
      openings_ -= openings;
      return false;
    }
    lock.unlock();
    for (size_t i = 0; i < openings; ++i) offered_.notify_one();
    return true;
  }

  // Lets no further thread start on it, and waits for those that have.
  void withdraw(const std::shared_ptr<Job>& job) {
    std::unique_lock lock(mutex_);
    if (std::erase(jobs_, job) != 0) openings_ -= job->openings;
    finished_.wait(lock, [&] { return job->running == 0; });
  }

 private:
  static constexpr std::chrono::seconds kIdleTime{5};

  void serve() {
    // A thread inherits the cores of the one that started it.
    pthread_setaffinity_np(pthread_self(), sizeof(cores_), &cores_);
    pthread_setname_np(pthread_self(), "zkstreams");
    std::unique_lock lock(mutex_);
    while (threads_ <= most_ && offered_.wait_for(lock, kIdleTime, [&] { return !jobs_.empty(); })) {
      if (threads_ > most_) break;
      const std::shared_ptr<Job> job = jobs_.front();
      // To the back, so that jobs share the threads.
      jobs_.splice(jobs_.end(), jobs_, jobs_.begin());
      if (--job->openings == 0) jobs_.pop_back();
      --openings_;
      ++job->running;
      ++busy_;
      lock.unlock();
      job->work();
      lock.lock();
      --busy_;
      if (--job->running == 0) finished_.notify_all();
    }
    --threads_;
    // It may have been woken for a job.
    offered_.notify_one();
  }

  static inline std::atomic<ThreadPool*> instance_ = nullptr;

  const cpu_set_t cores_ = process_cores();
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  std::list<std::shared_ptr<Job>> jobs_;
  size_t openings_ = 0;
  size_t threads_ = 0;
  size_t busy_ = 0;
  size_t most_ = 0;
};

}  // namespace

size_t host_threads() {
  static const size_t environments_cap = cap_from_environment();
  const size_t cap = callers_cap != 0 ? callers_cap.load() : environments_cap;
  return std::min(host_core_count(), cap != 0 ? cap : SIZE_MAX);
}

void cap_host_threads(size_t most) { callers_cap = most; }

void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (size_t i = next++; i < count && !failed; i = next++) task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  threads = std::min(count, threads);
  std::shared_ptr<ThreadPool::Job> job;
  const bool has_helpers = threads > 1 && succeeds([&] {
                             job = std::make_shared<ThreadPool::Job>(std::cref(work), threads - 1);
                             ThreadPool::shared().offer(job);
                           });
  work();
  if (has_helpers) ThreadPool::shared().withdraw(job);
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body) {
  // Several times what waking a thread takes.
  constexpr size_t kCostPerTask = 1 << 13;
  const size_t threads = host_threads();
  const size_t step = std::max(ceil_div(kCostPerTask, std::max<size_t>(cost, 1)), ceil_div(count, 32 * threads));
  const auto task = [&](size_t index) { body(index * step, std::min(count, (index + 1) * step)); };
  parallel_for(ceil_div(count, step), threads, std::cref(task));
}

bool run_in_background(std::function<void()> job) noexcept {
  bool taken = false;
  succeeds([&] { taken = ThreadPool::shared().offer(std::make_shared<ThreadPool::Job>(std::move(job), 1)); });
  return taken;
}

}  // namespace zks
