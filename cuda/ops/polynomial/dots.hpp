// The launches that evaluations and linear combinations share.
#pragma once

#include "ops/polynomial/table.hpp"

namespace zks::poly {

// Arranges the threads of a pass whose `kept` and `summed` are set, for one chunk and elements of this size.
void choose_lanes(DotPass& pass, size_t element_bytes);

// Then cuts the summed axis into chunks, so that a short kept axis still fills a device. Their length is a power of
// two.
void choose_chunks(DotPass& pass);

// These take scratch, so they belong inside Workspace::reserve.

// The sum of the rows of a row-major matrix.
Span add_rows(Stream& stream, FieldId field, Span rows, size_t width);

// The tables of each base. `shape` has all but the views.
Span power_tables(Stream& stream, FieldId field, const Span& bases, PowersPass shape);

}  // namespace zks::poly
