// Transforms and low-degree extensions of the columns of a sharded matrix. The plan's layout is not used.
//
// Each shard of whole columns is worked on where it lies. A matrix that is split by rows passes through a copy that is
// split by columns.
#pragma once

#include "ops/ntt/plan.hpp"

namespace zks {

// In place.
void transform_matrix(const ShardedMatrix& matrix, const NttPlan& plan, Direction direction);

// The same for column-major shards of any number of whole columns.
void transform_columns(Shards shards, const NttPlan& plan, Direction direction);

// As `extend`. The two matrices are disjoint, and may differ in their majors and splits.
void extend_matrix(const ShardedMatrix& out, const ShardedMatrix& in, const NttPlan& plan, uint32_t log_blowup);

}  // namespace zks
