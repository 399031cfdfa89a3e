#include "ops/ntt/matrix.hpp"

#include <map>

#include "runtime/memory/workspace.hpp"

namespace zks {
namespace {

void check_matrix(const ShardedMatrix& matrix, FieldId field, size_t rows, const char* name) {
  matrix.parts(name);
  if (matrix.element_bytes != element_bytes(field)) {
    fail(Status::kInvalidArgument, name, " has elements of ", matrix.element_bytes, " bytes, but those of ",
         entry_of(field).name, " have ", element_bytes(field));
  }
  if (matrix.rows != rows) fail(Status::kLengthMismatch, name, " has ", matrix.rows, " rows but the plan needs ", rows);
  check_mutually_disjoint(matrix.shards, "a shard");
  homes_of(matrix.shards);
  for (const Span& shard : matrix.shards) {
    if (!shard.empty()) check_kernel_operand(home_of(shard, "a shard"), shard, matrix.element_bytes, "a shard");
  }
}

Batch batch_of(const ShardedMatrix& matrix, size_t shard) {
  const Span& span = matrix.shards[shard];
  const size_t columns = span.size() / matrix.element_bytes / matrix.rows;
  return matrix.major == Major::kRow ? Batch{span, 1, 0, columns} : Batch{span, columns, matrix.rows};
}

// An unfilled matrix of the same shape, on the same streams.
ShardedMatrix split_by_columns(ShardedMatrix matrix) {
  const CudaStreams homes = homes_of(matrix.shards);
  matrix.split = Split::kByColumns;
  matrix.shards.clear();
  for (size_t i = 0; i < homes.size(); ++i) {
    const size_t columns = even_shard(matrix.columns, homes.size(), i).size;
    matrix.shards.push_back(allocate_between_steps(*homes[i], columns * matrix.rows * matrix.element_bytes));
  }
  return matrix;
}

// Whether each shard of `in` has the columns of the same shard of `out`, in its major and on its device.
bool is_aligned_with(const ShardedMatrix& in, const ShardedMatrix& out) {
  const auto matches = [&](const Span& from, const Span& to) {
    return from.size() / in.rows == to.size() / out.rows &&
           (to.empty() || is_usable_by_kernels(to.allocation()->home(), from, in.element_bytes));
  };
  return in.split == Split::kByColumns && in.major == out.major && std::ranges::equal(in.shards, out.shards, matches);
}

// Every device has its tables from prepare(stream) before run(tables, stream, shard) starts on any.
template <class Prepare, class Run>
void on_each_shard(const ShardedMatrix& matrix, const Domain& domain, Prepare prepare, Run run) {
  const CudaStreams homes = homes_of(matrix.shards);
  Workspace workspace(homes);
  const auto by_device = workspace.reserve(domain.least_table_bytes(), [&] {
    std::map<const Device*, decltype(prepare(*homes[0]))> prepared;
    for (const auto& home : homes) {
      if (!prepared.contains(&home->device())) prepared.emplace(&home->device(), prepare(*home));
    }
    return prepared;
  });
  overwriting_input([&] {
    for (size_t i = 0; i < matrix.shards.size(); ++i) {
      if (const Allocation* shard = matrix.shards[i].allocation())
        run(by_device.at(&shard->device()), shard->home(), i);
    }
  });
}

}  // namespace

void transform_matrix(const ShardedMatrix& matrix, const NttPlan& plan, Direction direction) {
  const TraceRange trace("zks::ntt");
  plan.domain.check();
  check_matrix(matrix, plan.domain.field, plan.domain.size(), "matrix");
  if (matrix.split == Split::kByRows) {
    const ShardedMatrix columns = split_by_columns(matrix);
    copy_matrix(columns, matrix);
    transform_matrix(columns, plan, direction);
    return overwriting_input([&] { copy_matrix(matrix, columns); });
  }
  on_each_shard(
      matrix, plan.domain, [&](Stream& stream) { return LocalTransform(stream, plan.domain, direction, plan.orders); },
      [&](const LocalTransform& transform, Stream& stream, size_t shard) {
        transform.run(stream, batch_of(matrix, shard), batch_of(matrix, shard), Scratch::kColumns);
      });
}

void transform_columns(Shards shards, const NttPlan& plan, Direction direction) {
  plan.domain.check();
  if (plan.layout.major != Major::kColumn || plan.layout.input_stride != 0 || plan.layout.output_stride != 0) {
    fail(Status::kUnsupported, "shards hold whole columns end to end, but the plan is row-major or has a stride");
  }
  const size_t bytes = element_bytes(plan.domain.field);
  const size_t rows = plan.domain.size();
  for (const Span& shard : shards) {
    if (const size_t length = count_elements(shard, bytes, "a shard"); length % rows != 0) {
      fail(Status::kLengthMismatch, "a shard has length ", length, ", which is no whole number of columns of ", rows);
    }
  }
  const size_t columns = total_bytes(shards) / bytes / rows;
  transform_matrix({{shards.begin(), shards.end()}, rows, columns, bytes, Major::kColumn, Split::kByColumns}, plan,
                   direction);
}

void extend_matrix(const ShardedMatrix& out, const ShardedMatrix& in, const NttPlan& plan, uint32_t log_blowup) {
  const TraceRange trace("zks::lde");
  check_extension(plan.domain, log_blowup);
  check_matrix(out, plan.domain.field, plan.domain.size(), "output");
  check_matrix(in, plan.domain.field, plan.domain.size() >> log_blowup, "input");
  check_same_length(out.columns, "a row of the output", in.columns, "one of the input");
  check_apart(in.shards, out.shards);
  if (out.split == Split::kByRows) {
    ShardedMatrix columns = out;
    columns.major = in.major;
    columns = split_by_columns(columns);
    extend_matrix(columns, in, plan, log_blowup);
    return copy_matrix(out, columns);
  }
  ShardedMatrix source = in;
  if (!is_aligned_with(in, out)) {
    source = {{}, in.rows, in.columns, in.element_bytes, out.major, Split::kByColumns};
    for (const Span& shard : out.shards) {
      source.shards.push_back(
          shard.empty() ? Span() : allocate_between_steps(shard.allocation()->home(), shard.size() >> log_blowup));
    }
    copy_matrix(source, in);
  }
  on_each_shard(
      out, plan.domain, [&](Stream& stream) { return LocalExtension(stream, plan.domain, log_blowup, plan.orders); },
      [&](const LocalExtension& extension, Stream& stream, size_t shard) {
        extension.run(stream, batch_of(out, shard), batch_of(source, shard));
      });
}

}  // namespace zks
