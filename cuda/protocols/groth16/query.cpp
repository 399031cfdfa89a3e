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

void report(std::pair<size_t, PointFault> first_fault, const PointList& list, std::span<const size_t> selection) {
  if (first_fault.second != PointFault::kNone) fail_point(selection[first_fault.first], list.name, first_fault.second);
}

}  // namespace

bool PointList::is_infinity(size_t index) const {
  const std::byte* record = records.address() + index * stride();
  if (options.infinity_offset && record[*options.infinity_offset] != std::byte{0}) return true;
  return std::all_of(record, record + point_bytes(group), [](std::byte part) { return part == std::byte{0}; });
}

std::optional<Query> Query::resident(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                     PointCheck check) {
  Query query(list.group, selection.size());
  BasesOptions options = list.options;
  options.selection = selection;
  try {
    query.bases_ = std::make_unique<Bases>(members, list.group, list.records, options);
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return std::nullopt;
  }
  if (check == PointCheck::kFull) report(query.bases_->first_fault(), list, selection);
  return query;
}

Query Query::streamed(StreamSet members, const PointList& list, std::span<const size_t> selection, PointCheck check) {
  Query query(list.group, selection.size());
  const size_t bytes = point_bytes(list.group);
  query.on_host_.resize(selection.size() * bytes);
  parallel_ranges(selection.size(), 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (!list.is_infinity(selection[i]))
        std::memcpy(&query.on_host_[i * bytes], list.records.address() + selection[i] * list.stride(), bytes);
    }
  });
  if (check == PointCheck::kFull) report(query.first_fault_on_host(*members[0]), list, selection);
  return query;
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
    : first_variable_(first_variable) {
  const std::vector<size_t> finite = finite_points(list);
  points_ = Query::resident(members, list, finite, check);
  if (!points_) {
    std::vector<size_t> all(list.size());
    std::iota(all.begin(), all.end(), 0);
    points_ = Query::streamed(members, list, all, check);
    return;
  }
  const std::span<const size_t> runs = points_->runs();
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
    if (!points_->is_resident()) {
      const Interval own = even_shard(points_->size(), lane.size(), member);
      const size_t first = first_variable_ + own.begin;
      scalars.shards.push_back(assignments[member].slice(first * sizeof(U256), own.size * sizeof(U256)));
      continue;
    }
    IndexList& variables = variables_[member];
    const Span shard = allocate_between_steps(*lane[member], variables.indexes().size() * sizeof(U256));
    scatter_indexed(assignments[member], variables, sizeof(U256), {&shard, 1});
    scalars.shards.push_back(shard);
    scalars.runs.push_back(points_->runs()[member] * sizeof(U256));
  }
  return scalars;
}

}  // namespace zks
