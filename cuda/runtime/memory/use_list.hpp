// The work in flight on one allocation, from which the runtime derives every dependency between streams.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device/timeline.hpp"
#include "runtime/memory/extent.hpp"

namespace zks {

enum class Mode : uint8_t { kRead, kWrite };

struct Use {
  Extent extent;
  Mode mode;
  std::shared_ptr<Timeline> timeline;
  Tick tick;
};

// Thread-safe. No method blocks on a device.
class UseList {
 public:
  // The unfinished uses that an access must come after, leaving out those of `except`.
  std::vector<Use> conflicts(const Extent& extent, Mode mode, const Timeline* except) const;

  // The use must already be ordered after its conflicts.
  void record(Use use);

  size_t size() const;

 private:
  void merge();

  mutable std::mutex mutex_;
  std::vector<Use> uses_;
};

}  // namespace zks
