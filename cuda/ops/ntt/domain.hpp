// The points shift * root^i at which a transform evaluates.
#pragma once

#include "catalog/catalog.hpp"
#include "math/bits.hpp"

namespace zks {

enum class Direction : uint8_t { kForward, kInverse };

struct Domain {
  FieldId field;
  uint32_t log_size;
  Element root;
  Element shift;

  // The subgroup with the field's default root.
  static Domain standard(FieldId field, uint32_t log_size);

  bool operator==(const Domain&) const = default;

  size_t size() const { return pow2(log_size); }

  // No transform on it has smaller tables.
  size_t least_table_bytes() const { return size() / 2 * element_bytes(entry_of(field).base); }

  // Fails unless the size fits the field, the root has exactly that order, and the shift is not zero.
  void check() const;

  // The 2^log_index times smaller domain of the points' powers: root and shift are both raised.
  Domain raised(uint32_t log_index) const;
  // The points whose index is `residue` modulo 2^log_index.
  Domain coset(uint32_t log_index, size_t residue) const;
  Domain without_shift() const;
  // The same points in the base field, if they are of an extension but lie there, as they usually do.
  Domain in_smallest_field() const;

  // Both are checked already.
  Element canonical_root() const;
  Element canonical_shift() const;
};

}  // namespace zks
