// Chooses the kernels that run a network's stages, and holds their tables.
#pragma once

#include "ops/ntt/twiddles.hpp"

namespace zks {

// Empty if there is no room for it.
Span optional_scratch(Stream& stream, size_t bytes);

// The passes over one batch.
struct Passes {
  FieldId field;
  Network network;
  std::shared_ptr<const Twiddles> twiddles;
  // In the order they run.
  std::vector<Pass> list;

  void launch(Stream& stream, const PassJob& job) const;

  // Whether the job has a kernel that moves whole sectors even where it reverses the rows of a column.
  bool is_streamed(const PassJob& job) const;

  // Runs the last job of an inverse and this first one, on all cosets, as one kernel if there is one for them.
  bool try_launch_after(Stream& stream, const Passes& inverse, const PassJob& last, const PassJob& first) const;
};

class Stages {
 public:
  // Fetches tables that serve any batch. The stages before `first_stage` are not run.
  Stages(Stream& stream, const Domain& domain, Direction direction, Network network, uint32_t first_stage = 0);

  // It may fetch tables that serve this batch better, but does without if they do not fit.
  Passes passes_for(Stream& stream, const Batch& batch, bool reverses = false) const;

 private:
  uint32_t stages() const { return domain_.log_size - first_stage_; }

  std::shared_ptr<const Twiddles> best_twiddles_for(Stream& stream, const Batch& batch) const;

  template <class Table>
  bool has_kernels_for(const Stream& stream, size_t columns, size_t min_elements) const;
  bool gains_from_tensor_cores(const Stream& stream, size_t columns) const;
  bool gains_from_streaming(const Stream& stream, size_t columns) const;

  Domain domain_;
  Direction direction_;
  Network network_;
  uint32_t first_stage_;
  std::shared_ptr<const Twiddles> twiddles_;
};

}  // namespace zks
