// Columns from the host, placed on devices in each of the forms that the operations on polynomials take.
#pragma once

#include "ops/polynomial/polynomial.hpp"
#include "support/rig.hpp"

namespace zks::test {

using HostColumns = std::vector<Data>;

enum class Form : uint8_t { kVectors, kRowMajor, kColumnMajor, kColumnMajorShards, kRowMajorColumnShards };

inline constexpr Form kAllForms[] = {Form::kVectors, Form::kRowMajor, Form::kColumnMajor, Form::kColumnMajorShards,
                                     Form::kRowMajorColumnShards};

struct ColumnShape {
  Form form;
  size_t width;
  size_t height;
  // More rows, which the matrix is told to leave alone.
  size_t spare_rows = 0;
};

class PlacedColumns {
 public:
  // The parts have uneven lengths, which follow from the seed and the shapes. Some are empty.
  PlacedColumns(StreamSet streams, uint64_t seed, std::span<const ColumnShape> shapes, const HostColumns& columns);
  // One vector.
  PlacedColumns(StreamSet streams, uint64_t seed, const Data& column, size_t element_bytes);

  poly::Matrices matrices() const { return matrices_; }
  // Of the first matrix.
  Shards parts() const { return matrices_[0].parts; }

  // Fails the test if a spare row has changed.
  HostColumns download() const;

 private:
  struct Part {
    Span span;
    Interval rows;
    Interval columns;
    Major major;

    size_t index(size_t row, size_t column) const {
      return major == Major::kRow ? row * columns.size + column : column * rows.size + row;
    }
  };

  void place(StreamSet streams, std::span<const Interval> cuts, const ColumnShape& shape, Interval columns,
             const HostColumns& data);

  size_t element_bytes_;
  std::vector<size_t> heights_;
  std::vector<poly::Matrix> matrices_;
  std::vector<Part> parts_;
};

}  // namespace zks::test
