#include "driver/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "driver/error.hpp"
#include "math/bits.hpp"

namespace zks {

size_t host_cores() {
  static const size_t cores = [] {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
    return std::max<size_t>(1, known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency());
  }();
  return cores;
}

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
  {
    std::vector<std::jthread> helpers;
    // If the system has no thread to spare, the ones already running do the rest.
    succeeds([&] {
      while (helpers.size() + 1 < std::min(count, threads)) helpers.emplace_back(work);
    });
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body) {
  // Several times what starting a thread takes.
  constexpr size_t kCostPerTask = 1 << 13;
  const size_t step = std::max(ceil_div(kCostPerTask, std::max<size_t>(cost, 1)), ceil_div(count, 32 * host_cores()));
  parallel_for(ceil_div(count, step), host_cores(),
               [&](size_t task) { body(task * step, std::min(count, (task + 1) * step)); });
}

}  // namespace zks
