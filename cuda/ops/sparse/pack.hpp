// Turns a list of terms into what the kernel reads, on the host.
#pragma once

#include <vector>

#include "ops/sparse/packed_term.hpp"
#include "ops/sparse/terms.hpp"

namespace zks {

struct PackedRows {
  std::vector<uint32_t> starts{0};
  std::vector<PackedTerm> terms;

  size_t size() const { return starts.size() - 1; }
};

// A row with more terms than one thread should take is cut into pieces, which are the rows of an earlier stage. It then
// has a term for the partial sum of each piece, and may be cut again. With pieces of two:
//
//   row       a b c d e
//   stage 0   p0 = a + b, p1 = c + d, p2 = e
//   stage 1   p3 = p0 + p1, p4 = p2
//   stage 2   row = p3 + p4
struct PackedShard {
  // The last has the shard's own rows.
  std::vector<PackedRows> stages;
  // In the field's stored form, as lists that belong end to end.
  std::vector<std::vector<std::byte>> coefficients;
};

// Checks every index and coefficient, and divides the rows evenly.
std::vector<PackedShard> pack_terms(const SparseShape& shape, const Terms& terms, size_t shards);

}  // namespace zks
