#include "protocols/groth16/query.hpp"

#include "ops/msm/points.hpp"

namespace zks {
namespace {

// Of the points that are on a device at once while a list on the host is checked.
constexpr size_t kMaxCheckedBytes = 256 << 20;

// The points of a list, hand by hand.
struct DealtPoints {
  std::vector<size_t> selection;
  // For each hand, the places of its points' variables among those of its variables that the list has.
  std::vector<std::vector<size_t>> picks;
};

enum class Infinity : uint8_t { kDropped, kKept };

DealtPoints deal_points(const PointList& list, size_t first_variable, std::span<const Stripes> hands,
                        Infinity infinity) {
  std::vector<uint8_t> is_dropped(list.size());
  if (infinity == Infinity::kDropped) {
    parallel_ranges(is_dropped.size(), 1, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) is_dropped[i] = list.is_infinity(i) ? 1 : 0;
    });
  }
  DealtPoints dealt;
  dealt.selection.reserve(is_dropped.size());
  for (const Stripes& hand : hands) {
    const size_t skipped = hand.count_before(first_variable);
    const size_t count = hand.count_before(first_variable + is_dropped.size()) - skipped;
    std::vector<size_t>& picks = dealt.picks.emplace_back();
    picks.reserve(count);
    for (size_t place = 0; place < count; ++place) {
      const size_t point = hand.global(skipped + place) - first_variable;
      if (is_dropped[point] != 0) continue;
      dealt.selection.push_back(point);
      picks.push_back(place);
    }
  }
  return dealt;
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

std::unique_ptr<Query> Query::resident(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                       PointCheck check) {
  Query query(list.group, selection.size());
  BasesOptions options = list.options;
  options.selection = selection;
  try {
    query.bases_ = std::make_unique<Bases>(members, list.group, list.records, options);
  } catch (const Error& error) {
    // Tables are asked for to gain a little, and must not cost another list its place.
    if (error.status() != Status::kOutOfMemory || options.table_bytes != 0) throw;
    return nullptr;
  }
  if (check == PointCheck::kFull) report(query.bases_->first_fault(), list, selection);
  return std::make_unique<Query>(std::move(query));
}

std::unique_ptr<Query> Query::streamed(StreamSet members, const PointList& list, std::span<const size_t> selection,
                                       PointCheck check) {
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
  return std::make_unique<Query>(std::move(query));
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

VariableQuery::VariableQuery(StreamSet members, const PointList& list, size_t first_variable,
                             std::span<const Stripes> hands, PointCheck check) {
  for (const Stripes& hand : hands) skipped_.push_back(hand.count_before(first_variable));
  const DealtPoints finite = deal_points(list, first_variable, hands, Infinity::kDropped);
  std::vector<size_t> counts(hands.size());
  std::ranges::transform(finite.picks, counts.begin(), std::ranges::size);
  PointList placed = list;
  placed.options.runs = counts;
  points_ = Query::resident(members, placed, finite.selection, check);
  if (!points_) {
    points_ =
        Query::streamed(members, list, deal_points(list, first_variable, hands, Infinity::kKept).selection, check);
    return;
  }
  for (size_t member = 0; member < hands.size(); ++member) {
    const size_t rest = hands[member].count_before(first_variable + list.size()) - skipped_[member];
    picks_.emplace_back(finite.picks[member], rest, IndexList::Role::kSources);
  }
}

ShardedVector VariableQuery::pick_scalars(StreamSet lane, Shards hands) const {
  ShardedVector scalars;
  for (size_t member = 0; member < lane.size(); ++member) {
    const Span rest = hands[member].from(skipped_[member] * sizeof(U256));
    if (!points_->is_resident()) {
      scalars.shards.push_back(rest);
      continue;
    }
    const Span picked = allocate_between_steps(*lane[member], picks_[member].indexes().size() * sizeof(U256));
    scatter_indexed(rest, picks_[member], sizeof(U256), {&picked, 1});
    scalars.shards.push_back(picked);
    scalars.runs.push_back(picked.size());
  }
  if (scalars.bytes() == 0) scalars.runs.clear();
  return scalars;
}

}  // namespace zks
