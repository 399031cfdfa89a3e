#include "ops/ntt/ntt.hpp"

#include <bit>

#include "ops/ntt/host_column.hpp"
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

struct Operands {
  Matrix out;
  Matrix in;
  StreamSet members;

  bool are_on_host() const { return is_on_host(out.span) && is_on_host(in.span); }
};

Operands checked_operands(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out_span,
                          const Span& in_span) {
  check_extension(plan.domain, log_blowup);
  Matrix in = checked_matrix(plan, in_span, plan.domain.size() >> log_blowup, plan.layout.input_stride, "input");
  Matrix out = checked_matrix(plan, out_span, plan.domain.size(), plan.layout.output_stride, "output");
  const bool in_place = out_span.address() == in_span.address() && (in.pitch() == out.pitch() || in.columns == 1);
  if (!in_place) check_disjoint(out_span, "output", in_span, "input");
  const StreamSet members = in.columns != 0 ? members_for(streams, out, in) : StreamSet();
  return {std::move(out), std::move(in), members};
}

// prepare(stream) gives what a LocalWork::Run can hold.
template <class Prepare>
void dispatch(const Operands& operands, const Domain& domain, const Prepare& prepare) {
  const Matrix& out = operands.out;
  const Matrix& in = operands.in;
  const StreamSet streams = operands.members;
  if (streams.empty()) return;
  const size_t table_bytes = domain.least_table_bytes();
  if (is_on_host(out.span) || is_on_host(in.span)) return run_in_pipeline(streams, out, in, {prepare, table_bytes});
  Workspace workspace(*streams[0]);
  const auto run = workspace.reserve(table_bytes, [&] { return prepare(*streams[0]); });
  overwriting_input([&] { run(*streams[0], out.batch(), in.batch(), Scratch::kColumns); });
}

}  // namespace

void transform(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in) {
  const TraceRange trace("zks::ntt");
  const Operands operands = checked_operands(streams, plan, 0, out, in);
  if (plan.layout.columns == 1 && operands.are_on_host() && try_in_shards(streams, plan, direction, out, in)) return;
  dispatch(operands, plan.domain, [&](Stream& stream) {
    return std::bind_front(&LocalTransform::run, LocalTransform(stream, plan.domain, direction, plan.orders));
  });
}

void extend(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out, const Span& in) {
  const TraceRange trace("zks::lde");
  dispatch(checked_operands(streams, plan, log_blowup, out, in), plan.domain, [&](Stream& stream) {
    return [extension = LocalExtension(stream, plan.domain, log_blowup, plan.orders)](Stream& on, Batch to, Batch from,
                                                                                      Scratch /*scratch*/) {
      extension.run(on, std::move(to), std::move(from));
    };
  });
}

}  // namespace zks
