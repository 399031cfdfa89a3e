// Several streams that share a job. CudaStreams owns its list; StreamSet is a borrowed view of one.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/stream/stream.hpp"

namespace zks {

using CudaStreams = std::vector<std::shared_ptr<Stream>>;
using StreamSet = std::span<const std::shared_ptr<Stream>>;

// New streams on the same devices, which belong to the rehearsal if one is given. Each has its model's priority, unless
// another is given.
inline CudaStreams create_streams_like(StreamSet models, const std::shared_ptr<Rehearsal>& rehearsal,
                                       std::optional<Priority> priority = {}) {
  CudaStreams streams;
  for (const auto& model : models)
    streams.push_back(Stream::create(model->device(), rehearsal, priority.value_or(model->priority())));
  return streams;
}

// How many of `available` streams are worth using when each should get `per_gpu` items.
inline size_t active_count(size_t available, size_t items, size_t per_gpu) {
  return std::min(available, std::max<size_t>(1, ceil_div(items, std::max<size_t>(per_gpu, 1))));
}

inline StreamSet active_gpu_subset(StreamSet streams, size_t items, size_t per_gpu) {
  return streams.first(active_count(streams.size(), items, per_gpu));
}

// Later work on every waiter runs after the work so far on every source. Forks and joins are both this.
inline void wait_for_all(StreamSet waiters, StreamSet sources) {
  std::vector<Tick> ticks;
  for (const auto& source : sources) ticks.push_back(source->timeline()->advance());
  for (const auto& waiter : waiters) {
    for (size_t i = 0; i < sources.size(); ++i) waiter->wait_for(*sources[i]->timeline(), ticks[i]);
  }
}

}  // namespace zks
