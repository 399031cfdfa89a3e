// Run-time ids to types, with the errors that callers see.
#pragma once

#include "driver/error.hpp"
#include "math/catalog.hpp"

namespace zks {

// Room for an element of any field in the catalog, in its stored form.
struct Element {
  U256 bits{};

  template <class F>
  static Element of(const F& value) {
    Element element;
    store(&element.bits, value);
    return element;
  }

  template <class F>
  F as() const {
    return load<F>(&bits);
  }
};

template <class List, class Visitor>
void visit_listed(const char* kind, uint32_t id, Visitor&& visitor) {
  if (List::visit(id, visitor)) return;
  if (!List::knows(id)) fail(Status::kInvalidArgument, kind, " ", id, " is unknown");
  fail(Status::kUnsupported, kind, " ", id, " is not in this build: enable its cargo feature or CMake option");
}

template <class Visitor>
void visit(FieldId field, Visitor&& visitor) {
  visit_listed<Fields>("field", static_cast<uint32_t>(field), visitor);
}

template <class Visitor>
void visit(GroupId group, Visitor&& visitor) {
  visit_listed<Groups>("group", static_cast<uint32_t>(group), visitor);
}

inline size_t element_bytes(FieldId field) {
  size_t bytes = 0;
  visit(field, [&]<class F>() { bytes = sizeof(F); });
  return bytes;
}

inline size_t point_bytes(GroupId group) {
  size_t bytes = 0;
  visit(group, [&]<class G>() { bytes = sizeof(AffineOf<G>); });
  return bytes;
}

// A caller's constant, such as a root or a factor.
template <class F>
F checked_element(const Element& element, const char* name) {
  const F value = element.as<F>().canonical();
  if (!value.is_canonical())
    fail(Status::kInvalidArgument, name, " is not reduced modulo the ", F::Params::kName, " field");
  return value;
}

}  // namespace zks
