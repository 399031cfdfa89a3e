// The form between a graph and its instructions: values that are each made once, and know their field.
#pragma once

#include <unordered_map>
#include <vector>

#include "math/portable.hpp"
#include "ops/expression/instruction.hpp"

namespace zks::expression {

using ValueId = uint32_t;

struct Value {
  // kLoad for a leaf. kAddScaled is operands[0] + operands[1] * operands[2].
  Operation operation;
  bool is_wide = false;
  // Whether it is the same in every row.
  bool is_uniform = false;
  ValueId operands[3] = {};
  // Of a leaf.
  Place place = Place::kAccumulator;
  uint32_t view = 0;
  uint32_t column = 0;

  bool is_leaf() const { return operation == Operation::kLoad; }
  size_t operand_count() const { return is_leaf() ? 0 : operation == Operation::kAddScaled ? 3 : 2; }
  bool operator==(const Value&) const = default;
};

// A value, and the kWrite or kSum that takes it.
struct Result {
  ValueId value;
  Instruction use;
};

// Equal values get one id, which is larger than those of their operands. A value that varies by row never has a
// computed uniform operand: it reads a result of the prologue instead.
class Values {
 public:
  const Value& operator[](ValueId id) const { return values_[id]; }
  size_t size() const { return values_.size(); }

  ValueId leaf(Place place, uint32_t view, uint32_t column, bool is_wide);
  ValueId add(ValueId a, ValueId b);
  ValueId subtract(ValueId a, ValueId b);
  ValueId multiply(ValueId a, ValueId b);
  // total + term * weight
  ValueId add_scaled(ValueId total, ValueId term, ValueId weight);

  // The same value for use in a row.
  ValueId hoisted(ValueId id);
  // What must be written to kUniformsView first.
  const std::vector<Result>& prologue() const { return prologue_; }

 private:
  struct Hash {
    size_t operator()(const Value& value) const;
  };

  ValueId computed(Value value);
  ValueId shared(const Value& value);

  std::vector<Value> values_;
  std::unordered_map<Value, ValueId, Hash> ids_;
  std::unordered_map<ValueId, ValueId> hoisted_;
  std::vector<Result> prologue_;
};

}  // namespace zks::expression
