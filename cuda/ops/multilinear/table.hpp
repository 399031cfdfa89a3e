// The launches of the multilinear steps for one field. The operands are checked already.
#pragma once

#include "catalog/tables.hpp"
#include "launch/op.hpp"

namespace zks {

namespace multilinear {
struct BindViews;
}

class MultilinearTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no multilinear steps in this build: enable the feature `expressions`";

  // `factors` is as in EqFactors.
  virtual void eq_factors(Stream& stream, const Span& factors, const Span& point, uint32_t low_bits,
                          bool starts_at_highest_bit) const = 0;
  virtual void eq_products(Stream& stream, const Span& out, const Span& factors, uint32_t low_bits,
                           size_t first_row) const = 0;

  // `op` has declared the memory behind the views.
  virtual void bind(Op& op, const multilinear::BindViews& views) const = 0;

 protected:
  ~MultilinearTable() = default;
};

}  // namespace zks
