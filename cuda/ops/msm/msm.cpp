#include "ops/msm/msm.hpp"

#include <map>
#include <numeric>

#include "runtime/memory/wiping.hpp"

namespace zks {
namespace {

// With fewer points than this, a device spends most of its time on the fixed depth of the reduction.
constexpr size_t kPointsPerStream = 1 << 16;

// What one member is to do.
struct Assignment {
  Stream* stream;
  std::vector<PointRange> ranges;
  Interval msms;
};

// Each shard goes to a stream on its device; shards on one device take its streams in turn.
std::vector<Assignment> assign_shards(StreamSet members, const MsmRequest& request) {
  std::vector<Assignment> assignments;
  for (const auto& stream : members) assignments.push_back({stream.get(), {}, {0, request.batch}});
  std::map<const Device*, size_t> turns;
  for (const Bases::Shard& shard : request.bases->shards()) {
    std::vector<Assignment*> local;
    for (Assignment& assignment : assignments) {
      if (&assignment.stream->device() == shard.table.owner()) local.push_back(&assignment);
    }
    if (local.empty())
      fail(Status::kWrongDevice, "some bases are on ", *shard.table.owner(), ", where streams has no stream");
    Assignment& assignment = *local[turns[shard.table.owner()]++ % local.size()];
    const size_t first = shard.stripes.count_before(request.range.begin);
    const Interval points{first, shard.stripes.count_before(request.range.end()) - first};
    const Span* own_scalars = request.scalar_runs.empty() ? nullptr : &request.scalars[shard.member];
    if (points.size > 0) assignment.ranges.push_back({&shard, shard.stripes, points, own_scalars});
  }
  std::erase_if(assignments, [](const Assignment& assignment) { return assignment.ranges.empty(); });
  return assignments;
}

const Bases::Shard* replica_on(const Stream& stream, const Bases& bases) {
  const auto found =
      std::ranges::find(bases.shards(), &stream.device(), [](const auto& shard) { return shard.table.owner(); });
  return found != bases.shards().end() ? &*found : nullptr;
}

// The items of `item_bytes` in each shard of the scalars, if the members have one fair shard each. Otherwise empty.
std::vector<Interval> parts_of_scalars(StreamSet members, Shards scalars, size_t item_bytes) {
  if (scalars.size() != members.size()) return {};
  std::vector<Interval> parts;
  for (const Span& shard : scalars) {
    const bool is_fair = shard.size() <= total_bytes(scalars) / members.size() * 5 / 4 + item_bytes;
    if (!is_fair || shard.owner() != &members[parts.size()]->device() || shard.size() % item_bytes != 0) return {};
    parts.push_back({parts.empty() ? 0 : parts.back().end(), shard.size() / item_bytes});
  }
  return parts;
}

// For bases that any member can have: a batch is handed out as whole MSMs, and a lone MSM is split by points.
std::vector<Assignment> assign_freely(StreamSet members, const MsmRequest& request) {
  const bool whole = request.batch >= members.size();
  std::vector<Interval> parts;
  if (whole || request.batch == 1)
    parts = parts_of_scalars(members, request.scalars, (whole ? request.range.size : 1) * request.width.bytes);
  if (parts.empty()) parts = shares_by_capacity(whole ? request.batch : request.range.size, members);
  std::vector<Assignment> assignments;
  for (size_t i = 0; i < members.size(); ++i) {
    if (parts[i].size == 0) continue;
    const PointRange range{request.bases != nullptr ? replica_on(*members[i], *request.bases) : nullptr,
                           Stripes::only({0, request.range.end()}),
                           whole ? request.range : Interval{request.range.begin + parts[i].begin, parts[i].size}};
    assignments.push_back({members[i].get(), {range}, whole ? parts[i] : Interval{0, request.batch}});
  }
  return assignments;
}

CudaStreams members_for_free_bases(StreamSet streams, const MsmRequest& request) {
  CudaStreams able;
  for (const auto& stream : streams) {
    if (request.bases == nullptr || replica_on(*stream, *request.bases) != nullptr) able.push_back(stream);
  }
  if (able.empty()) {
    fail(Status::kWrongDevice, "the bases are on ", *request.bases->shards()[0].table.owner(),
         ", where streams has no stream");
  }
  const Device* near = request.points.owner() != nullptr ? request.points.owner() : request.scalars[0].owner();
  return choose_members(able, request.range.size * request.batch, kPointsPerStream, near);
}

// Whether each shard of the scalars holds, for each MSM, just those of one shard of the bases.
bool scalars_are_dealt_as_bases(const MsmRequest& request) {
  if (request.bases == nullptr || request.bases->is_replicated()) return false;
  const std::span<const size_t> runs = request.bases->runs();
  const size_t period = std::reduce(runs.begin(), runs.end());
  return std::ranges::equal(request.scalar_runs, runs, {}, {}, [&](size_t run) { return run * request.width.bytes; }) &&
         request.range.begin % period == 0 && (request.batch == 1 || request.range.size % period == 0);
}

// The streams of a device divide its default budget among them.
Shares shares_for(std::span<const Assignment> assignments, const MsmRequest& request) {
  struct Load {
    size_t points = 0;
    size_t streams = 0;
  };
  std::map<const Device*, Load> loads;
  for (const Assignment& assignment : assignments) {
    Load& load = loads[&assignment.stream->device()];
    ++load.streams;
    for (const PointRange& range : assignment.ranges) load.points += range.points.size;
  }
  Shares shares;
  for (const auto& [stream, ranges, msms] : assignments) {
    const Load& load = loads[&stream->device()];
    const size_t budget =
        request.scratch_limit != 0 ? request.scratch_limit : default_scratch_budget(load.points) / load.streams;
    shares.push_back(std::make_unique<MsmShare>(*stream, request, ranges, msms, budget));
  }
  return shares;
}

}  // namespace

PendingMsm::PendingMsm(StreamSet streams, const MsmRequest& request) : group_(request.group), batch_(request.batch) {
  Workspace workspace(streams);
  start(workspace, streams, checked_request(streams, request));
}

PendingMsm::PendingMsm(Workspace& workspace, StreamSet streams, const MsmRequest& request)
    : group_(request.group), batch_(request.batch) {
  start(workspace, streams, checked_request(streams, request));
}

void PendingMsm::start(Workspace& workspace, StreamSet streams, MsmRequest request) {
  const TraceRange trace("zks::msm");
  ShardedVector scalars{{request.scalars.begin(), request.scalars.end()},
                        {request.scalar_runs.begin(), request.scalar_runs.end()}};
  scalars.check("scalars");
  if (request.range.size == 0 || request.batch == 0) return;
  bound_ = request.width.bound;
  if (!scalars_are_dealt_as_bases(request)) {
    if (!scalars.is_consecutive()) scalars = consecutive_copy(scalars);
    request.scalars = scalars.shards;
    request.scalar_runs = {};
  }
  small_ = SmallBatch(workspace, streams, request);
  if (!small_.empty()) return;
  const bool sharded = request.bases != nullptr && !request.bases->is_replicated();
  const auto divide = [&](StreamSet members) {
    return shares_for((sharded ? assign_shards : assign_freely)(members, request), request);
  };
  const Shares shares =
      sharded ? reserve_shares(workspace, streams, Mobility::kFixed, divide)
              : reserve_shares(workspace, members_for_free_bases(streams, request), Mobility::kMovable, divide);
  enqueue_shares(shares);
  for (const auto& share : shares) parts_.push_back(static_cast<const MsmShare&>(*share).result());
}

std::vector<Span> PendingMsm::parts() const {
  std::vector<Span> results = small_.parts();
  results.reserve(results.size() + parts_.size());
  // A part's excess is known before its results are.
  for (const PartialMsm& part : parts_) results.push_back(part.results);
  return results;
}

void PendingMsm::check_bound() const {
  uint32_t most_bits = 0;
  for (const PartialMsm& part : parts_) {
    uint32_t bits = 0;
    if (!part.excess.empty()) fetch(Span::pageable(&bits, sizeof(bits)), part.excess);
    most_bits = std::max(most_bits, bits);
  }
  if (most_bits != 0) fail(Status::kInvalidArgument, "a scalar has ", most_bits, " bits, but the bound is ", bound_);
}

void PendingMsm::wait(const Span& out) const {
  const TraceRange trace("zks::msm_wait");
  check_results(group_, batch_, out);
  if (!small_.empty()) return small_.wait(out);
  check_bound();
  std::vector<Contribution> contributions;
  for (const PartialMsm& part : parts_) {
    std::vector<std::byte>& results = contributions.emplace_back(part.contribution).results;
    results.resize(part.results.size());
    fetch(Span::pageable(results.data(), results.size()), part.results);
  }
  table_for<MsmTable>(group_).finish(contributions, out);
  for (Contribution& part : contributions) wipe_if_asked(part.results.data(), part.results.size());
}

void msm(StreamSet streams, const MsmRequest& request, const Span& out) {
  check_results(request.group, request.batch, out);
  Workspace workspace(streams);
  PendingMsm(workspace, streams, request).wait(out);
}

}  // namespace zks
