#pragma once

#include "ops/expression/kernels.hpp"
#include "ops/expression/table.hpp"

namespace zks {

template <ElementField F>
class TypedExpressionTable final : public ExpressionTable {
 public:
  void run(Op& op, const Run& run) const override {
    using namespace expression;
    const uint32_t shared_planes = std::min(run.planes, kSharedPlanes);
    op.for_each_block({.blocks = size_t{run.blocks} * run.strands.count,
                       .threads = kBlockThreads,
                       .shared_bytes = shared_planes * kPlaneBytes * kBlockThreads},
                      RunRoutine<F>{.instructions = op.read<Instruction>(run.instructions),
                                    .strands = run.strands,
                                    .views = op.read<RowView>(run.views),
                                    .first_row = run.first_row,
                                    .end_row = run.end_row,
                                    .blocks = run.blocks,
                                    .scratch = op.write<Bytes<kPlaneBytes>>(run.scratch),
                                    .scratch_planes = run.planes - shared_planes,
                                    .sums = op.write<F>(run.sums),
                                    .sum_count = run.sum_count});
  }

  void sum(Stream& stream, const Span& out, const Span& in) const override {
    Op op(stream, length_for(in.size()));
    const expression::SumStrided<F> kernel{.out = op.write<F>(out),
                                           .in = op.read<F>(in),
                                           .count = in.size() / sizeof(F),
                                           .stride = out.size() / sizeof(F)};
    op.for_each(kernel.stride, kernel);
  }
};

}  // namespace zks
