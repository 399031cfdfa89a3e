#include "ops/ntt/parted.hpp"

namespace zks {

PartedTransform::PartedTransform(Passes passes, std::span<const PassJob> jobs, uint32_t log_parts)
    : passes_(std::move(passes)), log_parts_(log_parts) {
  // A tile on tensor cores may take its lines from as many blocks of the lower transforms.
  const SlicedTwiddles& sliced = passes_.twiddles->sliced;
  const bool fills_tiles =
      sliced.empty() || pow2(sliced.log_size - lower_stages_of(sliced.log_size)) >> log_parts >= Slicing::kLines;
  for (const PassJob& job : jobs) (fills_tiles && job.pass.first_stage >= log_parts ? within_ : across_).push_back(job);
}

void PartedTransform::run_across_parts(Stream& stream) const {
  for (const PassJob& job : across_) passes_.launch(stream, job);
}

void PartedTransform::run_within_part(Stream& stream, size_t part) const {
  for (PassJob job : within_) {
    job.log_outers -= log_parts_;
    job.first_outer = part << job.log_outers;
    const size_t bytes = job.in.span.size() >> log_parts_;
    job.in.span = job.in.span.slice(part * bytes, bytes);
    job.in.bytes_before = part * bytes;
    job.out = job.in;
    passes_.launch(stream, job);
  }
}

}  // namespace zks
