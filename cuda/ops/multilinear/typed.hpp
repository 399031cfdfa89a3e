#pragma once

#include "ops/multilinear/kernels.hpp"
#include "ops/multilinear/table.hpp"

namespace zks {

template <ElementField F>
class TypedMultilinearTable final : public MultilinearTable {
 public:
  void eq_factors(Stream& stream, const Span& factors, const Span& point, uint32_t low_bits,
                  bool starts_at_highest_bit) const override {
    Op op(stream, Length::kShort);
    op.for_each(factors.size() / sizeof(F),
                multilinear::EqFactors<F>{.factors = op.write<F>(factors),
                                          .point = op.read<F>(point),
                                          .variables = static_cast<uint32_t>(point.size() / sizeof(F)),
                                          .low_bits = low_bits,
                                          .starts_at_highest_bit = starts_at_highest_bit});
  }

  void eq_products(Stream& stream, const Span& out, const Span& factors, uint32_t low_bits,
                   size_t first_row) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(
        out.size() / sizeof(F),
        multilinear::EqProducts<F>{
            .out = op.write<F>(out), .factors = op.read<F>(factors), .first_row = first_row, .low_bits = low_bits});
  }

  void bind(Op& op, const multilinear::BindViews& views) const override {
    op.for_each(uint64_t{views.rows} * views.columns, multilinear::BindVariable<F>{views});
  }
};

}  // namespace zks
