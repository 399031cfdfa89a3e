// The launches of the passes on tensor cores, which the 256-bit fields have on Hopper.
#pragma once

#include "catalog/tables.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

class SlicedTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no passes on tensor cores";

  // One SliceMatrix for each twiddle.
  virtual void make_matrices(Stream& stream, const Span& matrices, const Span& twiddles) const = 0;
  // Fills `out` with a block for each of the bases: scale times its powers.
  virtual void make_block_powers(Stream& stream, const Span& out, const Span& bases, const Element& scale) const = 0;

  virtual void launch_pass(Stream& stream, Network network, const Twiddles& twiddles, const PassJob& job) const = 0;

 protected:
  ~SlicedTable() = default;
};

}  // namespace zks
