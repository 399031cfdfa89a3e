// The streams of proofs. Each of a proof's five MSMs has a lane, a stream on every member's device, so that they
// overlap.
#pragma once

#include <condition_variable>
#include <functional>

#include "runtime/stream/stream_set.hpp"

namespace zks {

struct Lanes {
  CudaStreams a;
  CudaStreams b_in_g1;
  CudaStreams b_in_g2;
  CudaStreams witness;
  CudaStreams quotient;
  // Of high priority, so that the steps between their exchanges do not wait for an MSM's long kernels.
  CudaStreams transforms;
};

// Gives each proof in flight lanes of its own, and keeps them for the next. Thread-safe.
class LanePool {
 public:
  explicit LanePool(StreamSet members) : members_(members.begin(), members.end()) {}

  // Calls prove(lanes). If that lacks memory while other proofs hold some, it is called again when they have ended.
  void run(const std::function<void(const Lanes&)>& prove);

 private:
  class Turn;

  CudaStreams members_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Lanes> idle_;
  size_t running_ = 0;
  uint64_t started_ = 0;
  // Whether a proof has, or waits for, the devices to itself.
  bool is_reserved_ = false;
};

}  // namespace zks
