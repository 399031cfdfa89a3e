#pragma once

#include "ops/ntt/pass_arguments.hpp"
#include "ops/ntt/sliced.hpp"
#include "ops/ntt/sliced_jobs.hpp"

namespace zks {

template <class F>
class TypedSlicedTable final : public SlicedTable {
 public:
  void make_matrices(Stream& stream, const Span& matrices, const Span& twiddles) const override {
    Op op(stream, length_for(matrices.size()));
    const MakeSliceMatrices<F> make{.twiddles = op.read<F>(twiddles), .out = op.write<SliceMatrix>(matrices)};
    op.run([make, threads = matrices.size() / sizeof(SliceMatrix) * kWarpLanes](Launch on) {
      for_each(on, threads, make);
      for_each(on, 1, AwaitSliceMatrices<F>{});
    });
  }

  void make_block_powers(Stream& stream, const Span& out, const Span& bases, const Element& scale) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(out.size() / sizeof(F) >> MakeBlockPowers<F>::kLogPerThread,
                MakeBlockPowers<F>{.bases = op.read<F>(bases),
                                   .out = op.write<F>(out),
                                   .scale = scale.as<F>(),
                                   .log_block = ceil_log2(out.size() / bases.size())});
  }

  void launch_pass(Stream& stream, Network network, const Twiddles& twiddles, const PassJob& job) const override {
    Op op(stream, length_for(job.out.span.size() / 4));
    const SlicedOperands<F> operands = operands_of(op, twiddles, job);
    const auto launch = network == Network::kCooleyTukey ? launch_for<Network::kCooleyTukey>(job.pass)
                                                         : launch_for<Network::kGentlemanSande>(job.pass);
    launch(op, operands.grid(stream.device().properties().multiprocessors), operands);
  }

 private:
  template <Network kNetwork>
  static auto launch_for(const Pass& pass) {
    if (pass.slicing.stages < pass.stages) return launch<kNetwork, SlicedKind::kShort>;
    return pass.slicing.factors == Factors::kNone ? launch<kNetwork, SlicedKind::kPlain>
                                                  : launch<kNetwork, SlicedKind::kWithFactors>;
  }

  template <Network kNetwork, SlicedKind kKind>
  static void launch(Op& op, Grid grid, const SlicedOperands<F>& operands) {
    op.run([grid, job = SlicedPass<F, kNetwork, kKind>{operands}](Launch on) { run_on_hopper(on, grid, job); });
  }

  static SlicedOperands<F> operands_of(Op& op, const Twiddles& twiddles, const PassJob& job) {
    const auto narrow = [](size_t value) { return static_cast<uint32_t>(value); };
    const SlicedTwiddles& tables = twiddles.sliced;
    const Pass& pass = job.pass;
    const Slicing& slicing = pass.slicing;
    const uint32_t upper_stages = tables.log_size - lower_stages_of(tables.log_size);
    const uint32_t log_nodes = slicing.is_lower ? pass.first_stage - upper_stages : job.log_outers;
    const uint32_t log_blocks = job.log_outers - log_nodes;
    const uint32_t log_inner_rows = tables.log_size - pass.first_stage - pass.stages;
    const bool lines_are_blocks = pass.inner % Slicing::kLines != 0;
    const Span& factors = slicing.factors == Factors::kBetween ? tables.between : twiddles.row_factors;
    return {.lines = {.first_stage = pass.first_stage,
                      .first_outer = narrow(job.first_outer),
                      .log_blocks = log_blocks,
                      .log_nodes = log_nodes,
                      .are_blocks = lines_are_blocks,
                      .are_mirrored = job.in.reversed || job.out.reversed,
                      .tiles_across_inner = Divisor(lines_are_blocks ? pass.inner : pass.inner / Slicing::kLines)},
            .in = side_of(op.read<F>(job.in.span), job.in),
            .out = side_of(op.write<F>(job.out.span), job.out),
            .matrices = op.read<SliceMatrix>(slicing.is_lower ? tables.lower_matrices : tables.upper_matrices),
            .first_node = slicing.is_lower ? 0 : narrow((twiddles.root_node << pass.first_stage) + job.first_outer),
            .stages = slicing.stages,
            .tiles_per_node = narrow((job.columns * pass.inner << log_blocks) / Slicing::kLines),
            .factors = slicing.factors != Factors::kNone ? op.read<F>(factors) : ReadView<F>(),
            .log_inner_rows = log_inner_rows,
            .width = Divisor(pass.inner >> log_inner_rows),
            .reduces = slicing.reduces};
  }
};

}  // namespace zks
