// The steps of a sumcheck. A table of 2^n rows holds a multilinear polynomial in n variables by its values at the
// points whose coordinates are the bits of the row's index.
#pragma once

#include "ops/expression/expression.hpp"

namespace zks::multilinear {

using expression::Matrix;

// The bit of a row's index that is the first variable. The values are those of zks_first_variable.
enum class FirstVariable : uint8_t { kLowestBit, kHighestBit };

// table[x] = the product over j of point[j] where variable j of x is one, and of 1 - point[j] where it is zero. The
// point is in any memory.
void write_eq_table(FieldId field, Shards table, const Span& point, FirstVariable first);

// Fixes the first variable of every column at `value`, one element of the outputs' field in any memory. Each input has
// twice the rows of its output, and may be of the base field.
void bind(std::span<const Matrix> outputs, std::span<const Matrix> inputs, const Span& value, FirstVariable first);

// For each output of the expression in turn, the sums over all other variables with the first at 0, 1, 2 and so on, as
// far as `sums` has room. That may be any memory. The streams of the first table do the work.
void sumcheck_round(const expression::Expression& expression, const Span& sums, std::span<const Matrix> tables,
                    const Span& challenges, FirstVariable first);

}  // namespace zks::multilinear
