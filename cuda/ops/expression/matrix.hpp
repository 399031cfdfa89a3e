// Columns of one height that lie together: a vector, or a matrix, whole or sharded by rows.
#pragma once

#include <string_view>

#include "distribute/collective.hpp"
#include "ops/ntt/pipeline.hpp"

namespace zks::expression {

class Matrix {
 public:
  // Consecutive rows, as a dense matrix of their own.
  struct Part {
    Span span;
    // Those that count, which are the first of those that it stores.
    Interval rows;
    size_t stored_rows;
  };

  struct Layout {
    size_t width = 1;
    Major major = Major::kColumn;
    // Only this many of the first rows count. Zero means all.
    size_t height = 0;
    // Whether its rows repeat down those of the call.
    bool is_periodic = false;
  };

  // In bytes.
  struct Strides {
    size_t row;
    size_t column;
  };

  // Fails unless each part has whole rows, and together they have the height.
  Matrix(FieldId field, Shards parts, Layout layout, std::string_view name = "a matrix");

  FieldId field() const { return field_; }
  size_t element_bytes() const { return element_bytes_; }
  size_t width() const { return layout_.width; }
  Major major() const { return layout_.major; }
  bool is_periodic() const { return layout_.is_periodic; }
  size_t rows() const { return parts_.empty() ? 0 : parts_.back().rows.end(); }
  // None is empty.
  const std::vector<Part>& parts() const { return parts_; }

  // Of a dense matrix in this one's layout.
  Strides strides(size_t rows, size_t columns) const;

  // The part that has all these rows, if a kernel on the stream can use it.
  const Part* local_part(const Stream& stream, Interval rows) const;

  // Copies some columns of some rows, which go on at row 0 after the last, into a dense matrix.
  void copy_to(Stream& stream, const Span& to, Interval columns, Interval rows) const;

 private:
  FieldId field_;
  size_t element_bytes_;
  Layout layout_;
  std::vector<Part> parts_;
};

// One matrix for each part of one whose parts have whole columns.
std::vector<Matrix> split_by_columns(FieldId field, Shards parts, Matrix::Layout layout, std::string_view name);

// A vector of elements that every row reads, as a matrix of one row. Those in ordinary host memory must be reduced.
Matrix uniform_row(FieldId field, const Span& elements, const char* name);

// Whether the matrix is of `field` and that is an extension. Fails unless it is of that field or of its base.
bool is_wide(const Matrix& matrix, FieldId field, const char* name);

// Fails if an output overlaps any other operand, or if the work of `stream` cannot even copy one.
void check_operands(const Stream& stream, std::span<const Matrix> outputs, std::span<const Matrix> inputs,
                    const Matrix& uniforms);

}  // namespace zks::expression
