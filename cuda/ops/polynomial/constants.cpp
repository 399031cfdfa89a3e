#include "ops/polynomial/constants.hpp"

#include "launch/constants.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks::poly {

size_t check_constants(FieldId field, const Span& constants, const char* name) {
  const size_t bytes = element_bytes(field);
  const size_t count = count_elements(constants, bytes, name);
  const FieldTable& numbers = table_for<FieldTable>(field);
  for (size_t i = 0; constants.is_pageable() && i < count; ++i) {
    Element element;
    std::memcpy(element.limbs, constants.address() + i * bytes, bytes);
    if (!succeeds([&] { numbers.checked(element, name); }))
      fail(Status::kInvalidArgument, name, "[", i, "] is not reduced modulo the ", entry_of(field).name, " field");
  }
  return count;
}

void check_empty_or_length(FieldId field, const Span& span, size_t length, const char* name, const char* rule) {
  const size_t count = count_elements(span, element_bytes(field), name);
  if (count != 0 && count != length)
    fail(Status::kLengthMismatch, name, " has length ", count, " but must be empty or have ", length, ": ", rule);
}

void check_subfield(FieldId field, FieldId subfield, const char* name) {
  if (subfield == field || subfield == entry_of(field).base) return;
  fail(Status::kInvalidArgument, name, " is ", entry_of(subfield).name, ", but must be ", entry_of(field).name,
       " or the field that it extends");
}

std::vector<std::byte> packed(FieldId field, std::span<const Element> elements) {
  const size_t bytes = element_bytes(field);
  std::vector<std::byte> all(elements.size() * bytes);
  for (size_t i = 0; i < elements.size(); ++i) std::memcpy(&all[i * bytes], elements[i].limbs, bytes);
  return all;
}

Span copy_of(Stream& stream, const Span& source) {
  Span scratch = Span::allocate(stream, source.size());
  copy_constants(stream, scratch, source);
  return scratch;
}

const Span& Replicas::on(Stream& stream) {
  Span& replica = copies_[&stream.device()];
  if (replica.empty() && !source_.empty()) replica = copy_of(stream, source_);
  return replica;
}

}  // namespace zks::poly
