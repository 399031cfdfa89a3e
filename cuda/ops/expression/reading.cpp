#include "ops/expression/reading.hpp"

#include <bit>

namespace zks::expression {
namespace {

RowMap rotation_of(const Reading& reading) {
  if (reading.order == Order::kBitReversed)
    return {.turn = static_cast<uint32_t>(reading.offset << (32 - ceil_log2(reading.cycle)))};
  return {.offset = static_cast<uint32_t>(reading.offset), .wrap = static_cast<uint32_t>(reading.cycle)};
}

// The low bits of a natural index, which a period keeps, are the high bits of a bit-reversed position.
Source periodic_source(const Stream& stream, const Reading& reading) {
  const Interval period{0, reading.matrix->rows()};
  RowMap map = rotation_of(reading);
  map.mask = static_cast<uint32_t>(period.size - 1);
  if (reading.order == Order::kBitReversed) map.shift = ceil_log2(reading.cycle / period.size);
  return {period, reading.matrix->local_part(stream, period), map, 0};
}

// The positions of an aligned block are the rows of one residue class. A rotation takes that to another class, and so
// to another aligned block, whose rows it permutes.
Source turned_source(const Stream& stream, const Reading& reading, Interval window) {
  const RowMap map = rotation_of(reading);
  Interval block = enclosing_block(window);
  block.begin = map(static_cast<uint32_t>(block.begin)) / block.size * block.size;
  return {block, reading.matrix->local_part(stream, block), map, block.begin};
}

}  // namespace

Reading Reading::all_of(const Matrix& matrix) {
  return {.matrix = &matrix, .columns = {0, matrix.rows() == 0 ? 0 : matrix.width()}, .cycle = matrix.rows()};
}

bool Reading::is_whole_on(const Stream& stream) const { return matrix->local_part(stream, {0, cycle}) != nullptr; }

Interval enclosing_block(Interval rows) {
  const size_t size = pow2(std::bit_width(rows.begin ^ (rows.end() - 1)));
  return {rows.begin / size * size, size};
}

Source source_of(const Stream& stream, const Reading& reading, Interval window) {
  if (reading.is_periodic()) return periodic_source(stream, reading);
  if (reading.is_turned()) return turned_source(stream, reading, window);
  const Interval rows{(window.begin * reading.step + reading.offset) % reading.cycle,
                      (window.size - 1) * reading.step + 1};
  if (rows.end() <= reading.cycle) return {rows, reading.matrix->local_part(stream, rows), {}, window.begin};
  // Rows that wrap around are consecutive once they are fetched.
  const Interval all{0, reading.cycle};
  if (const Matrix::Part* whole = reading.matrix->local_part(stream, all)) return {all, whole, rotation_of(reading), 0};
  return {rows, nullptr, {}, window.begin};
}

Located locate(const Reading& reading, const Source& source, const Span& fetched) {
  const Matrix& matrix = *reading.matrix;
  const Matrix::Part* part = source.part;
  const Matrix::Strides strides = part != nullptr ? matrix.strides(part->stored_rows, matrix.width())
                                                  : matrix.strides(source.rows.size, reading.columns.size);
  const Span& span = part != nullptr ? part->span : fetched;
  auto first = reinterpret_cast<uintptr_t>(span.address());
  if (part != nullptr)
    first += (source.rows.begin - part->rows.begin) * strides.row + reading.columns.begin * strides.column;
  const size_t row_stride = strides.row * reading.step;
  return {span,
          {.origin = first - source.first_mapped * row_stride,
           .column_stride = strides.column,
           .row_stride = static_cast<uint32_t>(row_stride),
           .map = source.map}};
}

}  // namespace zks::expression
