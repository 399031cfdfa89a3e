// One block of device memory on each member of a stream set, cut up by the caller.
#pragma once

#include <mutex>

#include "runtime/memory/registry.hpp"
#include "runtime/stream/stream_set.hpp"

namespace zks {

// A place in a segment that means the same on every member.
struct GlobalPointer {
  size_t member;
  size_t offset;
};

// Destruction waits for the work in flight. Thread-safe.
class Segment {
 public:
  struct Part {
    size_t bytes;
    // Another library's memory, which is never freed or wiped; null to allocate zeroed memory.
    void* adopted;
  };

  // One part for each stream. Succeeds for all or leaves nothing behind.
  Segment(StreamSet streams, std::span<const Part> parts);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  void await_work() const;

  // The whole of a member's memory, as long as nothing has been allocated from it.
  Span contents(size_t member);

  // Zeroed memory that lives as long as the segment.
  Span allocate(size_t member, size_t bytes, size_t alignment);

  Span resolve(GlobalPointer pointer, size_t bytes) const;
  GlobalPointer locate(const void* address) const;
  Device& device(size_t member) const { return buffer(member).allocation().device(); }

 private:
  const Buffer& buffer(size_t member) const;

  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::mutex mutex_;
  std::vector<size_t> taken_;
};

}  // namespace zks
