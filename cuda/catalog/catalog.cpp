#include "catalog/catalog.hpp"

namespace zks {
namespace {

template <class Entry, class Id>
const Entry& built_entry(std::span<const Entry> entries, Id id, const char* kind) {
  for (const Entry& entry : entries) {
    if (entry.id != id) continue;
    if (entry.is_built) return entry;
    fail(Status::kUnsupported, kind, " ", static_cast<uint32_t>(id), " (", entry.name,
         ") is not in this build: enable its cargo features or CMake options");
  }
  fail(Status::kInvalidArgument, kind, " ", static_cast<uint32_t>(id), " is unknown");
}

}  // namespace

const FieldEntry& entry_of(FieldId field) {
  // One call asks a dozen times for the same.
  thread_local const FieldEntry* latest = nullptr;
  if (latest == nullptr || latest->id != field) latest = &built_entry(field_entries(), field, "field");
  return *latest;
}

const GroupEntry& entry_of(GroupId group) { return built_entry(group_entries(), group, "group"); }

}  // namespace zks
