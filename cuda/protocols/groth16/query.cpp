#include "protocols/groth16/query.hpp"

#include <numeric>

#include "ops/msm/points.hpp"

namespace zks {
namespace {

// Of the points that are on a device at once while a list on the host is checked.
constexpr size_t kMaxCheckedBytes = 256 << 20;

std::vector<size_t> finite_points(const PointList& list) {
  std::vector<size_t> finite;
  finite.reserve(list.size());
  for (size_t i = 0, size = list.size(); i < size; ++i) {
    if (!list.is_infinity(i)) finite.push_back(i);
  }
  return finite;
}

}  // namespace

bool PointList::is_infinity(size_t index) const {
  const std::byte* record = records.address() + index * stride();
  if (options.infinity_offset && record[*options.infinity_offset] != std::byte{0}) return true;
  return std::all_of(record, record + point_bytes(group), [](std::byte part) { return part == std::byte{0}; });
}

Query::Query(StreamSet members, const PointList& list, std::span<const size_t> selection, PointCheck check)
    : group_(list.group), size_(selection.size()) {
  BasesOptions options = list.options;
  options.selection = selection;
  try {
    bases_ = std::make_unique<Bases>(members, group_, list.records, options);
    runs_.assign(bases_->runs().begin(), bases_->runs().end());
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    keep_on_host(members, list, selection);
  }
  if (check != PointCheck::kFull) return;
  const auto [index, fault] = is_resident() ? bases_->first_fault() : first_fault_on_host(*members[0]);
  if (fault != PointFault::kNone) fail_point(selection[index], list.name, fault);
}

PendingMsm Query::start(StreamSet lane, const ShardedVector& scalars) const {
  return {lane,
          {.group = group_,
           .bases = bases_.get(),
           .range = {0, is_resident() ? size_ : 0},
           .points = Span::pageable(on_host_.data(), on_host_.size()),
           .scalars = scalars.shards,
           .scalar_runs = scalars.runs}};
}

void Query::keep_on_host(StreamSet members, const PointList& list, std::span<const size_t> selection) {
  const size_t bytes = point_bytes(group_);
  on_host_.resize(size_ * bytes);
  parallel_ranges(size_, 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (!list.is_infinity(selection[i]))
        std::memcpy(&on_host_[i * bytes], list.records.address() + selection[i] * list.stride(), bytes);
    }
  });
  runs_.clear();
  for (size_t i = 0; i < members.size(); ++i) runs_.push_back(even_shard(size_, members.size(), i).size);
}

std::pair<size_t, PointFault> Query::first_fault_on_host(Stream& stream) const {
  const size_t bytes = point_bytes(group_);
  const size_t room = std::min(stream.device().account().room_alone() / 2, kMaxCheckedBytes);
  const size_t step = std::max<size_t>(room / bytes, 1);
  const CudaStreams alone{stream.shared_from_this()};
  for (size_t first = 0; first < size_; first += step) {
    const Span chunk = Span::pageable(&on_host_[first * bytes], std::min(step, size_ - first) * bytes);
    const auto [index, fault] = Bases(alone, group_, chunk, {}).first_fault();
    if (fault != PointFault::kNone) return {first + index, fault};
  }
  return {0, PointFault::kNone};
}

VariableQuery::VariableQuery(StreamSet members, const PointList& list, size_t first_variable, PointCheck check)
    : VariableQuery(members, list, first_variable, check, finite_points(list)) {}

VariableQuery::VariableQuery(StreamSet members, const PointList& list, size_t first_variable, PointCheck check,
                             const std::vector<size_t>& finite)
    : points_(members, list, finite, check) {
  const std::span<const size_t> runs = points_.runs();
  const size_t period = std::reduce(runs.begin(), runs.end());
  for (size_t member = 0, begin = 0; member < runs.size(); begin += runs[member++]) {
    const Stripes own{period, {begin, runs[member]}};
    std::vector<size_t> variables(own.count_before(finite.size()));
    for (size_t i = 0; i < variables.size(); ++i) variables[i] = first_variable + finite[own.global(i)];
    variables_.emplace_back(variables, first_variable + list.size(), IndexList::Role::kSources);
  }
}

ShardedVector VariableQuery::pick_scalars(StreamSet lane, Shards assignments) const {
  ShardedVector scalars;
  for (size_t member = 0; member < lane.size(); ++member) {
    IndexList& variables = variables_[member];
    const Span shard = allocate_between_steps(*lane[member], variables.indexes().size() * sizeof(U256));
    scatter_indexed(assignments[member], variables, sizeof(U256), {&shard, 1});
    scalars.shards.push_back(shard);
    scalars.runs.push_back(points_.runs()[member] * sizeof(U256));
  }
  return scalars;
}

}  // namespace zks
