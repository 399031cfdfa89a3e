// Launches one pass, for any field.
#pragma once

#include "ops/ntt/domain.hpp"
#include "ops/vec/permute.hpp"

namespace zks {

// PassSide of kernels.hpp, with its memory.
struct PassOperand {
  Span span;
  size_t column_stride;
  size_t outer_stride;
  size_t point_stride;
  bool reversed = false;

  static PassOperand in_order(const Batch& batch, const Pass& pass) {
    return {batch.span, batch.stride, pass.inner << pass.stages, pass.inner};
  }

  // Only for the pass that holds the last stage.
  static PassOperand bit_reversed(const Batch& batch, const Pass& pass) {
    return {batch.span, batch.stride, batch.width, batch.width << pass.first_stage, true};
  }
};

struct PassJob {
  Pass pass;
  PassOperand in;
  PassOperand out;
  size_t columns = 1;
  bool applies_row_factors = false;
  uint32_t halvings = 0;
  size_t first_outer = 0;
  uint32_t log_outers = pass.first_stage;
};

std::vector<Pass> schedule_on(const Stream& stream, FieldId field, Network network, Workload work);

void launch_pass(Stream& stream, FieldId field, Network network, const Tables& tables, const PassJob& job);

}  // namespace zks
