// Short lists of elements, such as challenges, on their way from any memory to the devices that need them.
#pragma once

#include <map>

#include "catalog/catalog.hpp"
#include "runtime/memory/span.hpp"

namespace zks::poly {

// Returns their number. Those in ordinary host memory must be reduced; the others cannot be looked at without a wait.
size_t check_constants(FieldId field, const Span& constants, const char* name);

// For an argument that is empty if it is not wanted.
void check_empty_or_length(FieldId field, const Span& span, size_t length, const char* name, const char* rule);

// Fails unless `subfield` is `field` or the one that it extends.
void check_subfield(FieldId field, FieldId subfield, const char* name);

template <class T>
Span on_host(const std::vector<T>& items) {
  return Span::pageable(items.data(), items.size() * sizeof(T));
}

// The elements end to end, as a vector has them.
std::vector<std::byte> packed(FieldId field, std::span<const Element> elements);

// New scratch on the stream with the same words, so this belongs inside Workspace::reserve.
Span copy_of(Stream& stream, const Span& source);

// Makes that copy once for each device.
class Replicas {
 public:
  explicit Replicas(Span source) : source_(std::move(source)) {}

  const Span& on(Stream& stream);

 private:
  Span source_;
  std::map<const Device*, Span> copies_;
};

}  // namespace zks::poly
