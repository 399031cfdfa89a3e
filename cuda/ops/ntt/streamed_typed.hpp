#pragma once

#include "ops/ntt/pass_arguments.hpp"
#include "ops/ntt/streamed.hpp"
#include "ops/ntt/streamed_jobs.hpp"

namespace zks {

template <class F>
class TypedStreamedTable final : public StreamedTable {
 public:
  void make_shoup_twiddles(Stream& stream, const Span& out, const Span& twiddles) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(out.size() / sizeof(ShoupTwiddle),
                MakeShoupTwiddles<F>{.twiddles = op.read<F>(twiddles), .out = op.write<ShoupTwiddle>(out)});
  }

  void launch_pass(Stream& stream, Network network, StreamedShape shape, const Twiddles& twiddles,
                   const PassJob& job) const override {
    Op op(stream, Length::kLong);
    const StreamedOperands<F> operands = operands_of(op, shape, twiddles, job);
    visit_shape(shape, [&]<StreamedShape kShape>() {
      const Grid grid = StreamedLayout<kShape>::grid(operands.tiles);
      if (network == Network::kCooleyTukey)
        return launch(op, grid, StreamedPass<F, Network::kCooleyTukey, kShape>{{}, operands});
      launch(op, grid, StreamedPass<F, Network::kGentlemanSande, kShape>{{}, operands});
    });
  }

  void launch_fused(Stream& stream, StreamedShape shape, const FusedJob& job) const override {
    Op op(stream, Length::kLong);
    const StreamedOperands<F> inverse = operands_of(op, shape, job.of_inverse, job.inverse);
    const StreamedOperands<F> forward = operands_of(op, shape, job.of_forward, job.forward);
    const uint32_t blocks = std::min(inverse.tiles, stream.device().properties().multiprocessors);
    visit_shape(shape, [&]<StreamedShape kShape>() {
      if constexpr (kShape.log_run != 0) {
        launch(op, StreamedLayout<kShape>::grid(blocks),
               FusedPasses<F, kShape>{{}, inverse, forward, op.write<uint32_t>(job.counter)});
      }
    });
  }

 private:
  template <size_t kIndex = 0, class Visit>
  static void visit_shape(StreamedShape shape, Visit visit) {
    if (shape == kStreamedShapes[kIndex]) return visit.template operator()<kStreamedShapes[kIndex]>();
    if constexpr (kIndex + 1 < std::size(kStreamedShapes)) visit_shape<kIndex + 1>(shape, visit);
  }

  static StreamedOperands<F> operands_of(Op& op, StreamedShape shape, const Twiddles& twiddles, const PassJob& job) {
    const uint64_t runs = ceil_div(job.pass.inner, pow2(shape.log_run));
    return {pass_arguments<F>(op, twiddles, job), op.read<ShoupTwiddle>(twiddles.shoup), static_cast<uint32_t>(runs),
            static_cast<uint32_t>((job.columns << job.log_outers >> shape.log_strips) * runs)};
  }

  template <class Job>
  static void launch(Op& op, Grid grid, const Job& job) {
    op.run([grid, job](Launch on) { run_on_hopper(on, grid, job); });
  }
};

}  // namespace zks
