// Reordering vectors and matrices of field elements.
#pragma once

#include "runtime/memory/span.hpp"

namespace zks {

enum class Order : uint8_t { kNatural, kBitReversed };

// Where the elements of a batch lie: `columns` blocks, `stride` elements apart, each of rows of `width` elements. A
// column-major batch has width 1, and a row-major one is a single block.
struct Batch {
  Span span;
  size_t columns = 1;
  size_t stride = 0;
  size_t width = 1;

  // A batch of extension elements as one of their coefficients, which makes its rows wider.
  Batch of_coefficients(size_t degree) && { return {std::move(span), columns, stride * degree, width * degree}; }
};

uint32_t checked_log2(size_t length, const char* name);

// Reverses the row indexes of every block. The batches are checked already, and are the same or disjoint.
void reverse_rows(Stream& stream, size_t element_bytes, const Batch& out, const Batch& in, uint32_t log_rows);

// The same for one matrix, with checks.
void bit_reverse(Stream& stream, size_t element_bytes, const Span& out, const Span& in, size_t width);

// `in` is row-major with this width; `out` must not overlap it.
void transpose(Stream& stream, size_t element_bytes, const Span& out, const Span& in, size_t width);

}  // namespace zks
