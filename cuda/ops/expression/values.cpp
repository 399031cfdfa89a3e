#include "ops/expression/values.hpp"

#include <algorithm>
#include <span>

namespace zks::expression {

size_t Values::Hash::operator()(const Value& value) const {
  auto hash = static_cast<size_t>(value.operation);
  for (const uint32_t word : {value.operands[0], value.operands[1], value.operands[2], value.view, value.column})
    hash = hash * 0x9e3779b97f4a7c15 + word;
  return hash;
}

ValueId Values::leaf(Place place, uint32_t view, uint32_t column, bool is_wide) {
  return shared({.operation = Operation::kLoad,
                 .is_wide = is_wide,
                 .is_uniform = place == Place::kUniform,
                 .place = place,
                 .view = view,
                 .column = column});
}

ValueId Values::add(ValueId a, ValueId b) {
  return computed({.operation = Operation::kAdd, .operands = {std::min(a, b), std::max(a, b)}});
}

ValueId Values::subtract(ValueId a, ValueId b) {
  return computed({.operation = Operation::kSubtract, .operands = {a, b}});
}

ValueId Values::multiply(ValueId a, ValueId b) {
  return computed({.operation = Operation::kMultiply, .operands = {std::min(a, b), std::max(a, b)}});
}

ValueId Values::add_scaled(ValueId total, ValueId term, ValueId weight) {
  const bool fits_the_instruction = !values_[term].is_wide && !values_[term].is_uniform && values_[weight].is_wide;
  if (!fits_the_instruction) return add(total, multiply(term, weight));
  return computed({.operation = Operation::kAddScaled, .operands = {total, term, weight}});
}

ValueId Values::hoisted(ValueId id) {
  const Value value = values_[id];
  if (value.is_leaf() || !value.is_uniform) return id;
  const auto [entry, is_new] = hoisted_.try_emplace(id);
  if (is_new) {
    const auto column = static_cast<uint32_t>(prologue_.size());
    prologue_.push_back(
        {id,
         {.kind = kind_for(value.is_wide), .operation = Operation::kWrite, .source = kUniformsView, .column = column}});
    entry->second = leaf(Place::kUniform, kUniformsView, column, value.is_wide);
  }
  return entry->second;
}

ValueId Values::computed(Value value) {
  const std::span operands(value.operands, value.operand_count());
  value.is_wide = std::ranges::any_of(operands, [&](ValueId id) { return values_[id].is_wide; });
  value.is_uniform = std::ranges::all_of(operands, [&](ValueId id) { return values_[id].is_uniform; });
  if (!value.is_uniform) {
    for (ValueId& operand : operands) operand = hoisted(operand);
  }
  return shared(value);
}

ValueId Values::shared(const Value& value) {
  const auto [entry, is_new] = ids_.try_emplace(value, static_cast<ValueId>(values_.size()));
  if (is_new) values_.push_back(value);
  return entry->second;
}

}  // namespace zks::expression
