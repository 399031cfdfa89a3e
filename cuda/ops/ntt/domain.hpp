// The points shift * root^i at which a transform evaluates, and the tables that a device keeps for them.
#pragma once

#include "ops/ntt/schedule.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

enum class Direction : uint8_t { kForward, kInverse };

struct Domain {
  FieldId field;
  uint32_t log_size;
  Element root;
  Element shift;

  // The subgroup with the field's default root.
  static Domain standard(FieldId field, uint32_t log_size);

  size_t size() const { return pow2(log_size); }

  // No transform on it has smaller tables.
  size_t least_table_bytes() const { return size() / 2 * element_bytes(field); }

  // Fails unless the size fits the field, the root has exactly that order, and the shift is not zero.
  void check() const;

  // The 2^log_index times smaller domain of the points' powers: root and shift are both raised.
  Domain raised(uint32_t log_index) const;
  // The points whose index is `residue` modulo 2^log_index.
  Domain coset(uint32_t log_index, size_t residue) const;
  Domain without_shift() const;
};

struct Tables {
  Span twiddles;
  uint64_t root_node = 0;
  Span row_factors;
  // The twiddles of the first stages again, in a form that is larger and cheaper to multiply by.
  Span split_twiddles;
  uint32_t split_stages = 0;
};

// From the device's cache, or built on the stream. Where the coefficients are on the network's natural side, the shift
// is part of the twiddles and costs nothing; otherwise it becomes row factors.
Tables tables_for(Stream& stream, const Domain& domain, Direction direction, Network network);

}  // namespace zks
