// What catalog.toml says, for code that knows a type only by its id.
#pragma once

#include <cstring>
#include <span>

#include "driver/error.hpp"

namespace zks {

// The values are those of zks_field and zks_group.
enum class FieldId : uint32_t {};
enum class GroupId : uint32_t {};

struct FieldEntry {
  FieldId id;
  const char* name;
  bool is_built;
  size_t element_bytes;
  uint32_t two_adicity;
  bool has_transform;
  // A prime field is its own base, of degree one.
  FieldId base;
  uint32_t degree;
};

struct GroupEntry {
  GroupId id;
  const char* name;
  bool is_built;
  size_t point_bytes;
  FieldId scalars;
};

// Those that this build lacks too.
std::span<const FieldEntry> field_entries();
std::span<const GroupEntry> group_entries();

// Both fail if the id is unknown, or its type is not in this build.
const FieldEntry& entry_of(FieldId field);
const GroupEntry& entry_of(GroupId group);

inline size_t element_bytes(FieldId field) { return entry_of(field).element_bytes; }
inline size_t point_bytes(GroupId group) { return entry_of(group).point_bytes; }

// Room for an element of any field in the catalog, in its stored form.
struct Element {
  uint64_t limbs[4] = {};

  template <class F>
  static Element of(const F& value) {
    static_assert(sizeof(F) <= sizeof(limbs));
    Element element;
    std::memcpy(element.limbs, &value, sizeof(F));
    return element;
  }

  template <class F>
  F as() const {
    F value;
    std::memcpy(&value, limbs, sizeof(F));
    return value;
  }

  // Of the bits, which for canonical elements is that of the values.
  bool operator==(const Element&) const = default;
};

}  // namespace zks
