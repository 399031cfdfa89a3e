// The map from addresses to the allocations that callers hold. It gives raw views their bounds, device and ordering.
#pragma once

#include "runtime/memory/span.hpp"

namespace zks {

// The owner of a caller's allocation. While it lives, addresses inside it resolve.
class Buffer {
 public:
  // Fails if any byte is registered already.
  explicit Buffer(std::shared_ptr<Allocation> allocation);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  Allocation& allocation() const { return *allocation_; }
  Span span() const { return Span(allocation_); }

 private:
  std::shared_ptr<Allocation> allocation_;
};

// Fails unless the range is empty or lies inside one buffer.
Span find_span(const void* address, size_t bytes, const char* name);

// Fails if any byte of the range is inside a buffer.
void check_unregistered(const void* address, size_t bytes, const char* name);

// Ordinary host memory. Fails if the range is known to be device memory.
Span find_host_span(const void* address, size_t bytes, const char* name);

}  // namespace zks
