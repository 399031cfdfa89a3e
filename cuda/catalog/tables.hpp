// From a type's id to an operation's functions for that type.
//
// An operation declares a table: a class of virtual functions, which take untyped spans and elements. A template
// implements it, and cmake/operations.cmake compiles that once for each type, in an object that includes no other
// type. Everything else in the operation is compiled once.
#pragma once

#include "catalog/catalog.hpp"

namespace zks {

// Both are generated. The second gives null if the type has no such table.
template <class Table, uint32_t kId>
const Table& table_of();
template <class Table>
const Table* find_table(uint32_t id);

// Table::kMissing ends the message for a type that lacks it.
template <class Table>
const Table& table_for(typename Table::Id id) {
  if (const Table* table = find_table<Table>(static_cast<uint32_t>(id))) return *table;
  fail(Status::kUnsupported, entry_of(id).name, " ", Table::kMissing);
}

}  // namespace zks
