#include "ops/ntt/streamed.hpp"

namespace zks {
namespace {

constexpr size_t kUnitElements = 4;

bool has_whole_units(const PassOperand& side, const Pass& pass) {
  const size_t strides = side.column_stride | side.outer_stride | (pass.inner > 1 ? side.point_stride : 0);
  return strides % kUnitElements == 0 && reinterpret_cast<uintptr_t>(side.span.address()) % 16 == 0;
}

}  // namespace

std::optional<StreamedShape> streamed_shape(const Twiddles& twiddles, const PassJob& job) {
  const Pass& pass = job.pass;
  if (twiddles.shoup.empty() || (job.applies_row_factors && !twiddles.row_factors.empty())) return std::nullopt;
  if (job.in.reversed || job.out.reversed) {
    const bool fits =
        pass.inner == 1 && pass.stages == kMirroredShape.stages && job.log_outers >= kMirroredShape.log_strips;
    return fits && has_whole_units(job.in.reversed ? job.out : job.in, pass) ? std::optional(kMirroredShape)
                                                                             : std::nullopt;
  }
  if (!has_whole_units(job.in, pass) || !has_whole_units(job.out, pass)) return std::nullopt;
  if (pass.inner > 1 && pass.inner < kMinStreamedInner) return std::nullopt;
  for (const StreamedShape shape : kStreamedShapes) {
    if (shape.stages == pass.stages && (shape.log_run == 0) == (pass.inner == 1) && shape.log_strips == 0) return shape;
  }
  return std::nullopt;
}

}  // namespace zks
