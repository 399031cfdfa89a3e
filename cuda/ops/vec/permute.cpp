#include "ops/vec/permute.hpp"

#include <bit>

#include "runtime/memory/operation.hpp"
#include "ops/vec/permute_kernels.hpp"

namespace zks {
namespace {

template <class Visitor>
void visit_size(size_t element_bytes, Visitor visitor) {
  if (element_bytes == 4) return visitor.template operator()<Bytes<4>>();
  if (element_bytes == 8) return visitor.template operator()<Bytes<8>>();
  if (element_bytes == 32) return visitor.template operator()<Bytes<32>>();
  fail(Status::kInternal, "no kernel moves elements of ", element_bytes, " bytes");
}

// Returns the number of rows.
size_t check_matrices(const Stream& stream, size_t element_bytes, const Span& out, const Span& in, size_t width) {
  const size_t count = check_kernel_operand(stream, in, element_bytes, "input");
  check_same_length(check_kernel_operand(stream, out, element_bytes, "output"), "output", count, "input");
  if (count == 0) return 0;
  if (width == 0 || count % width != 0) {
    fail(Status::kLengthMismatch, "input has length ", count, ", which is no whole number of rows of width ", width);
  }
  return count / width;
}

}  // namespace

uint32_t checked_log2(size_t length, const char* name) {
  if (!std::has_single_bit(length)) fail(Status::kLengthMismatch, name, " is ", length, ", which is no power of two");
  return static_cast<uint32_t>(std::countr_zero(length));
}

void reverse_rows(Stream& stream, size_t element_bytes, const Batch& out, const Batch& in, uint32_t log_rows) {
  visit_size(element_bytes, [&]<class T>() {
    const ReverseRows<T> rows{out.span.as<T>(), in.span.as<T>(), out.stride, in.stride, in.width, log_rows};
    launch(stream, {reads(in.span), writes(out.span)}, length_for(out.span.size()),
           [rows, columns = in.columns](Launch on) {
             constexpr uint32_t kTileBits = 2 * Tile<T>::kLogSide;
             if (rows.width > 1 || rows.log_rows < kTileBits)
               return for_each(on, columns * rows.width << rows.log_rows, rows);
             const ReverseTiles<T> tiles{rows.out, rows.in, rows.out_stride, rows.in_stride, rows.log_rows - kTileBits};
             for_each_block(on, tiles.grid(columns), tiles);
           });
  });
}

void bit_reverse(Stream& stream, size_t element_bytes, const Span& out, const Span& in, size_t width) {
  const TraceRange trace("zks::bit_reverse");
  const size_t rows = check_matrices(stream, element_bytes, out, in, width);
  check_same_or_disjoint(out, "output", in, "input");
  if (rows == 0) return;
  reverse_rows(stream, element_bytes, {.span = out, .width = width}, {.span = in, .width = width},
               checked_log2(rows, "the number of rows"));
}

void transpose(Stream& stream, size_t element_bytes, const Span& out, const Span& in, size_t width) {
  const TraceRange trace("zks::transpose");
  const size_t rows = check_matrices(stream, element_bytes, out, in, width);
  check_disjoint(out, "output", in, "input");
  visit_size(element_bytes, [&]<class T>() {
    const Transpose<T> kernel{out.as<T>(), in.as<T>(), rows, width};
    launch(stream, {reads(in), writes(out)}, length_for(out.size()),
           [kernel](Launch on) { for_each_block(on, kernel.grid(), kernel); });
  });
}

}  // namespace zks
