#include "msm/share.hpp"

#include "msm/points.hpp"

namespace zks {

Share::Share(Stream& stream, const MsmRequest& request, const Bases::Shard* shard, Stripes stripes, Interval points,
             Interval msms)
    : stream_(&stream),
      request_(&request),
      shard_(shard),
      stripes_(stripes),
      points_(points),
      msms_(msms),
      scalars_{request.scalars, sizeof(U256), request.range.begin, true},
      bases_{{&request.points, 1}, point_bytes(request.group), 0, request.own_bases},
      shape_{scalar_bits(request.group), bases_.item_bytes, points.size, msms.size} {
  shape_.rows = shard != nullptr ? request.bases->rows() : 1;
  shape_.own_bases = request.own_bases;
  shape_.copies_scalars = in_place(scalars_, points, msms).empty();
  shape_.copies_points = shard == nullptr && in_place(bases_, points, msms).empty();
  shape_.crosses_link =
      (shape_.copies_scalars && crosses_link(scalars_)) || (shape_.copies_points && crosses_link(bases_));
}

bool Share::reserve(size_t budget) {
  const Device& device = stream_->device();
  plan_ = plan_msm(
      shape_,
      {device.driver().backend(), device.properties().multiprocessors, device.properties().shared_memory_per_block},
      budget);
  const bool is_smallest = plan_.total_bytes() > budget;
  if (is_smallest && request_->scratch_limit != 0 && plan_.total_bytes() > request_->scratch_limit) {
    fail(Status::kOutOfMemory, "scratch_limit is ", request_->scratch_limit, " bytes, but the smallest chunk needs ",
         plan_.total_bytes());
  }
  try {
    results_ = Span::allocate(*stream_, plan_.result_bytes);
    scratch_ = Span::allocate(*stream_, plan_.scratch.end);
    for (size_t i = 0; i < plan_.buffers; ++i) {
      scalar_buffers_[i] = Span::allocate(*stream_, plan_.scalar_buffer_bytes);
      point_buffers_[i] = Span::allocate(*stream_, plan_.point_buffer_bytes);
    }
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory || budget == 0) throw;
    return false;
  }
  return true;
}

void Share::unreserve() {
  results_ = scratch_ = {};
  scalar_buffers_ = point_buffers_ = {};
}

PendingMsm::Part Share::enqueue() {
  const size_t result_bytes = plan_.result_bytes / msms_.size;
  size_t launches = 0;
  for (size_t first = 0; first < msms_.size; first += plan_.group) {
    const Interval msms{msms_.begin + first, std::min(plan_.group, msms_.size - first)};
    for (size_t done = 0; done < points_.size; done += plan_.chunk) {
      const Interval points{points_.begin + done, std::min(plan_.chunk, points_.size - done)};
      const size_t side = launches++ % plan_.buffers;
      accumulate(*stream_, request_->group, plan_, scratch_,
                 {.scalars = fetch(scalars_, scalar_buffers_[side], points, msms),
                  .form = request_->form,
                  .points = shard_ != nullptr ? shard_->table.from(points.begin * bases_.item_bytes)
                                              : fetch(bases_, point_buffers_[side], points, msms),
                  .length = points.size,
                  .msms = msms.size,
                  .msm_stride = request_->own_bases ? points.size : 0,
                  .row_stride = shard_ != nullptr ? shard_->count : 0,
                  .buckets = done == 0 ? Buckets::kEmpty : Buckets::kCarried});
    }
    reduce(*stream_, request_->group, plan_, scratch_, msms.size,
           results_.slice(first * result_bytes, msms.size * result_bytes));
  }
  return {results_, {{}, plan_.windows, plan_.joins_on_device, msms_.begin, msms_.size}};
}

// The items where they lie, if they are consecutive and on this device; else empty.
Span Share::in_place(const Input& input, Interval points, Interval msms) const {
  const size_t length = request_->range.size;
  const size_t rows = input.has_rows ? msms.size : 1;
  if (stripes_.run_from(points.begin) < points.size || (rows > 1 && points.size != length)) return {};
  const size_t first = (input.has_rows ? msms.begin * length : 0) + stripes_.global(points.begin) - input.origin;
  Span span = find_contiguous(input.sources, {first * input.item_bytes, rows * points.size * input.item_bytes});
  const bool is_near = reach(stream_->device(), span) != Reach::kBus;
  return is_near && is_usable_by_kernels(*stream_, span, input.item_bytes) ? span : Span();
}

Span Share::fetch(const Input& input, const Span& buffer, Interval points, Interval msms) const {
  if (buffer.empty()) return in_place(input, points, msms);
  // A single small copy is sooner done on the stream itself.
  Stream& carrier = plan_.buffers == 1 && length_for(buffer.size()) == Length::kShort ? *stream_ : stream_->inbound();
  const size_t length = request_->range.size;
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
                 input.sources, input.item_bytes, stripes_, points.begin,
                 static_cast<ptrdiff_t>(input.origin - (first_row + row) * length));
  }
  return filled;
}

bool Share::crosses_link(const Input& input) const {
  return std::ranges::any_of(input.sources,
                             [&](const Span& span) { return !span.empty() && span.owner() != &stream_->device(); });
}

}  // namespace zks
