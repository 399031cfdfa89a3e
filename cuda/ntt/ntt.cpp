#include "ntt/ntt.hpp"

#include <bit>

namespace zks {
namespace {

// Host data moves in groups of columns of about this size: smaller ones overlap sooner, larger ones fill the device.
constexpr size_t kGroupBytes = 32 << 20;
// The host copies rows shorter than this slowly.
constexpr size_t kMinRowBytes = 2048;
// One group each can be uploading, computing and downloading.
constexpr size_t kWorkersPerStream = 3;
// Less than this is not worth another device.
constexpr size_t kBytesPerStream = 1 << 20;

// A checked operand.
struct Matrix {
  Span span;
  Major major;
  size_t rows;
  size_t columns;
  size_t stride;
  size_t element_bytes;

  Batch batch() const { return major == Major::kRow ? Batch{span, 1, 0, columns} : Batch{span, columns, stride}; }

  // Some of the columns, packed into a buffer.
  Matrix packed(const Span& buffer, size_t count) const {
    return {buffer.slice(0, rows * count * element_bytes), major, rows, count, rows, element_bytes};
  }

  size_t pitch() const { return (major == Major::kRow ? columns : stride) * element_bytes; }
  Span from_column(size_t column) const { return span.from(column * (major == Major::kRow ? element_bytes : pitch())); }
};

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

void copy_columns(Stream& stream, const Matrix& to, size_t to_column, const Matrix& from, size_t from_column,
                  size_t count) {
  const auto [run, runs] = to.major == Major::kRow ? std::pair{count, to.rows} : std::pair{to.rows, count};
  copy(stream, to.from_column(to_column), from.from_column(from_column),
       {run * to.element_bytes, runs, to.pitch(), from.pitch()});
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

using Runner = std::function<void(Stream&, const Batch& out, const Batch& in, Scratch)>;
using Prepare = std::function<Runner(Stream&)>;

// Takes every `step`-th group of a member's columns through its own buffers.
struct Worker {
  Stream* stream;
  Runner run;
  Interval columns;
  size_t group;
  size_t first;
  size_t step;
  Span in_buffer;
  Span out_buffer;

  void work(const Matrix& out, const Matrix& in) const {
    for (size_t done = first * group; done < columns.size; done += step * group) {
      const size_t count = std::min(group, columns.size - done);
      const Matrix source = in.packed(in_buffer, count);
      const Matrix target = out.packed(out_buffer, count);
      copy_columns(stream->inbound(), source, 0, in, columns.begin + done, count);
      run(*stream, target.batch(), source.batch(), Scratch::kNone);
      copy_columns(stream->outbound(), out, columns.begin + done, target, 0, count);
    }
  }
};

// The workers for one member's columns, with buffers for at most `most` columns in all.
std::vector<Worker> workers_on(Stream& stream, const Runner& run, const Matrix& out, const Matrix& in, Interval columns,
                               size_t most) {
  const size_t column_bytes = out.rows * out.element_bytes;
  const size_t wanted =
      std::max(ceil_div(kGroupBytes, column_bytes), in.major == Major::kRow ? kMinRowBytes / in.element_bytes : 1);
  const size_t group = std::min({wanted, columns.size, most});
  const size_t count = std::min({kWorkersPerStream, ceil_div(columns.size, group), most / group});
  std::vector<Worker> workers;
  for (size_t i = 0; i < count; ++i) {
    const Span out_buffer = Span::allocate(stream, group * column_bytes);
    const Span in_buffer =
        in.rows == out.rows ? out_buffer : Span::allocate(stream, group * in.rows * in.element_bytes);
    workers.push_back({&stream, run, columns, group, i, count, in_buffer, out_buffer});
  }
  return workers;
}

// While memory is short, it tries again with buffers for fewer columns.
std::vector<Worker> make_workers(StreamSet streams, const Matrix& out, const Matrix& in, const Prepare& prepare) {
  const std::vector<Interval> shares = weighted_shards(in.columns, capacities(streams));
  std::vector<Runner> runners(streams.size());
  for (size_t member = 0; member < streams.size(); ++member) {
    if (shares[member].size != 0) runners[member] = prepare(*streams[member]);
  }
  // Twice, so that a short last group still gets a worker of its own.
  for (size_t most = 2 * in.columns;; most = ceil_div(most, 4)) {
    try {
      std::vector<Worker> workers;
      for (size_t member = 0; member < streams.size(); ++member) {
        if (shares[member].size == 0) continue;
        const Device& device = streams[member]->device();
        const size_t room = std::min(device.headroom(), device.properties().memory_bytes / 2) / streams.size();
        const size_t columns = std::clamp<size_t>(room / (2 * out.rows * out.element_bytes), 1, most);
        std::ranges::move(workers_on(*streams[member], runners[member], out, in, shares[member], columns),
                          std::back_inserter(workers));
      }
      return workers;
    } catch (const Error& error) {
      if (error.status() != Status::kOutOfMemory || most == 1) throw;
    }
  }
}

// Everything is allocated before the first copy, so that a lack of memory leaves the data as it was.
void pipeline(StreamSet streams, const Matrix& out, const Matrix& in, const Prepare& prepare) {
  streams = active_gpu_subset(streams.first(std::min(streams.size(), in.columns)), out.span.size(), kBytesPerStream);
  const std::vector<Worker> workers = make_workers(streams, out, in, prepare);
  overwriting_input([&] {
    parallel_for(workers.size(), enqueueing_threads(workers.size()), [&](size_t i) { workers[i].work(out, in); });
  });
}

void dispatch(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out_span, const Span& in_span,
              const Prepare& prepare) {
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
  if (is_on_host(out_span) || is_on_host(in_span)) return pipeline(streams, out, in, prepare);
  const Runner run = prepare(*streams[0]);
  overwriting_input([&] { run(*streams[0], out.batch(), in.batch(), Scratch::kOneColumn); });
}

}  // namespace

void transform(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in) {
  const TraceRange trace("zks::ntt");
  dispatch(streams, plan, 0, out, in, [&](Stream& stream) -> Runner {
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
  std::vector<std::pair<Matrix, LocalTransform>> prepared;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    Stream& stream = home_of(shard, "a shard");
    const size_t length = check_kernel_operand(stream, shard, bytes, "a shard");
    if (length % rows != 0) {
      fail(Status::kLengthMismatch, "a shard has length ", length, ", which is no whole number of columns of ", rows);
    }
    prepared.emplace_back(Matrix{shard, plan.layout.major, rows, length / rows, rows, bytes},
                          LocalTransform(stream, plan.domain, direction, plan.orders));
  }
  overwriting_input([&] {
    for (const auto& [matrix, local] : prepared) {
      local.run(matrix.span.allocation()->home(), matrix.batch(), matrix.batch(), Scratch::kOneColumn);
    }
  });
}

void extend(StreamSet streams, const NttPlan& plan, uint32_t log_blowup, const Span& out, const Span& in) {
  const TraceRange trace("zks::lde");
  dispatch(streams, plan, log_blowup, out, in, [&](Stream& stream) -> Runner {
    return [extension = LocalExtension(stream, plan.domain, log_blowup, plan.orders)](
               Stream& on, const Batch& to, const Batch& from, Scratch /*scratch*/) { extension.run(on, to, from); };
  });
}

}  // namespace zks
