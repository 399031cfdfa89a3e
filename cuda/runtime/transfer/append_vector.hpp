// A vector of fixed capacity that a caller's kernels append to (see zkstreams/views.cuh), owned by the host.
#pragma once

#include <mutex>

#include "runtime/memory/registry.hpp"

namespace zks {

// The counter keeps counting past the capacity, so a length above it reports an overflow. Thread-safe.
class AppendVector {
 public:
  AppendVector(Stream& stream, size_t capacity, size_t item_bytes);

  // The counter and the items, for declaring a kernel's access.
  Span whole() const { return buffer_.span(); }
  Span counter() const { return whole().slice(0, sizeof(uint64_t)); }
  Span items() const { return whole().from(kAllocationAlignment); }
  size_t capacity() const { return capacity_; }

  void clear();

  // Waits for the appends so far.
  uint64_t length();
  // Starts reading the length, and returns at once.
  void request_length();
  // The latest length that has arrived, without waiting.
  uint64_t known_length();

 private:
  Stream& stream() const { return buffer_.allocation().home(); }

  Buffer buffer_;
  size_t capacity_;
  std::mutex mutex_;
  Span arrived_;
  uint64_t known_ = 0;
};

}  // namespace zks
