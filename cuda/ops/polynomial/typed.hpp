#pragma once

#include "ops/polynomial/table.hpp"

namespace zks {

template <ElementField F>
class TypedPolynomialTable final : public PolynomialTable {
 public:
  void launch(Op& op, const poly::DotPass& pass) const override {
    op.for_each_block({.blocks = pass.chunks() * pass.tiles * pass.vectors,
                       .threads = pass.threads(),
                       .phases = pass.phases(),
                       .shared_bytes = pass.threads() * pass.dots * uint32_t{sizeof(F)}},
                      poly::DotProducts<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::ScanPass& pass) const override {
    const poly::ScanChunks<F> kernel{pass, threads};
    op.for_each_block(kernel.grid(), kernel);
  }

  void launch(Op& op, uint64_t threads, const poly::JoinPass& pass) const override {
    op.for_each(threads, poly::JoinShards<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::AddRowsPass& pass) const override {
    op.for_each(threads, poly::AddRows<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::PowersPass& pass) const override {
    op.for_each(threads, poly::PowerTables<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::ScalesPass& pass) const override {
    op.for_each(threads, poly::CosetScales<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::DenominatorsPass& pass) const override {
    op.for_each(threads, poly::CosetDenominators<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::PeriodicPass& pass) const override {
    op.for_each(threads, poly::MultiplyPeriodically<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::ResiduesPass& pass) const override {
    op.for_each(threads, poly::DivideResidues<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::RunsPass& pass) const override {
    op.for_each(threads, poly::MeasureRuns<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::LookUpPass& pass) const override {
    op.for_each(threads, poly::LookUp<F>{pass});
  }

  void launch(Op& op, uint64_t threads, const poly::CreditPass& pass) const override {
    op.for_each(threads, poly::CreditRows<F>{pass});
  }

  void sort(Stream& stream, const Span& keys) const override { poly::sort_keys(stream, keys, sizeof(F)); }
};

}  // namespace zks
