// The launches of a transform over the points of one group. The operands are checked already.
#pragma once

#include "catalog/tables.hpp"
#include "ops/point_ntt/columns.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

class PointNttTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing =
      "has no transform over its points: that needs a G1 whose scalar field has one, and the cargo feature `point-ntt` "
      "or the CMake option ZKSTREAMS_POINT_NTT";

  // Every stage, which leaves the points in the other order. Twiddle j is root^(j reversed), for half a column.
  virtual void butterflies(Stream& stream, const Span& points, const PointColumns& columns,
                           const Span& twiddles) const = 0;

  // Multiplies row i of every column by factors[i].
  virtual void scale(Stream& stream, const Span& points, const PointColumns& columns, const Span& factors) const = 0;

  virtual void reverse(Stream& stream, const Span& points, const PointColumns& columns) const = 0;

 protected:
  ~PointNttTable() = default;
};

}  // namespace zks
