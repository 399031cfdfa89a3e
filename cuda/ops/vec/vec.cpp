#include "ops/vec/vec.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/vec/table.hpp"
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

Element checked_element(FieldId field, const Element& element, const char* name) {
  return table_for<FieldTable>(field).checked(element, name);
}

// The coefficients, then the values of their chunks, then the values of those chunks, down to a single value.
class HornerLevels {
 public:
  HornerLevels(Workspace& workspace, Stream& stream, FieldId field, const Span& coefficients, const Element& point)
      : stream_(stream), table_(table_for<VecTable>(field)) {
    const Level bottom{coefficients, checked_element(field, point, "point")};
    levels_ = workspace.reserve(coefficients.size() / VecTable::kHornerChunk, [&] { return allocate(field, bottom); });
    if (coefficients.empty()) fill(stream, total(), 0);
    for (size_t i = 0; i + 1 < levels_.size(); ++i)
      table_.horner(stream_, levels_[i].values, levels_[i].point, levels_[i + 1].values, {});
  }

  const Span& total() const { return levels_.back().values; }

  // Replaces each level by its quotient, which is what the level below starts from.
  void divide(const Span& quotient) {
    for (size_t i = levels_.size() - 1; i-- > 0;) {
      table_.horner(stream_, levels_[i].values, levels_[i].point,
                    i + 2 < levels_.size() ? levels_[i + 1].values : Span(), i == 0 ? quotient : levels_[i].values);
    }
  }

 private:
  struct Level {
    Span values;
    Element point;
  };

  std::vector<Level> allocate(FieldId field, const Level& bottom) const {
    const size_t bytes = element_bytes(field);
    std::vector<Level> levels{bottom};
    do {
      const size_t chunks = ceil_div(levels.back().values.size() / bytes, VecTable::kHornerChunk);
      levels.push_back({Span::allocate(stream_, std::max<size_t>(chunks, 1) * bytes),
                        table_for<FieldTable>(field).power(levels.back().point, VecTable::kHornerChunk)});
    } while (levels.back().values.size() > bytes);
    return levels;
  }

  Stream& stream_;
  const VecTable& table_;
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
  const size_t bytes = element_bytes(field);
  check_pair(stream, bytes, out, a, "a");
  if (input_count(op) > 1) check_pair(stream, bytes, out, b, "b");
  if (input_count(op) > 2) check_pair(stream, bytes, out, c, "c");
  table_for<VecTable>(field).map(stream, op, out, a, b, c, checked_element(field, factor, "factor"));
}

void multiply_mixed(Stream& stream, FieldId field, const Span& out, const Span& extension, const Span& base) {
  const TraceRange trace("zks::multiply_mixed");
  const FieldEntry& entry = entry_of(field);
  const size_t count = check_kernel_operand(stream, out, entry.element_bytes, "output");
  check_same_length(count, "output", check_kernel_operand(stream, base, element_bytes(entry.base), "base"), "base");
  check_same_or_disjoint(out, "output", base, "base");
  const VecTable& table = table_for<VecTable>(field);
  if (extension.size() != entry.element_bytes) {
    check_pair(stream, entry.element_bytes, out, extension, "extension");
  } else if (extension.is_pageable()) {
    Element constant;
    std::memcpy(constant.limbs, extension.address(), extension.size());
    return table.multiply_mixed(stream, out, {}, checked_element(field, constant, "extension"), base);
  } else {
    check_kernel_operand(stream, extension, entry.element_bytes, "extension");
    check_same_or_disjoint(out, "output", extension, "extension");
  }
  table.multiply_mixed(stream, out, extension, {}, base);
}

void multiply_by_powers(Stream& stream, FieldId field, const Span& out, const Span& in, const Element& start,
                        const Element& base, Order order) {
  const TraceRange trace("zks::multiply_by_powers");
  const size_t count = check_pair(stream, element_bytes(field), out, in, "input");
  if (order == Order::kBitReversed && count > 0) checked_log2(count, "the length of a bit-reversed vector");
  table_for<VecTable>(field).multiply_by_powers(stream, out, in, checked_element(field, start, "start"),
                                                checked_element(field, base, "base"), order);
}

void invert_elements(Stream& stream, FieldId field, const Span& out, const Span& in) {
  const TraceRange trace("zks::invert_elements");
  check_pair(stream, element_bytes(field), out, in, "input");
  table_for<VecTable>(field).invert(stream, out, in);
}

void evaluate(Stream& stream, FieldId field, const Span& coefficients, const Element& point, const Span& value) {
  const TraceRange trace("zks::evaluate");
  check_kernel_operand(stream, coefficients, element_bytes(field), "coefficients");
  check_result(stream, value, element_bytes(field), "value");
  Workspace workspace(stream);
  copy(stream, value, HornerLevels(workspace, stream, field, coefficients, point).total());
}

void divide_by_linear(Stream& stream, FieldId field, const Span& quotient, const Span& coefficients,
                      const Element& point, const Span& remainder) {
  const TraceRange trace("zks::divide_by_linear");
  check_pair(stream, element_bytes(field), quotient, coefficients, "coefficients");
  if (!remainder.empty()) check_result(stream, remainder, element_bytes(field), "remainder");
  check_disjoint(quotient, "output", remainder, "remainder");
  Workspace workspace(stream);
  HornerLevels levels(workspace, stream, field, coefficients, point);
  overwriting_input([&] {
    levels.divide(quotient);
    if (!remainder.empty()) copy(stream, remainder, levels.total());
  });
}

}  // namespace zks
