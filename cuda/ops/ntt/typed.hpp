#pragma once

#include "ops/ntt/kernels.hpp"
#include "ops/ntt/pass_arguments.hpp"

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
  template <Network kNetwork>
  static void launch(Stream& stream, const Twiddles& twiddles, const PassJob& job) {
    // Below this the launches take as long as the work.
    Op op(stream, length_for(job.out.span.size() / 4));
    const PassArguments<F> args = pass_arguments<F>(op, twiddles, job);
    if (job.pass.round_count == 0) {
      const ShallowPass<F, kNetwork> kernel{args};
      return op.for_each(kernel.threads(), kernel);
    }
    const TiledPass<Stored, kNetwork> kernel(args);
    op.for_each_block(kernel.grid(), kernel);
  }
};

}  // namespace zks
