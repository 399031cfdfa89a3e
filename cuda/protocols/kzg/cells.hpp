// The cells of blobs and their proofs, from the blobs or from half of the cells.
//
// Inputs are on the host, and outputs in any memory. Scalars are big-endian integers, and points affine.
#pragma once

#include "protocols/kzg/key.hpp"

namespace zks {

struct CellOutputs {
  // Twice the bytes of each blob.
  Span cells;
  // One for each cell, or empty for none.
  Span proofs;
};

// Without proofs, any key of the blobs' length will do.
void compute_cells(StreamSet streams, const KzgKey& key, const CellOutputs& outputs, const Span& blobs);

// The last three are as in KnownCells.
void recover_cells(StreamSet streams, const KzgKey& key, const CellOutputs& outputs, const Span& known,
                   std::span<const size_t> indexes, std::span<const size_t> counts);

}  // namespace zks
