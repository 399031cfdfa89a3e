#include "ops/expression/emit.hpp"

#include <algorithm>
#include <array>

#include "ops/expression/slots.hpp"

namespace zks::expression {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

// How many results each value would have to hold at once if it were a tree: Sethi and Ullman's numbers. Computing the
// needier operand first keeps that least.
std::vector<uint32_t> needs_of(const Values& values) {
  std::vector<uint32_t> needs(values.size());
  for (ValueId id = 0; id < values.size(); ++id) {
    if (values[id].is_leaf()) continue;
    const uint32_t a = needs[values[id].operands[0]];
    const uint32_t b = needs[values[id].operands[1]];
    needs[id] = a == b ? a + 1 : std::max(a, b);
  }
  return needs;
}

class Emitter {
 public:
  explicit Emitter(const Values& values) : values_(values), needs_(needs_of(values)), made_at_(values.size(), kNone) {}

  void add(const Result& result) {
    compute(result.value);
    load(result.use.kind == Kind::kWide, result.value);
    code_.push_back(result.use);
  }

  Routine finish(FieldId field) {
    const auto base_bytes = static_cast<uint32_t>(element_bytes(entry_of(field).base));
    const uint32_t base_planes = base_bytes * rows_per_thread(base_bytes) / kPlaneBytes;
    std::vector<Temporary> temporaries;
    for (uint32_t i = 0; i < code_.size(); ++i) {
      const uint32_t planes = base_planes * (code_[i].kind == Kind::kWide ? entry_of(field).degree : 1);
      temporaries.push_back({.saved = i, .planes = planes});
      if (code_[i].place != Place::kSlot) continue;
      temporaries[code_[i].source].last_read = i;
      ++temporaries[code_[i].source].reads;
    }
    std::erase_if(temporaries, [](const Temporary& temporary) { return temporary.reads == 0; });
    const uint32_t planes = assign_slots(temporaries, code_.size());
    for (const Temporary& temporary : temporaries) code_[temporary.saved].saved_at = temporary.first_plane;
    for (Instruction& instruction : code_) {
      if (instruction.place == Place::kSlot) instruction.source = code_[instruction.source].saved_at;
    }
    return {std::move(code_), planes};
  }

 private:
  bool is_ready(ValueId id) const { return values_[id].is_leaf() || made_at_[id] != kNone; }

  // Depth first, with a stack of its own.
  void compute(ValueId root) {
    std::vector<ValueId> path;
    if (!is_ready(root)) path.push_back(root);
    while (!path.empty()) {
      const Value& value = values_[path.back()];
      std::array order = std::to_array(value.operands);
      // The total of a fold goes first whatever it needs, since it then waits in the wide accumulator.
      if (value.operand_count() == 2 && needs_[order[1]] > needs_[order[0]]) std::swap(order[0], order[1]);
      const std::span operands = std::span(order).first(value.operand_count());
      const auto missing = std::ranges::find_if_not(operands, [&](ValueId id) { return is_ready(id); });
      if (missing != operands.end()) {
        path.push_back(*missing);
      } else {
        combine(path.back());
        path.pop_back();
      }
    }
  }

  // Its operands are ready.
  void combine(ValueId id) {
    const Value& value = values_[id];
    auto [a, b, weight] = std::to_array(value.operands);
    Operation operation = value.operation;
    if (operation == Operation::kAddScaled) {
      load(true, a);
      load(false, b);
      b = weight;
    } else {
      // Start from what is there. Else start from the wide operand, since a product by a base value is the cheaper.
      const ValueId present = held(value.is_wide);
      if (present != a && (present == b || values_[a].is_wide != value.is_wide)) {
        std::swap(a, b);
        if (operation == Operation::kSubtract) operation = Operation::kSubtractFrom;
      }
      load(value.is_wide, a);
    }
    made_at_[id] = static_cast<uint32_t>(code_.size());
    apply(operation, value.is_wide, b);
    held(value.is_wide) = id;
  }

  void load(bool is_wide, ValueId id) {
    if (held(is_wide) == id) return;
    apply(Operation::kLoad, is_wide, id);
    held(is_wide) = id;
  }

  // Until `finish`, a slot goes by the position of the instruction that fills it.
  void apply(Operation operation, bool is_wide, ValueId id) {
    const Value& operand = values_[id];
    const Place place = held(operand.is_wide) == id ? Place::kAccumulator
                        : operand.is_leaf()         ? operand.place
                                                    : Place::kSlot;
    code_.push_back({.kind = kind_for(is_wide),
                     .operation = operation,
                     .place = place,
                     .has_wide_operand = operand.is_wide,
                     .source = operand.is_leaf() ? operand.view : made_at_[id],
                     .column = operand.column});
  }

  // The value in an accumulator.
  ValueId& held(bool is_wide) { return is_wide ? in_wide_ : in_base_; }

  const Values& values_;
  std::vector<uint32_t> needs_;
  // The instruction that computes each value.
  std::vector<uint32_t> made_at_;
  ValueId in_base_ = kNone;
  ValueId in_wide_ = kNone;
  std::vector<Instruction> code_;
};

}  // namespace

Routine emit(FieldId field, const Values& values, std::span<const Result> results) {
  Emitter emitter(values);
  for (const Result& result : results) emitter.add(result);
  return emitter.finish(field);
}

}  // namespace zks::expression
