// Checked conversions from the ABI's arguments to the backend's types.
#pragma once

#include <algorithm>
#include <span>

#include "call.hpp"
#include "catalog/catalog.hpp"
#include "growing_structs.hpp"
#include "handles.hpp"
#include "ops/ntt/domain.hpp"
#include "runtime/memory/registry.hpp"
#include "runtime/stream/stream_set.hpp"

namespace zks::ffi {

using StreamHandles = Handles<zks_stream, Stream>;

template <class T>
std::span<T> array(T* first, size_t count, const char* name) {
  if (count == 0) return {};
  if (count > PTRDIFF_MAX / sizeof(T)) fail(Status::kInvalidArgument, name, " cannot have ", count, " items");
  return {&required(first, name), count};
}

// The backend's enums have the values of the ABI's.
template <auto kLast>
decltype(kLast) choice(uint32_t value, const char* name) {
  if (value > static_cast<uint32_t>(kLast)) fail(Status::kInvalidArgument, name, " has the unknown value ", value);
  return static_cast<decltype(kLast)>(value);
}

inline std::shared_ptr<Stream> stream_of(zks_stream stream) { return StreamHandles::get(stream, "stream"); }

inline CudaStreams streams_of(zks_streams streams, const char* name = "streams") {
  if (streams.count == 0) fail(Status::kInvalidArgument, name, " is empty");
  CudaStreams members;
  for (const zks_stream member : array(streams.members, streams.count, name)) {
    members.push_back(StreamHandles::get(member, name));
    check_compatible(*members[0], *members.back(), name);
  }
  return members;
}

inline Span span_of(zks_span span, const char* name) {
  if (span.memory == ZKS_MEMORY_LIBRARY) return find_span(span.address, span.bytes, name);
  if (span.memory == ZKS_MEMORY_HOST) return find_host_span(span.address, span.bytes, name);
  fail(Status::kInvalidArgument, name, ".memory has the unknown value ", span.memory);
}

inline std::vector<Span> spans_of(zks_spans spans, const char* name) {
  std::vector<Span> parts;
  for (const zks_span& part : array(spans.parts, spans.count, name)) parts.push_back(span_of(part, name));
  return parts;
}

inline zks_span to_abi(const Span& span) { return {span.address(), span.size(), ZKS_MEMORY_LIBRARY}; }

inline Element element_of(const zks_element* element, const char* name) { return Element::of(required(element, name)); }

inline Domain planned_domain(const zks_ntt_plan& plan) {
  return {FieldId{plan.field}, plan.log_size, Element::of(plan.root), Element::of(plan.shift)};
}

}  // namespace zks::ffi
