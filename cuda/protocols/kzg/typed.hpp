#pragma once

#include "launch/op.hpp"
#include "math/curve/group.hpp"
#include "protocols/kzg/kernels.hpp"
#include "protocols/kzg/table.hpp"

namespace zks {

template <CurveGroup G>
class TypedKzgTable final : public KzgTable {
  using F = typename G::Scalar;

 public:
  size_t first_unreduced(std::span<const std::byte> bytes) const override {
    const U256 bound = bytes_reversed(F::modulus());
    uint64_t first = bytes.size() / sizeof(F);
    parallel_ranges(first, 1, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        if (std::memcmp(&bytes[i * sizeof(F)], &bound, sizeof(F)) >= 0) return atomic_min(&first, i);
      }
    });
    return first;
  }

  void convert(Stream& stream, const Span& elements, Conversion conversion) const override {
    Op op(stream, length_for(elements.size()));
    op.for_each(length_of(elements), ConvertElements<F>{op.write<U256>(elements), conversion});
  }

  void divide(Stream& stream, const Division& division, Chunks chunks) const override {
    Op op(stream, Length::kLong);
    const WriteView<F> coefficients = op.write<F>(division.coefficients);
    const EvaluateChunks<F> evaluate{op.write<F>(division.chunk_values), coefficients, op.read<F>(division.points),
                                     chunks};
    const DivideChunks<F> finish{coefficients, op.write<F>(division.remainders), evaluate.chunk_values, evaluate.points,
                                 chunks};
    op.run([evaluate, finish, threads = length_of(division.chunk_values)](Launch on) {
      for_each(on, threads, evaluate);
      for_each(on, threads, finish);
    });
  }

  void vanish_on_cells(Stream& stream, const CellFactors& factors, const Span& cell_constants,
                       const Element& shift_power) const override {
    Op op(stream, Length::kShort);
    op.for_each(length_of(factors.values), VanishOnCells<F>{.values = op.write<F>(factors.values),
                                                            .shifted_inverses = op.write<F>(factors.shifted_inverses),
                                                            .cell_constants = op.read<F>(cell_constants),
                                                            .sources = op.read<uint64_t>(factors.sources),
                                                            .cells = length_of(cell_constants),
                                                            .shift_power = shift_power.as<F>()});
  }

  void scale_cells(Stream& stream, const Span& out, const Span& in, const Span& factors, const Span& sources,
                   size_t first_source) const override {
    Op op(stream, length_for(out.size()));
    op.for_each(length_of(out), ScaleCells<F>{.out = op.write<F>(out),
                                              .in = op.read<F>(in),
                                              .factors = op.read<F>(factors),
                                              .sources = op.read<uint64_t>(sources),
                                              .first_source = first_source,
                                              .length = out.size() / factors.size()});
  }

  void proof_matrix(Stream& stream, const Span& entries, const Span& cell_constants) const override {
    Op op(stream, Length::kShort);
    op.for_each(length_of(entries),
                ProofMatrix<F>{op.write<U256>(entries), op.read<F>(cell_constants), length_of(cell_constants)});
  }

 private:
  static size_t length_of(const Span& elements) { return elements.size() / sizeof(F); }
};

}  // namespace zks
