#include "runtime/device/device.hpp"

#include <algorithm>

namespace zks {

Device::Device(DeviceFamily& family, int ordinal)
    : family_(family),
      driver_(family.driver()),
      ordinal_(ordinal),
      properties_(driver_.properties(ordinal)),
      peers_(driver_, ordinal),
      memory_{MemoryAccount(properties_.memory_bytes)} {
  if (!properties_.has_memory_pools) {
    fail(Status::kUnsupported, *this, " (", properties_.name,
         ") has no stream-ordered memory pools, which zkstreams needs: on a vGPU, have unified memory enabled for the "
         "virtual machine (enable_uvm=1), or else use the CPU backend");
  }
  // A mistyped setting shows at once, and not in some later copy.
  uses_peers();
}

uint64_t Device::capacity() const {
  return uint64_t{properties_.multiprocessors} * std::max<uint32_t>(properties_.clock_khz / 1000, 1);
}

void Device::trim() {
  memory_.tables.clear();
  std::unique_lock lock(timelines_mutex_);
  const std::vector<std::shared_ptr<Timeline>> timelines = timelines_;
  lock.unlock();
  for (const std::shared_ptr<Timeline>& timeline : timelines) timeline->drain();
  driver_.trim(ordinal_);
}

void Device::track(std::shared_ptr<Timeline> timeline) {
  const std::lock_guard lock(timelines_mutex_);
  std::erase_if(timelines_, [](const std::shared_ptr<Timeline>& tracked) {
    bool has_ended = false;
    succeeds([&] { has_ended = tracked->has_ended(); });
    return has_ended;
  });
  timelines_.push_back(std::move(timeline));
}

std::shared_ptr<Stream> Device::own_stream(const std::function<std::shared_ptr<Stream>()>& create) {
  const std::lock_guard lock(own_stream_mutex_);
  if (!own_stream_) own_stream_ = create();
  return own_stream_;
}

}  // namespace zks
