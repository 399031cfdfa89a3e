#include "model/host_clock.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace zks::model {
namespace {

constexpr size_t kCores = 64;
constexpr double kWakeSeconds = 20e-6;
// On one core, of two 256-bit numbers.
constexpr double kProductSeconds = 25e-9;

// Those that the running thread may hand work to.
size_t free_cores = kCores;

}  // namespace

double& host_now() {
  static double now = 0;
  return now;
}

// NOLINTBEGIN(misc-use-internal-linkage): the linker needs to see them.
size_t host_threads() asm("__wrap__ZN3zks12host_threadsEv");
void parallel_for(size_t count, size_t threads,
                  const std::function<void(size_t)>& task) asm("__wrap__ZN3zks12parallel_forEmmRKSt8functionIFvmEE");
void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body) asm(
    "__wrap__ZN3zks15parallel_rangesEmmRKSt8functionIFvmmEE");
// NOLINTEND(misc-use-internal-linkage)

size_t host_threads() { return kCores; }

void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& task) {
  if (count == 0) return;
  std::vector<double> free_at(std::min({count, threads, free_cores}), host_now() + kWakeSeconds);
  free_at[0] = host_now();
  const size_t outer_cores = std::exchange(free_cores, free_cores / free_at.size());
  double end = host_now();
  for (size_t i = 0; i < count; ++i) {
    double& earliest = *std::ranges::min_element(free_at);
    host_now() = earliest;
    task(i);
    end = std::max(end, earliest = host_now());
  }
  free_cores = outer_cores;
  host_now() = end;
}

void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body) {
  body(0, count);
  const size_t on_one_core = (count + free_cores - 1) / free_cores;
  host_now() += static_cast<double>(on_one_core * cost) * kProductSeconds;
}

}  // namespace zks::model
