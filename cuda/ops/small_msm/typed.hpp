#pragma once

#include "launch/op.hpp"
#include "ops/small_msm/kernels.hpp"
#include "ops/small_msm/table.hpp"

namespace zks {

template <CurveGroup G>
class TypedSmallMsmTable final : public SmallMsmTable {
  using Point = AffineOf<G>;
  // The same layout, with its products inline.
  using Hot = typename SumDigits<G>::F;

 public:
  void tabulate(Stream& stream, const Span& multiples, const Span& bases, DigitWindows windows) const override {
    Op op(stream, Length::kLong);
    const StartRows<G> start{op.write<Point>(multiples), op.read<Point>(bases), bases.size() / sizeof(Point), windows};
    const FillRows<G> fill{start.multiples, start.count * windows.rows, windows.digits()};
    op.run([start, fill](Launch on) {
      for_each(on, fill.rows, start);
      for_each(on, fill.threads(), fill);
    });
  }

  void reduce_scalars(Stream& stream, const Span& out, const Span& in, ScalarForm form) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(out.size() / sizeof(U256), ReduceScalars<G>{op.write<U256>(out), op.read<U256>(in), form});
  }

  void sum(Stream& stream, const SumPlan& plan, const SumOperands& operands) const override {
    Op op(stream, Length::kLong);
    const WriteView<XyzzOf<G>> sums = op.write<XyzzOf<G>>(operands.scratch);
    const SumDigits<G> add{.sums = sums.template at<Xyzz<Hot>>(),
                           .multiples = op.read<Affine<Hot>>(operands.multiples),
                           .scalars = op.read<U256>(operands.scalars),
                           .starts = op.read<uint64_t>(operands.starts),
                           .length = plan.longest,
                           .scalar_vectors = operands.scalar_vectors,
                           .base_vectors = operands.base_vectors,
                           .windows = plan.windows,
                           .slices = plan.slices};
    const SumsToAffine<G> finish{op.write<Point>(operands.results), sums, plan.windows.sets * plan.slices};
    op.run([plan, sums, add, finish](Launch on) {
      const auto join = [&](uint32_t count, uint32_t stride, uint32_t doublings) {
        const JoinSums<G> kernel{sums, plan.sums() / stride / count, count, stride, doublings};
        if (count > 1) for_each(on, kernel.threads(), kernel);
      };
      for_each(on, plan.sums(), add);
      for (uint32_t stride = 1; stride < plan.slices; stride *= kSlicesPerJoin) {
        join(std::min(kSlicesPerJoin, plan.slices / stride), stride, 0);
      }
      join(plan.windows.sets, plan.slices, plan.windows.bits);
      for_each(on, plan.msms, finish);
    });
  }

 private:
  // A launch takes about as long as one addition.
  static constexpr uint32_t kSlicesPerJoin = 4;
};

}  // namespace zks
