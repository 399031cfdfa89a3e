// A sparse matrix as a caller lists it.
#pragma once

#include <optional>

#include "catalog/catalog.hpp"
#include "ops/vec/permute.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// The values are those of zks_coefficient_form.
enum class CoefficientForm : uint8_t {
  kMontgomery,
  kPlain,
  // Times the Montgomery factor once more, as in snarkjs's keys.
  kMontgomeryTwice,
};

// Records with no padding and in any order: a 32-bit row, a 32-bit column and a coefficient. Terms in one place add up.
struct Terms {
  Span records;
  CoefficientForm form = CoefficientForm::kMontgomery;
  // If set, each record starts with the 32-bit number of its matrix, and only those with this number count.
  std::optional<uint32_t> matrix;
};

struct SparseShape {
  FieldId field;
  size_t rows;
  size_t columns;
  // Of the product. The other order needs a power of two of rows.
  Order order = Order::kNatural;
};

}  // namespace zks
