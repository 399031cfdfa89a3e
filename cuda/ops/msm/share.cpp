#include "ops/msm/share.hpp"

#include <utility>

namespace zks {

MsmShare::MsmShare(Stream& stream, const MsmRequest& request, std::vector<PointRange> ranges, Interval msms,
                   size_t budget)
    : Share(stream),
      request_(&request),
      ranges_(std::move(ranges)),
      msms_(msms),
      budget_(budget),
      shape_{scalar_bits(request.group), point_bytes(request.group), 0, msms.size} {
  shape_.rows = request.bases != nullptr ? request.bases->rows() : 1;
  shape_.own_bases = request.own_bases;
  shape_.width = request.width;
  for (const PointRange& range : ranges_) {
    shape_.length = std::max(shape_.length, range.points.size);
    const Input scalars = scalars_for(range);
    const Input bases = bases_for(range);
    const bool copies_scalars = in_place(scalars, range.points, msms).empty();
    const bool copies_points = range.shard == nullptr && in_place(bases, range.points, msms).empty();
    shape_.copies_scalars |= copies_scalars;
    shape_.copies_points |= copies_points;
    shape_.crosses_link |= (copies_scalars && crosses_link(scalars)) || (copies_points && crosses_link(bases));
  }
  if (request.scratch_limit == 0) return;
  if (const size_t least = plan_within(request.scratch_limit).total_bytes(); least > request.scratch_limit) {
    fail(Status::kOutOfMemory, "scratch_limit is ", request.scratch_limit, " bytes, but the smallest chunk needs ",
         least);
  }
}

MemoryNeed MsmShare::need() const {
  return {&stream().device(), plan_within(0).total_bytes(), plan_within(budget_).total_bytes()};
}

void MsmShare::reserve(size_t room) {
  plan_ = plan_within(std::min(room, budget_));
  const MemoryKind results_kind = plan_.results_on_host ? MemoryKind::kPinned : MemoryKind::kDevice;
  results_ = Span(Allocation::allocate(stream(), results_kind, plan_.result_bytes));
  if (plan_.excess_bytes != 0) excess_ = Span::allocate(stream(), plan_.excess_bytes);
  scratch_ = Span::allocate(stream(), plan_.scratch.end);
  for (size_t i = 0; i < plan_.buffers; ++i) {
    scalar_buffers_[i] = allocate_buffer(plan_.scalar_buffer_bytes);
    point_buffers_[i] = allocate_buffer(plan_.point_buffer_bytes);
  }
}

void MsmShare::unreserve() {
  results_ = excess_ = scratch_ = {};
  scalar_buffers_ = point_buffers_ = {};
}

size_t MsmShare::staged_bytes() const { return shape_.crosses_link ? scalar_bytes() : 0; }

void MsmShare::enqueue() {
  const size_t result_bytes = plan_.result_bytes / msms_.size;
  size_t launches = 0;
  if (!excess_.empty()) fill(stream(), excess_, 0);
  for (size_t first = 0; first < msms_.size; first += plan_.msms_per_launch) {
    const Interval msms{msms_.begin + first, std::min(plan_.msms_per_launch, msms_.size - first)};
    Buckets buckets = Buckets::kEmpty;
    for (PointRange chunk : ranges_) {
      const Interval points = chunk.points;
      for (size_t done = 0; done < points.size; done += plan_.chunk) {
        chunk.points = {points.begin + done, std::min(plan_.chunk, points.size - done)};
        enqueue_chunk(chunk, msms, launches++ % plan_.buffers, std::exchange(buckets, Buckets::kCarried));
      }
    }
    table_for<MsmTable>(request_->group)
        .reduce(stream(), plan_, scratch_, msms.size, results_.slice(first * result_bytes, msms.size * result_bytes));
  }
}

MsmShare::Input MsmShare::scalars_for(const PointRange& range) const {
  const Interval all = request_->range;
  if (range.own_scalars == nullptr) return {request_->scalars, shape_.width.bytes, all, range.stripes, true};
  const size_t first = range.stripes.count_before(all.begin);
  const Interval own{first, range.stripes.count_before(all.end()) - first};
  return {{range.own_scalars, 1}, shape_.width.bytes, own, Stripes::only({0, own.end()}), true};
}

MsmShare::Input MsmShare::bases_for(const PointRange& range) const {
  return {{&request_->points, 1}, shape_.point_bytes, {0, request_->range.size}, range.stripes, request_->own_bases};
}

MsmPlan MsmShare::plan_within(size_t budget) const {
  const DeviceProperties& device = stream().device().properties();
  const KernelSet kernels =
      table_for<MsmTable>(request_->group).has_hopper_kernels() ? device.kernels : KernelSet::kPortable;
  return plan_msm(
      shape_, {stream().driver().backend(), device.multiprocessors, device.shared_memory_per_block, kernels}, budget);
}

// On the stream that fills it, since an allocation comes after all earlier work on its stream, and the copy would then
// wait for the MSM before this one. A single small copy is sooner done on the stream itself.
Span MsmShare::allocate_buffer(size_t bytes) const {
  const bool is_quick = bytes == 0 || (plan_.buffers == 1 && length_for(bytes) == Length::kShort);
  return Span::allocate(is_quick ? stream() : stream().inbound(), bytes);
}

void MsmShare::enqueue_chunk(const PointRange& chunk, Interval msms, size_t side, Buckets buckets) const {
  const Bases::Shard* shard = chunk.shard;
  table_for<MsmTable>(request_->group)
      .accumulate(stream(), plan_, scratch_,
                  {.scalars = fetch(scalars_for(chunk), scalar_buffers_[side], chunk.points, msms),
                   .form = request_->form,
                   .points = shard != nullptr ? shard->table.from(chunk.points.begin * shape_.point_bytes)
                                              : fetch(bases_for(chunk), point_buffers_[side], chunk.points, msms),
                   .length = chunk.points.size,
                   .msms = msms.size,
                   .msm_stride = request_->own_bases ? chunk.points.size : 0,
                   .row_stride = shard != nullptr ? shard->count : 0,
                   .buckets = buckets,
                   .width = shape_.width,
                   .excess = excess_});
}

// The items where they lie, if they are consecutive and on this device; else empty.
Span MsmShare::in_place(const Input& input, Interval points, Interval msms) const {
  const Stripes& stripes = input.stripes;
  const size_t length = input.row.size;
  const size_t rows = input.has_rows ? msms.size : 1;
  if (stripes.run_from(points.begin) < points.size || (rows > 1 && points.size != length)) return {};
  const size_t first = (input.has_rows ? msms.begin * length : 0) + stripes.global(points.begin) - input.row.begin;
  Span span = find_contiguous(input.sources, {first * input.item_bytes, rows * points.size * input.item_bytes});
  const bool is_on_host = span.allocation() != nullptr && span.allocation()->kind() == MemoryKind::kPinned;
  return !is_on_host && is_usable_by_kernels(stream(), span, input.item_bytes) ? span : Span();
}

Span MsmShare::fetch(const Input& input, const Span& buffer, Interval points, Interval msms) const {
  if (buffer.empty()) return in_place(input, points, msms);
  Stream& carrier = buffer.allocation()->home();
  const size_t length = input.row.size;
  const size_t rows = input.has_rows ? msms.size : 1;
  const size_t first_row = input.has_rows ? msms.begin : 0;
  Span filled = buffer.slice(0, rows * points.size * input.item_bytes);
  if (points.size == length) {
    copy_stripes(carrier, filled, input.sources, input.item_bytes, Stripes::only({first_row * length, rows * length}),
                 0, 0);
    return filled;
  }
  for (size_t row = 0; row < rows; ++row) {
    copy_stripes(carrier, filled.slice(row * points.size * input.item_bytes, points.size * input.item_bytes),
                 input.sources, input.item_bytes, input.stripes, points.begin,
                 static_cast<ptrdiff_t>(input.row.begin - (first_row + row) * length));
  }
  return filled;
}

bool MsmShare::crosses_link(const Input& input) const {
  return std::ranges::any_of(input.sources,
                             [&](const Span& span) { return !span.empty() && span.owner() != &stream().device(); });
}

}  // namespace zks
