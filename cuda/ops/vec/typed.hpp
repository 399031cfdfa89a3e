#pragma once

#include "launch/op.hpp"
#include "ops/vec/kernels.hpp"
#include "ops/vec/table.hpp"

namespace zks {

template <ElementField F>
class TypedVecTable final : public VecTable {
  static_assert(HornerChunks<F>::kChunk == kHornerChunk);

  static size_t length_of(const Span& span) { return span.size() / sizeof(F); }

 public:
  void map(Stream& stream, Pointwise operation, const Span& out, const Span& a, const Span& b, const Span& c,
           const Element& factor) const override {
    Op op(stream, length_for(out.size()));
    const MapElements<F> kernel{.out = op.write<F>(out),
                                .in = {op.read<F>(a), op.read<F>(b), op.read<F>(c)},
                                .factor = factor.as<F>(),
                                .count = length_of(out),
                                .threads = ceil_div(length_of(out), MapElements<F>::kPerThread),
                                .op = operation};
    op.for_each(kernel.threads, kernel);
  }

  void multiply_mixed(Stream& stream, const Span& out, const Span& extension, const Element& constant,
                      const Span& base) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(length_of(out), MultiplyMixed<F>{.out = op.write<F>(out),
                                                 .extension = op.read<F>(extension),
                                                 .stride = length_of(extension) > 1 ? 1U : 0U,
                                                 .constant = constant.as<F>(),
                                                 .base = op.read<PrimeSubfield<F>>(base)});
  }

  void multiply_by_powers(Stream& stream, const Span& out, const Span& in, const Element& start, const Element& base,
                          Order order) const override {
    std::vector<F> factors = repeated_squares(base.as<F>(), ceil_log2(length_of(out)));
    if (order == Order::kBitReversed) std::ranges::reverse(factors);
    Op op(stream, length_for(out.size()));
    const MultiplyByBitFactors<F> kernel(op.write<F>(out), op.read<F>(in), length_of(out), start.as<F>(),
                                         factors.data());
    op.for_each(kernel.threads(), kernel);
  }

  void invert(Stream& stream, const Span& out, const Span& in) const override {
    Op op(stream, Length::kLong);
    const InvertElements<F> kernel{.out = op.write<F>(out),
                                   .in = op.read<F>(in),
                                   .count = length_of(out),
                                   .threads = ceil_div(length_of(out), InvertElements<F>::kPerThread)};
    op.for_each(kernel.threads, kernel);
  }

  void sum_strided(Stream& stream, const Span& out, const Span& a, const Span& b) const override {
    Op op(stream, length_for(a.size()));
    op.for_each(length_of(out), SumStrided<F>{.out = op.write<F>(out),
                                              .a = op.read<F>(a),
                                              .b = op.read<F>(b),
                                              .count = length_of(a),
                                              .threads = length_of(out)});
  }

  void horner(Stream& stream, const Span& coefficients, const Element& point, const Span& chunks,
              const Span& quotient) const override {
    Op op(stream, length_for(coefficients.size()));
    const HornerChunks<F> kernel{.coefficients = op.read<F>(coefficients),
                                 .count = length_of(coefficients),
                                 .point = point.as<F>(),
                                 .chunks = op.write<F>(chunks),
                                 .quotient = op.write<F>(quotient)};
    op.for_each(ceil_div(kernel.count, kHornerChunk), kernel);
  }
};

}  // namespace zks
