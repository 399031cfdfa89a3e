// The launches of KZG on the scalars of one group; kernels.hpp explains each. The operands are checked already.
#pragma once

#include "catalog/tables.hpp"
#include "protocols/kzg/shapes.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

struct Division {
  // They become those of the quotients.
  Span coefficients;
  // One of each for a blob.
  Span remainders;
  Span points;
  // Scratch of an element for each chunk.
  Span chunk_values;
};

// For each cell of each blob.
struct CellFactors {
  Span sources;
  Span values;
  Span shifted_inverses;
};

class KzgTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing =
      "has no KZG: that needs the G1 of a curve with a pairing, and the cargo feature `kzg` or the CMake option "
      "ZKSTREAMS_KZG";

  // On the host: the index of the first big-endian integer that is not below the modulus, or else their number.
  virtual size_t first_unreduced(std::span<const std::byte> bytes) const = 0;

  virtual void convert(Stream& stream, const Span& elements, Conversion conversion) const = 0;

  virtual void divide(Stream& stream, const Division& division, Chunks chunks) const = 0;

  virtual void vanish_on_cells(Stream& stream, const CellFactors& factors, const Span& cell_constants,
                               const Element& shift_power) const = 0;

  // `sources` may be empty, and `out` may then be `in`.
  virtual void scale_cells(Stream& stream, const Span& out, const Span& in, const Span& factors, const Span& sources,
                           size_t first_source) const = 0;

  virtual void proof_matrix(Stream& stream, const Span& entries, const Span& cell_constants) const = 0;

 protected:
  ~KzgTable() = default;
};

}  // namespace zks
