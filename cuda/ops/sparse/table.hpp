// The launch of a sparse product for one field. The operands are checked already.
#pragma once

#include "catalog/tables.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// Rows on a device: where the terms of each start, and where the last ends; those PackedTerms; and their coefficients.
struct ResidentRows {
  Span starts;
  Span terms;
  Span coefficients;

  size_t size() const { return starts.size() / sizeof(uint32_t) - 1; }
};

class SparseTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no sparse matrices in this build";

  virtual void sum_rows(Stream& stream, const Span& sums, const ResidentRows& rows, const Span& vector,
                        const Span& partial_sums) const = 0;

 protected:
  ~SparseTable() = default;
};

}  // namespace zks
