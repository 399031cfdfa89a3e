#include "model/timing_driver.hpp"

#include <utility>

#include "math/bits.hpp"
#include "model/host_clock.hpp"

namespace zks::model {
namespace {

constexpr double kCallSeconds = 3.5e-6;
// In bytes a second. An H100 reads and writes 3,019 GB/s in all.
constexpr double kDeviceCopyRate = 3019e9 / 2;
// Of one core, out of a slot and past the cache.
constexpr double kDrainRate = 5.5e9;

// Device memory is never touched, so each GPU has a range of addresses above those that a process can have.
constexpr uint32_t kLogRange = 57;

}  // namespace

DeviceProperties TimingDriver::properties(int /*device*/) {
  return {.name = "a modelled H100",
          .memory_bytes = size_t{79} << 30,
          .shared_memory_per_block = 227 << 10,
          .l2_bytes = 50 << 20,
          .multiprocessors = 132,
          .clock_khz = 1980000,
          .compute_capability = 90,
          .kernels = KernelSet::kHopper};
}

void* TimingDriver::allocate(StreamRef stream, size_t bytes, size_t /*headroom*/) {
  call();
  size_t& allocated = gpus_[stream.device].allocated;
  const size_t offset = std::exchange(allocated, allocated + round_up(bytes, 256));
  return reinterpret_cast<void*>(uint64_t(stream.device + 1) << kLogRange | offset);
}

TimingDriver::Gpu* TimingDriver::owner_of(const void* address) {
  const uint64_t range = reinterpret_cast<uintptr_t>(address) >> kLogRange;
  return range == 0 ? nullptr : &gpus_[range - 1];
}

void TimingDriver::copy(StreamRef stream, void* to, const void* from, Rect rect) {
  call();
  Gpu* sender = owner_of(from);
  Gpu* receiver = owner_of(to);
  const auto bytes = static_cast<double>(rect.bytes());
  if (sender == receiver) return occupy(stream, bytes / kDeviceCopyRate, {&gpus_[stream.device].multiprocessors});
  if (sender == nullptr) return occupy(stream, bytes / links_.to_host, {&receiver->from_host});
  if (receiver == nullptr) return occupy(stream, bytes / links_.to_host, {&sender->to_host});
  occupy(stream, bytes / links_.to_peers, {&sender->to_peers, &receiver->from_peers});
}

void TimingDriver::copy_on_host(std::byte* /*to*/, const std::byte* /*from*/, Rect rect, Caching caching) {
  host_now() += static_cast<double>(rect.bytes()) / (caching == Caching::kBypass ? kDrainRate : staging_rate_);
}

void TimingDriver::launch(StreamRef stream, std::function<void()> body, size_t bytes) {
  const KernelTime time = times_ != nullptr ? times_->of(body, bytes) : KernelTime{};
  // The first of its kernels runs while the host enqueues the others.
  call();
  occupy(stream, time.on_device, {&gpus_[stream.device].multiprocessors});
  host_now() += std::max(time.on_host - kCallSeconds, 0.0);
}

double TimingDriver::call() { return host_now() += kCallSeconds; }

void TimingDriver::wait_until(double time) { host_now() = std::max(call(), time); }

// In the first gap that all the resources have.
void TimingDriver::occupy(StreamRef stream, double seconds, std::initializer_list<Resource*> resources) {
  double start = std::max(end_of(stream), host_now());
  for (double tried = -1; std::exchange(tried, start) != start;) {
    for (const Resource* resource : resources) {
      const auto next = resource->lower_bound(start + seconds);
      if (next != resource->begin()) start = std::max(start, std::prev(next)->second);
    }
  }
  end_of(stream) = start + seconds;
  for (Resource* resource : resources) {
    if (seconds > 0) resource->emplace(start, start + seconds);
  }
}

}  // namespace zks::model
