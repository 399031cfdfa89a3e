#pragma once

#include "launch/op.hpp"
#include "ops/ntt/kernels.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

template <TwoAdicField Stored>
class TypedNttTable final : public NttTable {
  using F = typename Stored::Inline;

 public:
  Tuning tuning() const override { return tuning_for<sizeof(F)>(); }
  Element as_twiddle(const Element& element) const override { return Element::of(element.as<Stored>().as_twiddle()); }

  size_t split_twiddle_bytes() const override {
    if constexpr (HasSplitForm<F>) return sizeof(typename F::Split);
    return 0;
  }

  void split_twiddles(Stream& stream, const Span& split, const Span& twiddles) const override {
    Op op(stream, length_for(split.size()));
    op.for_each(split.size() / split_twiddle_bytes(),
                SplitTwiddles<Stored>{.twiddles = op.read<Stored>(twiddles), .out = op.write(split)});
  }

  void launch_pass(Stream& stream, Network network, const Twiddles& twiddles, const PassJob& job) const override {
    if (network == Network::kCooleyTukey) return launch<Network::kCooleyTukey>(stream, twiddles, job);
    launch<Network::kGentlemanSande>(stream, twiddles, job);
  }

 private:
  template <class T>
  static PassSide<T> side_of(View<T> data, const PassOperand& operand) {
    return {data, operand.column_stride, operand.outer_stride, operand.point_stride, operand.reversed};
  }

  template <Network kNetwork>
  static void launch(Stream& stream, const Twiddles& twiddles, const PassJob& job) {
    // Below this the launches take as long as the work.
    Op op(stream, length_for(job.out.span.size() / 4));
    const PassArguments<F> args{
        .pass = job.pass,
        .in = side_of(op.read<F>(job.in.span), job.in),
        .out = side_of(op.write<F>(job.out.span), job.out),
        .twiddles = op.read<F>(twiddles.plain),
        .root_node = twiddles.root_node,
        .row_factors = job.applies_row_factors ? op.read<F>(twiddles.row_factors) : ReadView<F>(),
        .halvings = job.halvings,
        .columns = job.columns,
        .first_outer = job.first_outer,
        .log_outers = job.log_outers,
        .split_twiddles = op.read(twiddles.split),
        .split_stages = twiddles.split_stages};
    if (job.pass.round_count == 0) {
      const ShallowPass<F, kNetwork> kernel{args};
      return op.for_each(kernel.threads(), kernel);
    }
    const TiledPass<Stored, kNetwork> kernel(args);
    op.for_each_block(kernel.grid(), kernel);
  }
};

}  // namespace zks
