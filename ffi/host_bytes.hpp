// Ordinary host memory as the argument of a call that needs no device.
#pragma once

#include "arguments.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks::ffi {

// In a forked child the registry may stay locked for ever, and its streams never finish.
inline Span host_span(const void* address, size_t bytes, const char* name) {
  if (!is_forked()) return find_host_span(address, bytes, name);
  if (address == nullptr && bytes != 0) fail(Status::kInvalidArgument, name, " is null but has ", bytes, " bytes");
  return Span::pageable(address, bytes);
}

inline MutableBytes bytes_of(const Span& span) { return {span.address(), span.size()}; }

}  // namespace zks::ffi
