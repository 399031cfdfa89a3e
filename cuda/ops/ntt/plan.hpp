// What a caller asks of a transform.
#pragma once

#include "distribute/sharded_matrix.hpp"
#include "ops/ntt/local.hpp"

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

// Fails unless the domain is sound, and at least as large as the blowup.
inline void check_extension(const Domain& domain, uint32_t log_blowup) {
  domain.check();
  if (log_blowup > domain.log_size) {
    fail(Status::kInvalidArgument, "blowup 2^", log_blowup, " exceeds the output size 2^", domain.log_size);
  }
}

}  // namespace zks
