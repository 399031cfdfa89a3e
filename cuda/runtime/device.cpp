#include "runtime/device.hpp"

#include <algorithm>

#include "runtime/dry_run.hpp"
#include "runtime/stream.hpp"

namespace zks {

Device::Device(Platform& platform, int ordinal)
    : platform_(platform), ordinal_(ordinal), properties_(platform.driver().properties(ordinal)), cache_(*this) {}

uint64_t Device::capacity() const {
  return uint64_t{properties_.multiprocessors} * std::max<uint32_t>(properties_.clock_khz / 1000, 1);
}

bool Device::reaches(const Device& other) {
  if (&other == this) return true;
  if (&other.platform_ != &platform_) return false;
  const std::lock_guard lock(mutex_);
  auto known = peers_.find(other.ordinal_);
  if (known == peers_.end()) {
    known = peers_.emplace(other.ordinal_, driver().enable_peer_access(ordinal_, other.ordinal_)).first;
  }
  return known->second;
}

size_t Device::headroom() const {
  const size_t limit = limit_;
  const ptrdiff_t imagined = DryRun::active() != nullptr ? DryRun::active()->used(*this) : 0;
  const size_t used = std::max<ptrdiff_t>(static_cast<ptrdiff_t>(used_) + imagined, 0);
  return limit - std::min(used, limit);
}

void Device::charge(size_t bytes) {
  const size_t limit = limit_;
  size_t used = used_;
  do {
    if (bytes > limit || used > limit - bytes) {
      fail(Status::kOutOfMemory, "the memory limit is ", limit, " bytes");
    }
  } while (!used_.compare_exchange_weak(used, used + bytes));
}

void Device::trim() {
  cache_.clear();
  if (DryRun::active() != nullptr) return;
  std::vector<std::weak_ptr<Stream>> streams;
  std::vector<std::shared_ptr<Event>> retired;
  {
    const std::lock_guard lock(mutex_);
    streams = streams_;
    retired = retired_;
  }
  for (const std::shared_ptr<Event>& end : retired) end->synchronize();
  for (const std::weak_ptr<Stream>& tracked : streams) {
    if (const std::shared_ptr<Stream> stream = tracked.lock()) stream->drain();
  }
  driver().trim(ordinal_);
}

void Device::track(const std::shared_ptr<Stream>& stream) {
  const std::lock_guard lock(mutex_);
  std::erase_if(streams_, [](const std::weak_ptr<Stream>& tracked) { return tracked.expired(); });
  streams_.push_back(stream);
}

void Device::retire(StreamRef stream) noexcept {
  succeeds([&] {
    auto end = std::make_shared<Event>(*this, Timing::kOff);
    driver().record(end->ref(), stream);
    const std::lock_guard lock(mutex_);
    retired_.push_back(std::move(end));
    while (retired_.size() > 1 && retired_.front()->is_done()) retired_.erase(retired_.begin());
  });
  succeeds([&] { driver().destroy(stream); });
}

void Device::note_peak() {
  const size_t used = used_;
  size_t peak = peak_;
  while (peak < used && !peak_.compare_exchange_weak(peak, used)) {
  }
}

std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << (device.driver().backend() == Backend::kCuda ? "GPU " : "CPU device ") << device.ordinal();
}

}  // namespace zks
