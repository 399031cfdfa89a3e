// The launches of a transform for one field.
#pragma once

#include "catalog/tables.hpp"
#include "ops/ntt/schedule.hpp"
#include "ops/vec/permute.hpp"

namespace zks {

// What passes on tensor cores need. With these, the plain twiddles are only those of the upper part. See
// schedule_sliced_passes.
struct SlicedTwiddles {
  Span upper_matrices;
  Span lower_matrices;
  Span between;
  uint32_t log_size = 0;

  bool empty() const { return between.empty(); }
};

// What a device keeps for a domain. See PassArguments.
struct Twiddles {
  Span plain;
  uint64_t root_node = 0;
  Span row_factors;
  // The twiddles of the first stages again, in a form that is larger and cheaper to multiply by.
  Span split;
  uint32_t split_stages = 0;
  SlicedTwiddles sliced;
  // For streamed passes: those of all stages that they need, in the form of Shoup.
  Span shoup;
};

// PassSide of kernels.hpp, with its memory.
struct PassOperand {
  Span span;
  size_t column_stride;
  size_t outer_stride;
  size_t point_stride;
  bool reversed = false;
  // From the first element of the batch to the span. A job that names only its own outer positions waits for no others.
  size_t bytes_before = 0;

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

class NttTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no transform: its scalar field has too few roots of unity";

  virtual Tuning tuning() const = 0;
  virtual Element as_twiddle(const Element& element) const = 0;

  // The size of a twiddle in split form, or zero if the field has none.
  virtual size_t split_twiddle_bytes() const = 0;
  // Fills `split` from as many of the first twiddles.
  virtual void split_twiddles(Stream& stream, const Span& split, const Span& twiddles) const = 0;

  virtual void launch_pass(Stream& stream, Network network, const Twiddles& twiddles, const PassJob& job) const = 0;

  std::vector<Pass> schedule(const Stream& stream, Network network, Workload work) const {
    const DeviceProperties& device = stream.device().properties();
    return schedule_passes(network, work, tuning(), {device.multiprocessors, device.shared_memory_per_block});
  }

 protected:
  ~NttTable() = default;
};

}  // namespace zks
