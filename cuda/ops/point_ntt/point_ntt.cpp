#include "ops/point_ntt/point_ntt.hpp"

#include "distribute/batch_share.hpp"
#include "ops/numbers/field_table.hpp"
#include "ops/point_ntt/table.hpp"
#include "ops/vec/table.hpp"

namespace zks {
namespace {

// Some columns of a batch on the host, which pass through scratch.
class HostShare final : public BatchShare {
 public:
  HostShare(Stream& stream, Interval columns, const LocalPointTransform& transform, Span points,
            const PointColumns& whole)
      : BatchShare(stream, columns), transform_(transform), points_(std::move(points)), whole_(whole) {}

  size_t staged_bytes() const override { return kWaitingBytes; }

 private:
  size_t bytes() const { return point_bytes(transform_.group); }

  std::pair<Span, Span> carve(Interval run, Arena& arena) const {
    return {arena.take(run.size * transform_.domain.size() * bytes()), arena.take(transform_.scratch_bytes())};
  }

  void measure(Interval run, Arena& arena) const override { carve(run, arena); }

  void enqueue_run(Interval run, Arena& arena) override {
    const auto [buffer, scratch] = carve(run, arena);
    const size_t rows = transform_.domain.size();
    const bool is_column_major = whole_.row_stride == 1;
    const Rect up = is_column_major ? Rect{rows * bytes(), run.size, rows * bytes(), whole_.column_stride * bytes()}
                                    : Rect{run.size * bytes(), rows, run.size * bytes(), whole_.row_stride * bytes()};
    const Span place = points_.from(whole_.position(run.begin, 0) * bytes());
    copy(stream(), buffer, place, up);
    const auto layout = is_column_major ? PointColumns::column_major : PointColumns::row_major;
    transform_.run(stream(), buffer, layout(run.size, whole_.log_rows), scratch);
    copy(stream(), place, buffer, {up.width, up.rows, up.from_pitch, up.to_pitch});
  }

  LocalPointTransform transform_;
  Span points_;
  PointColumns whole_;
};

// Columns that are transformed where they lie.
struct ResidentPart {
  std::shared_ptr<Stream> stream;
  Span points;
  PointColumns columns;
};

PointColumns checked_batch(GroupId group, const NttPlan& plan, const Span& points) {
  const auto& [major, count, stride, output_stride] = plan.layout;
  const size_t rows = plan.domain.size();
  if (stride != output_stride) {
    fail(Status::kInvalidArgument, "points are transformed in place, but the strides are ", stride, " and ",
         output_stride);
  }
  if (stride != 0 && major == Major::kRow) fail(Status::kInvalidArgument, "row-major points take no stride");
  if (stride != 0 && stride < rows)
    fail(Status::kInvalidArgument, "stride ", stride, " is less than a column of ", rows);
  const size_t pitch = std::max(stride, rows);
  const size_t length = count_elements(points, point_bytes(group), "points");
  const size_t full = checked_product(count, pitch, "the batch's length");
  // The last column may go without its padding.
  if (length > full || length + (pitch - rows) < full) {
    fail(Status::kLengthMismatch, "points has length ", length, " but the plan needs ", full, " for ", count,
         " column(s) of ", rows);
  }
  return major == Major::kRow ? PointColumns::row_major(count, plan.domain.log_size)
                              : PointColumns{count, plan.domain.log_size, pitch, 1};
}

PointColumns checked_shard(GroupId group, const NttPlan& plan, const Span& shard) {
  if (plan.layout.major != Major::kColumn || plan.layout.input_stride != 0 || plan.layout.output_stride != 0) {
    fail(Status::kUnsupported, "shards hold whole columns end to end, but the plan is row-major or has a stride");
  }
  const size_t length = count_elements(shard, point_bytes(group), "a shard");
  if (length % plan.domain.size() != 0) {
    fail(Status::kLengthMismatch, "a shard has length ", length, ", which is no whole number of columns of ",
         plan.domain.size());
  }
  return PointColumns::column_major(length / plan.domain.size(), plan.domain.log_size);
}

// The part's own stream if the set has it, and else the first that can use it.
std::shared_ptr<Stream> stream_for(StreamSet streams, GroupId group, const Span& part) {
  const Stream& home = home_of(part, "a shard");
  check_in_set(streams, part, "points");
  auto found = std::ranges::find_if(streams, [&](const auto& stream) { return stream.get() == &home; });
  if (found == streams.end())
    found = std::ranges::find_if(streams, [&](const auto& stream) { return is_usable_by_kernels(*stream, part, 1); });
  check_kernel_operand(**found, part, point_bytes(group), "points");
  return *found;
}

void transform_resident(const LocalPointTransform& transform, std::span<const ResidentPart> parts) {
  CudaStreams members;
  for (const ResidentPart& part : parts) members.push_back(part.stream);
  if (members.empty()) return;
  Workspace workspace(members);
  const std::vector<Span> scratch = workspace.reserve(transform.scratch_bytes(), [&] {
    std::vector<Span> allocated;
    for (const auto& member : members) allocated.push_back(Span::allocate(*member, transform.scratch_bytes()));
    return allocated;
  });
  overwriting_input([&] {
    for (size_t i = 0; i < parts.size(); ++i) transform.run(*members[i], parts[i].points, parts[i].columns, scratch[i]);
  });
}

void transform_on_host(StreamSet streams, const LocalPointTransform& transform, const Span& points,
                       const PointColumns& columns) {
  check_in_set(streams, points, "points");
  Workspace workspace(streams);
  const Shares shares = reserve_batch(workspace, streams, columns.count, [&](Stream& stream, Interval own) {
    return std::make_unique<HostShare>(stream, own, transform, points, columns);
  });
  overwriting_input([&] { enqueue_shares(shares); });
}

bool is_on_host(const Span& span) {
  return span.is_pageable() || (!span.empty() && span.allocation()->kind() == MemoryKind::kPinned);
}

}  // namespace

void transform_points(StreamSet streams, GroupId group, const NttPlan& plan, Direction direction, Shards parts) {
  const TraceRange trace("zks::point_ntt");
  table_for<PointNttTable>(group);
  if (plan.domain.field != entry_of(group).scalars) {
    fail(Status::kInvalidArgument, "the plan is over the ", entry_of(plan.domain.field).name, " field, but ",
         entry_of(group).name, " needs one over its scalars");
  }
  plan.domain.check();
  check_mutually_disjoint(parts, "a shard");
  const LocalPointTransform transform{group, plan.domain, direction, plan.orders};
  if (parts.size() == 1 && is_on_host(parts[0]))
    return transform_on_host(streams, transform, parts[0], checked_batch(group, plan, parts[0]));

  std::vector<ResidentPart> resident;
  for (const Span& part : parts) {
    const PointColumns columns = (parts.size() == 1 ? checked_batch : checked_shard)(group, plan, part);
    if (columns.count != 0) resident.push_back({stream_for(streams, group, part), part, columns});
  }
  transform_resident(transform, resident);
}

void LocalPointTransform::run(Stream& stream, const Span& points, PointColumns columns, const Span& scratch) const {
  const PointNttTable& kernels = table_for<PointNttTable>(group);
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const Element one = numbers.from_u64(1);
  const auto powers = [&](size_t bytes, const Element& start, const Element& base, Order order) {
    Span filled = scratch.slice(0, bytes);
    table_for<VecTable>(domain.field).multiply_by_powers(stream, filled, {}, start, base, order);
    return filled;
  };
  const bool is_forward = direction == Direction::kForward;
  const Element root = is_forward ? domain.canonical_root() : numbers.inverse(domain.canonical_root());
  const Element shift = domain.canonical_shift();

  columns.is_reversed = orders.input == Order::kBitReversed;
  if (is_forward && shift != one)
    kernels.scale(stream, points, columns, powers(scratch_bytes(), one, shift, Order::kNatural));
  if (domain.log_size == 0) return;
  kernels.butterflies(stream, points, columns, powers(scratch_bytes() / 2, one, root, Order::kBitReversed));
  columns.is_reversed = !columns.is_reversed;
  if (!is_forward) {
    const Element inverse_size = numbers.inverse(numbers.from_u64(domain.size()));
    kernels.scale(stream, points, columns,
                  powers(scratch_bytes(), inverse_size, numbers.inverse(shift), Order::kNatural));
  }
  if (orders.input == orders.output) kernels.reverse(stream, points, columns);
}

}  // namespace zks
