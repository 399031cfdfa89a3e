#include "ops/vec/permute.hpp"

#include <bit>

#include "launch/op.hpp"
#include "ops/vec/permute_kernels.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

template <class Visitor>
void visit_size(size_t element_bytes, Visitor visitor) {
  if (element_bytes == 4) return visitor.template operator()<Bytes<4>>();
  if (element_bytes == 8) return visitor.template operator()<Bytes<8>>();
  if (element_bytes == 16) return visitor.template operator()<Bytes<16>>();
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
    Op op(stream, length_for(out.span.size()));
    const WriteView<T> to = op.write<T>(out.span);
    const ReadView<T> from = op.read<T>(in.span);
    constexpr uint32_t kTileBits = 2 * Tile<T>::kLogSide;
    if (in.width > 1 || log_rows < kTileBits) {
      return op.for_each(in.columns * in.width << log_rows,
                         ReverseRows<T>{to, from, out.stride, in.stride, in.width, log_rows});
    }
    const ReverseTiles<T> kernel{to, from, out.stride, in.stride, log_rows - kTileBits};
    op.for_each_block(kernel.grid(in.columns), kernel);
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
  copy(stream, out, in, {width * element_bytes, rows, rows * element_bytes, width * element_bytes, element_bytes});
}

}  // namespace zks
