// The commitment of a FRI-based scheme: a Merkle tree over the low-degree extensions of some matrices.
#pragma once

#include "ops/merkle/tree.hpp"
#include "protocols/stark/extension.hpp"

namespace zks::stark {

// Which members of a set get rows.
enum class Spread : uint8_t { kWhereItPays, kOverAll };

struct Scheme {
  merkle::Scheme merkle;
  uint32_t log_blowup;
  Spread spread = Spread::kWhereItPays;

  FieldId field() const { return merkle.sponge.field(); }
  // The first of the streams, for this many rows of this many columns.
  StreamSet members(StreamSet streams, size_t rows, size_t columns) const;
};

struct Commitment {
  FieldId field;
  uint32_t log_blowup;
  // As extend_to_rows makes them.
  std::vector<poly::Matrix> extensions;
  merkle::Tree tree;

  size_t rows_of(size_t matrix) const {
    return total_bytes(extensions[matrix].parts) / element_bytes(field) / extensions[matrix].width;
  }
};

// Each member hashes its rows of the first columns while the later ones are still uploaded and extended.
Commitment commit(StreamSet streams, const Scheme& scheme, std::span<const Values> matrices);

}  // namespace zks::stark
