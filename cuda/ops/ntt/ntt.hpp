// Transforms and low-degree extensions of batches, wherever they lie.
//
// Data on a device is worked on there, by the set's first stream on that device. Data on the host is divided by columns
// over the set, with uploads, kernels and downloads overlapping, and a long lone column is sharded.
#pragma once

#include "ops/ntt/matrix.hpp"
#include "ops/ntt/pipeline.hpp"

namespace zks {

// The output is the input or disjoint from it.
void transform(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in);

// The input columns are 2^log_blowup times shorter than the plan's domain, and hold values at the powers of
// root^(2^log_blowup). Each may be the start of its output column.
void extend(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out, const Span& in);

}  // namespace zks
