// Cuts one stream's rows into windows, and brings to its device what each window reads from elsewhere.
//
// Inputs are read where they lie whenever that is on the device. So with equal shards in natural order, only small
// windows at the shard's ends fetch anything. In bit-reversed order a rotated column lies on another device altogether,
// and arrives in windows that fit the room, each while the one before is worked on.
#pragma once

#include <functional>

#include "ops/expression/reading.hpp"

namespace zks::expression {

// One stream's rows of a call.
struct Worker {
  std::shared_ptr<Stream> stream;
  Interval rows;
};

// One for each part, on its home stream. Fails unless kernels there can write the parts.
std::vector<Worker> workers_of(const Matrix& output, const char* name);

// One stream of each of their devices.
CudaStreams members_of(std::span<const Worker> workers);

class Windows {
 public:
  // Takes at most `room` bytes if it can. It allocates nothing yet, and borrows the readings.
  Windows(const Worker& worker, std::span<const Reading> readings, size_t room);

  size_t scratch_bytes() const { return periodic_bytes_ + buffers() * buffer_bytes_; }
  // Of all windows together.
  size_t fetched_bytes() const { return periodic_bytes_ + fetched_bytes_; }
  void allocate();

  // Enqueues each window's copies, and calls `work` with its rows and where each reading's are.
  void for_each(const std::function<void(Interval rows, std::span<const Located>)>& work) const;

 private:
  std::vector<size_t> cuts(Interval rows) const;
  void add(Interval rows, size_t room);
  size_t buffers() const { return std::min<size_t>(fetching_windows_, 2); }
  // Takes what it must fetch from the front of `free`.
  Located fetch(Stream& copier, const Reading& reading, Interval window, Span& free) const;

  Stream* stream_;
  std::span<const Reading> readings_;
  std::vector<Interval> windows_;
  size_t fetching_windows_ = 0;
  size_t periodic_bytes_ = 0;
  size_t buffer_bytes_ = 0;
  size_t fetched_bytes_ = 0;
  Span scratch_;
};

}  // namespace zks::expression
