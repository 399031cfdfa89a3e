#include "msm/msm.hpp"

#include <map>

#include "msm/share.hpp"
#include "runtime/wiping.hpp"

namespace zks {
namespace {

// With fewer points than this, a device spends most of its time on the fixed depth of the reduction.
constexpr size_t kPointsPerStream = 1 << 17;

// Gives points that are not resident their range.
void check_points(MsmRequest& request) {
  const size_t count = count_elements(request.points, point_bytes(request.group), "points");
  if (request.bases != nullptr) {
    if (count > 0 || request.own_bases)
      fail(Status::kInvalidArgument, "resident bases go with neither points nor separate bases");
    if (request.bases->group() != request.group) {
      fail(Status::kInvalidArgument, "group is ", static_cast<uint32_t>(request.group), " but the bases are of group ",
           static_cast<uint32_t>(request.bases->group()));
    }
    return;
  }
  if (request.range.begin != 0 || request.range.size != 0)
    fail(Status::kInvalidArgument, "a range needs resident bases");
  const size_t vectors = request.own_bases ? request.batch : 1;
  request.range.size = vectors != 0 ? count / vectors : 0;
  if (request.range.size * vectors != count) {
    fail(Status::kLengthMismatch, "points has length ", count, ", which does not divide among ", vectors, " MSMs");
  }
}

void check_request(StreamSet streams, const MsmRequest& request) {
  const size_t length = request.range.size;
  if (request.bases != nullptr) {
    const size_t size = request.bases->size();
    if (request.range.begin > size || length > size - request.range.begin) {
      fail(Status::kLengthMismatch, length, " bases from index ", request.range.begin, " are out of range for ", size);
    }
  }
  size_t scalars = 0;
  for (const Span& span : request.scalars) {
    scalars += count_elements(span, sizeof(U256), "scalars");
    check_in_set(streams, span, "scalars");
  }
  check_in_set(streams, request.points, "points");
  if (request.batch == 1) check_same_length(scalars, "scalars", length, "bases");
  if (scalars != checked_product(length, request.batch, "the batch's length")) {
    fail(Status::kLengthMismatch, "scalars has length ", scalars, " but ", request.batch, " MSMs of ", length,
         " bases need ", length * request.batch);
  }
  checked_product(request.batch, 2 * point_bytes(request.group), "the batch's results");
}

// Each shard goes to a stream on its device; shards on one device take its streams in turn.
std::vector<Share> share_by_shards(StreamSet streams, const MsmRequest& request) {
  std::vector<Share> shares;
  std::map<const Device*, size_t> turns;
  for (const Bases::Shard& shard : request.bases->shards()) {
    std::vector<Stream*> local;
    for (const auto& stream : streams) {
      if (&stream->device() == shard.table.owner()) local.push_back(stream.get());
    }
    if (local.empty())
      fail(Status::kWrongDevice, "some bases are on ", *shard.table.owner(), ", where streams has no stream");
    Stream& stream = *local[turns[shard.table.owner()]++ % local.size()];
    const size_t first = shard.stripes.count_before(request.range.begin);
    const Interval points{first, shard.stripes.count_before(request.range.end()) - first};
    if (points.size > 0)
      shares.emplace_back(stream, request, &shard, shard.stripes, points, Interval{0, request.batch});
  }
  return shares;
}

const Bases::Shard* replica_on(const Stream& stream, const Bases& bases) {
  const auto found =
      std::ranges::find(bases.shards(), &stream.device(), [](const auto& shard) { return shard.table.owner(); });
  return found != bases.shards().end() ? &*found : nullptr;
}

// For bases that any stream can have: a batch is handed out as whole MSMs, and a lone MSM is split by points.
std::vector<Share> share_freely(StreamSet streams, const MsmRequest& request) {
  CudaStreams able;
  for (const auto& stream : streams) {
    if (request.bases == nullptr || replica_on(*stream, *request.bases) != nullptr) able.push_back(stream);
  }
  if (able.empty()) {
    fail(Status::kWrongDevice, "the bases are on ", *request.bases->shards()[0].table.owner(),
         ", where streams has no stream");
  }
  // If only some streams are needed, those where the inputs lie come first.
  const Device* near = request.points.owner() != nullptr ? request.points.owner() : request.scalars[0].owner();
  std::ranges::stable_partition(able, [&](const auto& stream) { return &stream->device() == near; });
  const StreamSet active = active_gpu_subset(able, request.range.size * request.batch, kPointsPerStream);
  const bool whole = request.batch >= active.size();
  const std::vector<Interval> parts = weighted_shards(whole ? request.batch : request.range.size, capacities(active));

  std::vector<Share> shares;
  for (size_t i = 0; i < active.size(); ++i) {
    if (parts[i].size == 0) continue;
    shares.emplace_back(*active[i], request,
                        request.bases != nullptr ? replica_on(*active[i], *request.bases) : nullptr,
                        Stripes::only({0, request.range.end()}),
                        whole ? request.range : Interval{request.range.begin + parts[i].begin, parts[i].size},
                        whole ? parts[i] : Interval{0, request.batch});
  }
  return shares;
}

// All shares get their memory before any starts. While a device is short, its shares try again with half as much.
void reserve_all(std::span<Share> shares, size_t scratch_limit) {
  std::map<const Device*, std::vector<Share*>> by_device;
  for (Share& share : shares) by_device[&share.stream().device()].push_back(&share);
  for (const auto& [device, sharers] : by_device) {
    size_t room = std::min(device->headroom(), device->properties().memory_bytes) / sharers.size();
    size_t points = 0;
    for (const Share* share : sharers) points += share->length();
    const size_t budget = scratch_limit != 0 ? scratch_limit : default_scratch_budget(points) / sharers.size();
    const auto reserve = [&](Share* share) { return share->reserve(std::min(room, budget)); };
    while (!std::ranges::all_of(sharers, reserve)) {
      size_t largest = 0;
      for (Share* share : sharers) {
        largest = std::max(largest, share->planned_bytes());
        share->unreserve();
      }
      room = largest > room ? 0 : largest / 2;
    }
  }
}

}  // namespace

void check_results(GroupId group, size_t batch, const Span& results) {
  check_same_length(count_elements(results, point_bytes(group), "results"), "results", batch, "the batch");
}

PendingMsm::PendingMsm(StreamSet streams, MsmRequest request) : group_(request.group), batch_(request.batch) {
  const TraceRange trace("zks::msm");
  check_points(request);
  check_request(streams, request);
  if (request.range.size == 0 || request.batch == 0) return;
  const bool sharded = request.bases != nullptr && !request.bases->is_replicated();
  std::vector<Share> shares = sharded ? share_by_shards(streams, request) : share_freely(streams, request);
  reserve_all(shares, request.scratch_limit);
  parts_.resize(shares.size());
  const bool stages =
      std::ranges::any_of(shares, &Share::stages_inputs) && length_for(total_bytes(request.scalars)) == Length::kLong;
  parallel_for(shares.size(), enqueueing_threads(stages ? shares.size() : 1),
               [&](size_t i) { parts_[i] = shares[i].enqueue(); });
}

bool PendingMsm::is_done() const {
  return std::ranges::all_of(parts_, [](const Part& part) { return is_ready_for_host(part.results, Mode::kRead); });
}

void PendingMsm::wait(const Span& out) const {
  const TraceRange trace("zks::msm_wait");
  check_results(group_, batch_, out);
  std::vector<Contribution> contributions;
  for (const Part& part : parts_) {
    if (DryRun::active() != nullptr && !part.results.allocation()->is_imaginary()) {
      fail(Status::kUnsupported, "a dry run cannot wait for an MSM that was started outside it");
    }
    std::vector<std::byte>& results = contributions.emplace_back(part.contribution).results;
    results.resize(part.results.size());
    // The stream itself may have further MSMs queued.
    copy(part.results.allocation()->home().outbound(), Span::pageable(results.data(), results.size()), part.results);
  }
  finish(group_, contributions, out);
  for (Contribution& part : contributions) wipe_if_asked(part.results.data(), part.results.size());
}

}  // namespace zks
