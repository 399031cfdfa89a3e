// Transforms and low-degree extensions of batches, wherever they lie.
//
// Data on a device is worked on there, by the set's first stream on that device. Data on the host is divided by columns
// over the set, with uploads, kernels and downloads overlapping.
#pragma once

#include "ops/ntt/pipeline.hpp"

namespace zks {

struct BatchLayout {
  Major major = Major::kColumn;
  size_t columns = 1;
  // In elements, from one column-major column to the next; zero for no gap.
  size_t input_stride = 0;
  size_t output_stride = 0;
};

struct NttPlan {
  Domain domain;
  Orders orders;
  BatchLayout layout;
};

// The output is the input or disjoint from it.
void transform(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in);

// Each shard holds whole columns, without gaps, and is transformed in place by its own stream.
void transform_columns(Shards shards, const NttPlan& plan, Direction direction);

// The input columns are 2^log_blowup times shorter than the plan's domain, and hold values at the powers of
// root^(2^log_blowup). Each may be the start of its output column.
void extend(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out, const Span& in);

}  // namespace zks
