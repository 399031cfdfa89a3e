// Transforms whose coefficients and values are points of a group, over a domain in its scalar field. They work in
// place.
#pragma once

#include "distribute/collective.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/point_ntt/columns.hpp"

namespace zks {

// One part is the plan's batch. On the host it is divided by columns over the set, and on a device it is worked on
// there. Several parts lie on devices, and each holds whole columns end to end.
void transform_points(StreamSet streams, GroupId group, const NttPlan& plan, Direction direction, Shards parts);

// The same for checked columns on the stream's device. `scratch` has room for a column of scalars.
struct LocalPointTransform {
  GroupId group;
  Domain domain;
  Direction direction;
  Orders orders;

  size_t scratch_bytes() const { return domain.size() * element_bytes(domain.field); }
  void run(Stream& stream, const Span& points, PointColumns columns, const Span& scratch) const;
};

}  // namespace zks
