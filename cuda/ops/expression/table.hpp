// The launches of expressions for one field. The operands are checked already.
#pragma once

#include "catalog/tables.hpp"
#include "launch/op.hpp"
#include "ops/expression/instruction.hpp"

namespace zks {

class ExpressionTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no expressions in this build: enable the feature `expressions`";

  // The members are those of RunRoutine.
  struct Run {
    Span instructions;
    expression::Strands strands;
    Span views;
    uint32_t first_row;
    uint32_t end_row;
    uint32_t blocks;
    uint32_t planes;
    Span scratch;
    Span sums;
    uint32_t sum_count;
  };

  // `op` has declared the memory behind the views.
  virtual void run(Op& op, const Run& run) const = 0;

  // Element j of `out` becomes the sum of those of `in` whose index is j modulo its length. It may start `in`.
  virtual void sum(Stream& stream, const Span& out, const Span& in) const = 0;

 protected:
  ~ExpressionTable() = default;
};

}  // namespace zks
