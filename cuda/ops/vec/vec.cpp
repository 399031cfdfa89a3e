#include "ops/vec/vec.hpp"

#include <bit>

#include "runtime/memory/workspace.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// Returns the length.
size_t check_pair(const Stream& stream, size_t bytes, const Span& out, const Span& in, const char* in_name) {
  const size_t count = check_kernel_operand(stream, out, bytes, "output");
  check_same_length(count, "output", check_kernel_operand(stream, in, bytes, in_name), in_name);
  check_same_or_disjoint(out, "output", in, in_name);
  return count;
}

// The coefficients, then the values of their chunks, then the values of those chunks, down to a single value.
template <class F>
class HornerLevels {
  using Kernel = HornerChunks<F>;

 public:
  static HornerLevels in(Workspace& workspace, Stream& stream, const Span& coefficients, const Element& point) {
    const F checked = checked_element<F>(point, "point");
    return workspace.reserve(coefficients.size() / Kernel::kChunk,
                             [&] { return HornerLevels(stream, coefficients, checked); });
  }

  HornerLevels(Stream& stream, const Span& coefficients, F point) : stream_(stream), levels_{{coefficients, point}} {
    do {
      const Level& below = levels_.back();
      const Span values = Span::allocate(stream, std::max<size_t>(below.chunks(), 1) * sizeof(F));
      levels_.push_back({values, power(below.point, Kernel::kChunk)});
    } while (levels_.back().values.size() > sizeof(F));
    if (coefficients.empty()) fill(stream, total(), 0);
    for (size_t i = 0; i + 1 < levels_.size(); ++i) run(levels_[i], levels_[i + 1].values, {});
  }

  const Span& total() const { return levels_.back().values; }

  // Replaces each level by its quotient, which is what the level below starts from.
  void divide(const Span& quotient) {
    for (size_t i = levels_.size() - 1; i-- > 0;) {
      run(levels_[i], i + 2 < levels_.size() ? levels_[i + 1].values : Span(), i == 0 ? quotient : levels_[i].values);
    }
  }

 private:
  struct Level {
    Span values;
    F point;

    size_t chunks() const { return ceil_div(values.size() / sizeof(F), Kernel::kChunk); }
  };

  void run(const Level& level, const Span& chunks, const Span& quotient) {
    const Kernel kernel{level.values.template as<F>(), level.values.size() / sizeof(F), level.point, chunks.as<F>(),
                        quotient.as<F>()};
    launch(stream_, {reads(level.values), writes(chunks), writes(quotient)}, length_for(level.values.size()),
           [kernel, count = level.chunks()](Launch on) { for_each(on, count, kernel); });
  }

  Stream& stream_;
  std::vector<Level> levels_;
};

void check_result(const Stream& stream, const Span& result, size_t bytes, const char* name) {
  check_same_length(count_elements(result, bytes, name), name, 1, "one element");
  if (!result.is_pageable()) check_kernel_operand(stream, result, 1, name);
}

}  // namespace

void map_elements(Stream& stream, FieldId field, Pointwise op, const Span& out, const Span& a, const Span& b,
                  const Span& c, const Element& factor) {
  const TraceRange trace("zks::map_elements");
  visit(field, [&]<class F>() {
    const size_t count = check_pair(stream, sizeof(F), out, a, "a");
    if (input_count(op) > 1) check_pair(stream, sizeof(F), out, b, "b");
    if (input_count(op) > 2) check_pair(stream, sizeof(F), out, c, "c");
    const MapElements<F> kernel{
        out.as<F>(), {a.as<F>(), b.as<F>(), c.as<F>()},           checked_element<F>(factor, "factor"),
        count,       ceil_div(count, MapElements<F>::kPerThread), op};
    launch(stream, {reads(a), reads(b), reads(c), writes(out)}, length_for(out.size()),
           [kernel](Launch on) { for_each(on, kernel.threads, kernel); });
  });
}

void multiply_by_powers(Stream& stream, FieldId field, const Span& out, const Span& in, const Element& start,
                        const Element& base, Order order) {
  const TraceRange trace("zks::multiply_by_powers");
  visit(field, [&]<class F>() {
    const size_t count = check_pair(stream, sizeof(F), out, in, "input");
    if (order == Order::kBitReversed && count > 0) checked_log2(count, "the length of a bit-reversed vector");
    std::vector<F> factors = repeated_squares(checked_element<F>(base, "base"), ceil_log2(count));
    if (order == Order::kBitReversed) std::ranges::reverse(factors);
    const MultiplyByBitFactors<F> kernel(out.as<F>(), in.as<F>(), count, checked_element<F>(start, "start"),
                                         factors.data());
    launch(stream, {reads(in), writes(out)}, length_for(out.size()),
           [kernel](Launch on) { for_each(on, kernel.threads(), kernel); });
  });
}

void invert_elements(Stream& stream, FieldId field, const Span& out, const Span& in) {
  const TraceRange trace("zks::invert_elements");
  visit(field, [&]<class F>() {
    const size_t count = check_pair(stream, sizeof(F), out, in, "input");
    const InvertElements<F> kernel{out.as<F>(), in.as<F>(), count, ceil_div(count, InvertElements<F>::kPerThread)};
    launch(stream, {reads(in), writes(out)}, Length::kLong,
           [kernel](Launch on) { for_each(on, kernel.threads, kernel); });
  });
}

void evaluate(Stream& stream, FieldId field, const Span& coefficients, const Element& point, const Span& value) {
  const TraceRange trace("zks::evaluate");
  visit(field, [&]<class F>() {
    check_kernel_operand(stream, coefficients, sizeof(F), "coefficients");
    check_result(stream, value, sizeof(F), "value");
    Workspace workspace(stream);
    copy(stream, value, HornerLevels<F>::in(workspace, stream, coefficients, point).total());
  });
}

void divide_by_linear(Stream& stream, FieldId field, const Span& quotient, const Span& coefficients,
                      const Element& point, const Span& remainder) {
  const TraceRange trace("zks::divide_by_linear");
  visit(field, [&]<class F>() {
    check_pair(stream, sizeof(F), quotient, coefficients, "coefficients");
    if (!remainder.empty()) check_result(stream, remainder, sizeof(F), "remainder");
    check_disjoint(quotient, "output", remainder, "remainder");
    Workspace workspace(stream);
    auto levels = HornerLevels<F>::in(workspace, stream, coefficients, point);
    overwriting_input([&] {
      levels.divide(quotient);
      if (!remainder.empty()) copy(stream, remainder, levels.total());
    });
  });
}

}  // namespace zks
