#include "runtime/memory/span.hpp"

namespace zks {
namespace {

// Kernels move elements in the widest units that their size allows, up to 16 bytes.
size_t alignment_for(size_t element_bytes) { return lesser<size_t>(element_bytes & (0 - element_bytes), 16); }

bool is_aligned(const Span& span, size_t element_bytes) {
  return reinterpret_cast<uintptr_t>(span.address()) % alignment_for(element_bytes) == 0;
}

bool is_visible(Device& device, const Span& span) {
  return span.owner() != nullptr ? span.owner() == &device : reach(device, span) != Reach::kNone;
}

}  // namespace

Reach reach(Device& device, const Span& span) {
  if (span.empty()) return Reach::kLocal;
  const Allocation* allocation = span.allocation();
  if (allocation == nullptr || !allocation->device().is_of_family_of(device)) return Reach::kNone;
  if (allocation->kind() == MemoryKind::kPinned) return Reach::kBus;
  if (allocation->kind() == MemoryKind::kManaged) {
    return device.properties().concurrent_managed_access ? Reach::kMigration : Reach::kNone;
  }
  if (&allocation->device() == &device) return Reach::kLocal;
  // Peer access is granted for the library's pool only.
  return !allocation->is_foreign() && device.reaches(allocation->device()) ? Reach::kPeer : Reach::kNone;
}

bool is_usable_by_kernels(const Stream& stream, const Span& span, size_t element_bytes) {
  return span.empty() || (is_visible(stream.device(), span) && is_aligned(span, element_bytes));
}

bool is_local_to_kernels(const Stream& stream, const Span& span, size_t element_bytes) {
  return span.owner() == &stream.device() && is_usable_by_kernels(stream, span, element_bytes);
}

size_t check_kernel_operand(const Stream& stream, const Span& span, size_t element_bytes, const char* name) {
  if (span.is_pageable()) fail(Status::kInvalidArgument, name, " is ordinary host memory, which a device cannot use");
  if (!span.empty() && !is_visible(stream.device(), span)) {
    fail(Status::kWrongDevice, name, " is on ", span.allocation()->device(), " but the stream is on ", stream.device());
  }
  if (!span.empty() && !is_aligned(span, element_bytes)) {
    fail(Status::kInvalidArgument, name, " at ", span.address(), " is not aligned to ", alignment_for(element_bytes),
         " bytes");
  }
  return count_elements(span, element_bytes, name);
}

size_t count_elements(const Span& span, size_t element_bytes, const char* name) {
  if (element_bytes == 0 || span.size() % element_bytes != 0) {
    fail(Status::kLengthMismatch, name, " has ", span.size(), " bytes, which is no whole number of items of ",
         element_bytes, " bytes");
  }
  return span.size() / element_bytes;
}

void check_same_length(size_t a, const char* a_name, size_t b, const char* b_name) {
  if (a != b) fail(Status::kLengthMismatch, a_name, " has length ", a, " but ", b_name, " has length ", b);
}

void check_disjoint(const Span& a, const char* a_name, const Span& b, const char* b_name) {
  if (a.overlaps(b)) {
    fail(Status::kInvalidArgument, a_name, " (", a.size(), " bytes at ", a.address(), ") overlaps ", b_name, " (",
         b.size(), " bytes at ", b.address(), ")");
  }
}

void check_same_or_disjoint(const Span& a, const char* a_name, const Span& b, const char* b_name) {
  if (a.address() != b.address() || a.size() != b.size()) check_disjoint(a, a_name, b, b_name);
}

}  // namespace zks
