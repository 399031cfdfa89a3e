// The domain point of a row, as the product of entries of two small tables.
#pragma once

#include "ops/expression/reading.hpp"
#include "ops/ntt/domain.hpp"

namespace zks::expression {

// One is indexed by the low half of the bits of a row's position, and one by the high half.
struct PointFactors {
  Span tables;
  RowView low;
  RowView high;
};

// They stay in the device's cache. Call it inside Workspace::reserve.
PointFactors point_factors(Stream& stream, const Domain& domain, Order order);

}  // namespace zks::expression
