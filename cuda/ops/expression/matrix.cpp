#include "ops/expression/matrix.hpp"

#include "launch/constants.hpp"
#include "ops/expression/row_view.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks::expression {
namespace {

// Two rows of the largest elements then fit in a view's stride.
constexpr size_t kMaxWidth = size_t{1} << 24;

void check_reachable(const Stream& stream, const Span& span, const char* name) {
  const Allocation* allocation = span.allocation();
  if (allocation == nullptr) return;
  if (!allocation->device().is_of_family_of(stream.device())) {
    fail(Status::kWrongDevice, name, " is on ", allocation->device(), ", but the work is on ", stream.device(),
         " of another backend");
  }
  if (allocation->is_imaginary() && !stream.is_rehearsed()) fail_imaginary();
}

}  // namespace

Matrix::Matrix(FieldId field, Shards parts, Layout layout, std::string_view name)
    : field_(field), element_bytes_(zks::element_bytes(field)), layout_(layout) {
  if (width() == 0 || width() > kMaxWidth)
    fail(Status::kInvalidArgument, name, " has the width ", width(), ", but must have 1 to 2^24 columns");
  const size_t row_bytes = width() * element_bytes_;
  for (const Span& span : parts) {
    if (span.size() % row_bytes != 0) {
      fail(Status::kLengthMismatch, name, " has a part of ", span.size(),
           " bytes, which is no whole number of rows of ", width(), " elements of ", element_bytes_, " bytes");
    }
    const size_t stored = span.size() / row_bytes;
    const size_t counted = layout.height == 0 ? stored : std::min(stored, layout.height - rows());
    if (counted != 0) parts_.push_back({span, {rows(), counted}, stored});
    if (rows() > kMaxRows) fail(Status::kUnsupported, name, " has more than 2^31 rows");
  }
  if (rows() < layout.height)
    fail(Status::kLengthMismatch, name, " has the height ", layout.height, ", but only ", rows(), " rows");
}

Matrix::Strides Matrix::strides(size_t rows, size_t columns) const {
  if (major() == Major::kRow) return {.row = columns * element_bytes_, .column = element_bytes_};
  return {.row = element_bytes_, .column = rows * element_bytes_};
}

const Matrix::Part* Matrix::local_part(const Stream& stream, Interval rows) const {
  const auto part = std::ranges::upper_bound(parts_, rows.begin, {}, [](const Part& one) { return one.rows.end(); });
  const bool has_all = part != parts_.end() && rows.end() <= part->rows.end();
  return has_all && is_usable_by_kernels(stream, part->span, element_bytes_) ? &*part : nullptr;
}

void Matrix::copy_to(Stream& stream, const Span& to, Interval columns, Interval rows) const {
  const Strides packed = strides(rows.size, columns.size);
  for (size_t done = 0; done < rows.size;) {
    const size_t row = (rows.begin + done) % this->rows();
    const Part& part = *std::ranges::upper_bound(parts_, row, {}, [](const Part& one) { return one.rows.end(); });
    const size_t count = std::min(rows.size - done, part.rows.end() - row);
    const Strides stored = strides(part.stored_rows, width());
    const Rect rect = major() == Major::kRow ? Rect{packed.row, count, packed.row, stored.row}
                                             : Rect{count * element_bytes_, columns.size, packed.column, stored.column};
    const Span target = to.from(done * packed.row);
    const Span source = part.span.from((row - part.rows.begin) * stored.row + columns.begin * stored.column);
    if (rect.simplified().rows == 1) {
      copy_constants(stream, target.slice(0, rect.bytes()), source.slice(0, rect.bytes()));
    } else {
      copy(stream, target, source, rect);
    }
    done += count;
  }
}

std::vector<Matrix> split_by_columns(FieldId field, Shards parts, Matrix::Layout layout, std::string_view name) {
  const size_t column_bytes = layout.width == 0 ? 0 : total_bytes(parts) / layout.width;
  if (column_bytes == 0) return {Matrix(field, parts, layout, name)};
  const size_t width = layout.width;
  std::vector<Matrix> matrices;
  for (const Span& part : parts) {
    if (part.size() % column_bytes != 0 || column_bytes * width != total_bytes(parts)) {
      fail(Status::kLengthMismatch, name, " has a part of ", part.size(), " bytes, which is no whole number of its ",
           width, " columns");
    }
    layout.width = part.size() / column_bytes;
    if (!part.empty()) matrices.emplace_back(field, Shards(&part, 1), layout, name);
  }
  return matrices;
}

Matrix uniform_row(FieldId field, const Span& elements, const char* name) {
  const size_t bytes = element_bytes(field);
  const size_t count = count_elements(elements, bytes, name);
  for (size_t i = 0; elements.is_pageable() && i < count; ++i) {
    Element element;
    std::memcpy(element.limbs, elements.address() + i * bytes, bytes);
    table_for<FieldTable>(field).checked(element, ("element " + std::to_string(i) + " of " + name).c_str());
  }
  return {
      field, {&elements, 1}, {.width = std::max<size_t>(count, 1), .major = Major::kRow, .is_periodic = true}, name};
}

bool is_wide(const Matrix& matrix, FieldId field, const char* name) {
  const FieldEntry& entry = entry_of(field);
  if (matrix.field() != field && matrix.field() != entry.base) {
    fail(Status::kInvalidArgument, name, " holds elements of the ", entry_of(matrix.field()).name,
         " field, but the call is over the ", entry.name, " field");
  }
  return matrix.field() != entry.base;
}

// There may be thousands, so the outputs are sorted, and each input is looked up among them.
void check_operands(const Stream& stream, std::span<const Matrix> outputs, std::span<const Matrix> inputs,
                    const Matrix& uniforms) {
  std::vector<const Span*> written;
  for (const Matrix& output : outputs) {
    for (const Matrix::Part& part : output.parts()) {
      check_reachable(stream, part.span, "an output");
      written.push_back(&part.span);
    }
  }
  const auto end_of = [](const Span* span) { return span->address() + span->size(); };
  std::ranges::sort(written, {}, end_of);
  for (size_t i = 1; i < written.size(); ++i) check_disjoint(*written[i], "an output", *written[i - 1], "another");
  const auto check_input = [&](const Matrix& input) {
    for (const Matrix::Part& part : input.parts()) {
      check_reachable(stream, part.span, "an input");
      const auto next = std::ranges::upper_bound(written, part.span.address(), {}, end_of);
      if (next != written.end()) check_disjoint(**next, "an output", part.span, "an input");
    }
  };
  std::ranges::for_each(inputs, check_input);
  check_input(uniforms);
}

}  // namespace zks::expression
