// A range of bytes that an operation reads or writes.
#pragma once

#include <memory>

#include "runtime/memory/allocation.hpp"

namespace zks {

// Either part of an allocation, which it keeps alive, or ordinary host memory, which a call may use only until it
// returns. An empty span belongs nowhere and is accepted everywhere.
class Span {
 public:
  Span() = default;
  explicit Span(std::shared_ptr<Allocation> allocation)
      : address_(allocation->address()), size_(allocation->size()), allocation_(std::move(allocation)) {}

  static Span pageable(const void* address, size_t bytes) {
    Span span;
    span.address_ = static_cast<std::byte*>(const_cast<void*>(address));
    span.size_ = bytes;
    return span;
  }

  // Fresh, uninitialised device memory, freed in stream order when its last span goes.
  static Span allocate(Stream& stream, size_t bytes) {
    return bytes == 0 ? Span() : Span(Allocation::allocate(stream, MemoryKind::kDevice, bytes));
  }

  // The same for memory that a caller keeps, inside Workspace::reserve.
  static Span allocate_kept(Stream& stream, size_t bytes) {
    return Span(Allocation::allocate(stream, MemoryKind::kDevice, bytes)->kept());
  }

  bool operator==(const Span&) const = default;

  std::byte* address() const { return address_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_pageable() const { return !empty() && !allocation_; }
  Allocation* allocation() const { return empty() ? nullptr : allocation_.get(); }
  const std::shared_ptr<Allocation>& shared_allocation() const { return allocation_; }
  size_t offset() const { return static_cast<size_t>(address_ - allocation_->address()); }

  // The device whose own memory this is, if any.
  Device* owner() const {
    return allocation() != nullptr && allocation_->kind() == MemoryKind::kDevice ? &allocation_->device() : nullptr;
  }

  Span slice(size_t offset, size_t bytes) const& { return Span(*this).slice(offset, bytes); }

  // Each copy of a span costs two atomic operations, which show in the time of a small call.
  Span slice(size_t offset, size_t bytes) && {
    if (offset > size_ || bytes > size_ - offset) {
      fail(Status::kInvalidArgument, bytes, " bytes at offset ", offset, " do not fit in ", size_, " bytes");
    }
    address_ += offset;
    size_ = bytes;
    return std::move(*this);
  }

  Span from(size_t offset) const { return slice(offset, size_ - lesser(offset, size_)); }

  bool overlaps(const Span& other) const {
    return !empty() && !other.empty() && address_ < other.address_ + other.size_ && other.address_ < address_ + size_;
  }

 private:
  std::byte* address_ = nullptr;
  size_t size_ = 0;
  std::shared_ptr<Allocation> allocation_;
};

// How a device gets at memory.
enum class Reach : uint8_t { kLocal, kPeer, kBus, kMigration, kNone };

Reach reach(Device& device, const Span& span);

// Whether a kernel on `stream` may use the span, whose elements have this size, where it lies.
bool is_usable_by_kernels(const Stream& stream, const Span& span, size_t element_bytes);
// The same, and without crossing a link: the span is in the memory of that stream's device.
bool is_local_to_kernels(const Stream& stream, const Span& span, size_t element_bytes);

// The same as a check. Both checks return the number of elements; `name` is the argument's name in messages.
size_t check_kernel_operand(const Stream& stream, const Span& span, size_t element_bytes, const char* name);
size_t count_elements(const Span& span, size_t element_bytes, const char* name);

void check_same_length(size_t a, const char* a_name, size_t b, const char* b_name);
void check_disjoint(const Span& a, const char* a_name, const Span& b, const char* b_name);
// For an output that may also be the very same span as an input.
void check_same_or_disjoint(const Span& a, const char* a_name, const Span& b, const char* b_name);

}  // namespace zks
