#include "runtime/transfer/segment.hpp"

#include <bit>
#include <optional>

#include "runtime/transfer/transfer.hpp"

namespace zks {

Segment::Segment(StreamSet streams, std::span<const Part> parts) : taken_(parts.size()) {
  check_same_length(parts.size(), "parts", streams.size(), "streams");
  for (size_t member = 0; member < parts.size(); ++member) {
    const auto [bytes, adopted] = parts[member];
    Stream& stream = *streams[member];
    try {
      if (adopted != nullptr) {
        buffers_.push_back(std::make_unique<Buffer>(Allocation::adopt(stream, adopted, bytes)));
      } else {
        buffers_.push_back(
            std::make_unique<Buffer>(Allocation::allocate_for_caller(stream, MemoryKind::kDevice, bytes)));
        fill(stream, buffers_.back()->span(), 0);
      }
    } catch (const Error& error) {
      fail(error.status(), "member ", member, " of the segment: ", error.what());
    }
  }
}

Segment::~Segment() {
  succeeds([&] { await_work(); });
}

void Segment::await_work() const {
  for (const auto& buffer : buffers_)
    buffer->allocation().await_host_access(0, buffer->allocation().size(), Mode::kWrite);
}

Span Segment::contents(size_t member) {
  Span whole = buffer(member).span();
  const std::lock_guard lock(mutex_);
  if (taken_[member] != 0) {
    fail(Status::kInvalidArgument, "member ", member, " has given out ", taken_[member],
         " bytes, so its contents are gone");
  }
  return whole;
}

Span Segment::allocate(size_t member, size_t bytes, size_t alignment) {
  if (!std::has_single_bit(alignment)) fail(Status::kInvalidArgument, "alignment ", alignment, " is no power of two");
  const Span whole = buffer(member).span();
  if (bytes == 0) return {};
  if (const Allocation& block = buffer(member).allocation(); block.home().is_rehearsed() && !block.is_imaginary()) {
    fail(Status::kUnsupported, "a dry run cannot allocate from a segment that was made outside it");
  }
  const std::lock_guard lock(mutex_);
  const size_t padding = (0 - reinterpret_cast<uintptr_t>(whole.address() + taken_[member])) % alignment;
  const size_t left = whole.size() - taken_[member];
  if (padding > left || bytes > left - padding) {
    fail(Status::kOutOfMemory, "member ", member, " of the segment has ", left, " bytes left, too few for ", bytes,
         " aligned to ", alignment);
  }
  Span part = whole.slice(taken_[member] + padding, bytes);
  fill(part.allocation()->home(), part, 0);
  taken_[member] += padding + bytes;
  return part;
}

Span Segment::resolve(GlobalPointer pointer, size_t bytes) const {
  return buffer(pointer.member).span().slice(pointer.offset, bytes);
}

GlobalPointer Segment::locate(const void* address) const {
  std::optional<GlobalPointer> at_an_end;
  for (size_t member = 0; member < buffers_.size(); ++member) {
    const Allocation& allocation = buffers_[member]->allocation();
    const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(allocation.address());
    if (offset < allocation.size()) return {member, offset};
    if (offset == allocation.size() && offset != 0) at_an_end = {member, offset};
  }
  // An empty tail is there, unless another member starts there.
  if (at_an_end) return *at_an_end;
  fail(Status::kInvalidArgument, "address ", address, " is not inside the segment");
}

const Buffer& Segment::buffer(size_t member) const {
  if (member >= buffers_.size()) {
    fail(Status::kInvalidArgument, "member ", member, " is not among the segment's ", buffers_.size());
  }
  return *buffers_[member];
}

}  // namespace zks
