#pragma once

#include "launch/op.hpp"
#include "ops/sparse/kernels.hpp"
#include "ops/sparse/table.hpp"

namespace zks {

template <ElementField F>
class TypedSparseTable final : public SparseTable {
 public:
  void sum_rows(Stream& stream, const Span& sums, const ResidentRows& rows, const Span& vector,
                const Span& partial_sums) const override {
    Op op(stream, length_for(sums.size() + rows.terms.size()));
    op.for_each(rows.size(), SumRows<F>{.sums = op.write<F>(sums),
                                        .starts = op.read<uint32_t>(rows.starts),
                                        .terms = op.read<PackedTerm>(rows.terms),
                                        .coefficients = op.read<F>(rows.coefficients),
                                        .vector = op.read<F>(vector),
                                        .partial_sums = op.read<F>(partial_sums)});
  }
};

}  // namespace zks
