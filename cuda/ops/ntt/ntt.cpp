#include "ops/ntt/ntt.hpp"

#include <bit>
#include <map>

#include "runtime/memory/workspace.hpp"

namespace zks {
namespace {

Matrix checked_matrix(const NttPlan& plan, const Span& span, size_t rows, size_t stride, const char* name) {
  const size_t bytes = element_bytes(plan.domain.field);
  const auto [major, columns] = std::pair{plan.layout.major, plan.layout.columns};
  if (stride != 0 && major == Major::kRow) fail(Status::kInvalidArgument, "a row-major ", name, " takes no stride");
  if (stride == 0) stride = rows;
  if (stride < rows) fail(Status::kInvalidArgument, name, " stride ", stride, " is less than a column of ", rows);
  const size_t length = count_elements(span, bytes, name);
  const size_t full = checked_product(columns, stride, "the batch's length");
  // The last column may go without its padding.
  if (length > full || length + (stride - rows) < full) {
    const bool is_odd = columns == 1 && !std::has_single_bit(length);
    fail(Status::kLengthMismatch, name, " has length ", length, is_odd ? ", which is no power of two," : "",
         " but the plan needs ", full, " for ", columns, " column(s) of ", rows);
  }
  return {span, major, rows, columns, stride, bytes};
}

bool is_on_host(const Span& span) { return span.is_pageable() || span.allocation()->kind() == MemoryKind::kPinned; }

// The members that may take part: one on the data's device, or all if the data is on the host.
StreamSet members_for(StreamSet streams, const Matrix& out, const Matrix& in) {
  if (!is_on_host(out.span) || !is_on_host(in.span)) {
    const Device* owner = out.span.owner() != nullptr ? out.span.owner() : in.span.owner();
    const auto found = std::ranges::find(streams, owner, [](const auto& stream) { return &stream->device(); });
    streams = streams.subspan(found != streams.end() ? found - streams.begin() : 0, 1);
  }
  for (const auto& [matrix, name] : {std::pair{&out, "output"}, std::pair{&in, "input"}}) {
    if (!matrix->span.is_pageable())
      check_kernel_operand(*streams[0], matrix->span, is_on_host(matrix->span) ? 1 : matrix->element_bytes, name);
  }
  return streams;
}

void dispatch(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out_span, const Span& in_span,
              const std::function<LocalWork::Run(Stream&)>& prepare) {
  plan.domain.check();
  if (log_blowup > plan.domain.log_size) {
    fail(Status::kInvalidArgument, "blowup 2^", log_blowup, " exceeds the output size 2^", plan.domain.log_size);
  }
  const Matrix in = checked_matrix(plan, in_span, plan.domain.size() >> log_blowup, plan.layout.input_stride, "input");
  const Matrix out = checked_matrix(plan, out_span, plan.domain.size(), plan.layout.output_stride, "output");
  const bool in_place = out_span.address() == in_span.address() && (in.pitch() == out.pitch() || in.columns == 1);
  if (!in_place) check_disjoint(out_span, "output", in_span, "input");
  if (in.columns == 0) return;
  streams = members_for(streams, out, in);
  const LocalWork work{prepare, plan.domain.least_table_bytes()};
  if (is_on_host(out_span) || is_on_host(in_span)) return run_in_pipeline(streams, out, in, work);
  Workspace workspace(*streams[0]);
  const LocalWork::Run run = workspace.reserve(work.least_table_bytes, [&] { return prepare(*streams[0]); });
  overwriting_input([&] { run(*streams[0], out.batch(), in.batch(), Scratch::kOneColumn); });
}

}  // namespace

void transform(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in) {
  const TraceRange trace("zks::ntt");
  dispatch(streams, plan, 0, out, in, [&](Stream& stream) -> LocalWork::Run {
    return std::bind_front(&LocalTransform::run, LocalTransform(stream, plan.domain, direction, plan.orders));
  });
}

void transform_columns(Shards shards, const NttPlan& plan, Direction direction) {
  const TraceRange trace("zks::ntt");
  plan.domain.check();
  if (plan.layout.major != Major::kColumn || plan.layout.input_stride != 0 || plan.layout.output_stride != 0) {
    fail(Status::kUnsupported, "shards hold whole columns end to end, but the plan is row-major or has a stride");
  }
  check_mutually_disjoint(shards, "a shard");
  const size_t bytes = element_bytes(plan.domain.field);
  const size_t rows = plan.domain.size();
  std::vector<Batch> batches;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    const size_t length = check_kernel_operand(home_of(shard, "a shard"), shard, bytes, "a shard");
    if (length % rows != 0) {
      fail(Status::kLengthMismatch, "a shard has length ", length, ", which is no whole number of columns of ", rows);
    }
    batches.push_back({shard, length / rows, rows});
  }
  const CudaStreams homes = homes_of(shards);
  Workspace workspace(homes);
  const auto by_device = workspace.reserve(plan.domain.least_table_bytes(), [&] {
    std::map<const Device*, LocalTransform> prepared;
    for (const auto& home : homes) prepared.try_emplace(&home->device(), *home, plan.domain, direction, plan.orders);
    return prepared;
  });
  overwriting_input([&] {
    for (size_t i = 0; i < homes.size(); ++i)
      by_device.at(&homes[i]->device()).run(*homes[i], batches[i], batches[i], Scratch::kOneColumn);
  });
}

void extend(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out, const Span& in) {
  const TraceRange trace("zks::lde");
  dispatch(streams, plan, log_blowup, out, in, [&](Stream& stream) -> LocalWork::Run {
    return [extension = LocalExtension(stream, plan.domain, log_blowup, plan.orders)](
               Stream& on, const Batch& to, const Batch& from, Scratch /*scratch*/) { extension.run(on, to, from); };
  });
}

}  // namespace zks
