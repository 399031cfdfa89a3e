// Arithmetic on vectors of field elements. All operands are in the field's stored form, have one length, and are
// usable on the stream's device. An output may be one of the inputs, but may not overlap one partly.
#pragma once

#include "catalog/catalog.hpp"
#include "ops/vec/permute.hpp"
#include "ops/vec/pointwise.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// The inputs that `op` does not take are empty; `factor` is for those that scale.
void map_elements(Stream& stream, FieldId field, Pointwise op, const Span& out, const Span& a, const Span& b = {},
                  const Span& c = {}, const Element& factor = {});

// out[i] = extension[i] * base[i], where `base` is of the field's prime subfield. `extension` may also be one element
// for all, in any memory.
void multiply_mixed(Stream& stream, FieldId field, const Span& out, const Span& extension, const Span& base);

// out[i] = in[i] * start * base^i, with i read in `order`.
void multiply_by_powers(Stream& stream, FieldId field, const Span& out, const Span& in, const Element& start,
                        const Element& base, Order order);

// Zeros stay zero.
void invert_elements(Stream& stream, FieldId field, const Span& out, const Span& in);

// `value` is one element, in any memory.
void evaluate(Stream& stream, FieldId field, const Span& coefficients, const Element& point, const Span& value);

// Divides by x - point. The quotient is as long as the dividend, so it ends in a zero. `remainder` is one element in
// any memory, or empty.
void divide_by_linear(Stream& stream, FieldId field, const Span& quotient, const Span& coefficients,
                      const Element& point, const Span& remainder);

}  // namespace zks
