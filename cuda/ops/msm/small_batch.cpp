#include "ops/msm/small_batch.hpp"

#include "ops/small_msm/small_msm.hpp"
#include "ops/small_msm/table.hpp"

namespace zks {
namespace {

// Longer MSMs fill Pippenger's buckets, and fewer are joined as soon by that path.
constexpr size_t kMaxLength = 256;
constexpr size_t kMinBatch = 128;

// A caller's bound on scratch is in the terms of the other path, whose smallest chunk it is known to hold.
bool suits(const MsmRequest& request) {
  return find_table<SmallMsmTable>(static_cast<uint32_t>(request.group)) != nullptr &&
         request.range.size <= kMaxLength && request.batch >= kMinBatch && request.scratch_limit == 0 &&
         request.width.is_full() && !request.width.may_exceed_bound() &&
         (request.bases == nullptr || request.bases->is_replicated());
}

// Every copy of the request's points that the set can reach.
std::vector<Span> copies_of_points(StreamSet streams, const MsmRequest& request) {
  if (request.bases == nullptr) return {request.points};
  const size_t bytes = point_bytes(request.group);
  std::vector<Span> copies;
  for (const Bases::Shard& shard : request.bases->shards()) {
    const auto holds_it = [&](const auto& stream) { return &stream->device() == shard.table.owner(); };
    if (std::ranges::any_of(streams, holds_it))
      copies.push_back(shard.table.slice(request.range.begin * bytes, request.range.size * bytes));
  }
  return copies;
}

}  // namespace

SmallBatch::SmallBatch(Workspace& workspace, StreamSet streams, const MsmRequest& request) {
  if (!suits(request)) return;
  const std::vector<Span> points = copies_of_points(streams, request);
  if (points.empty()) return;
  parts_ = start_small_msms(workspace, streams,
                            {.group = request.group,
                             .points = points,
                             .scalars = request.scalars,
                             .form = request.form,
                             .batch = request.batch,
                             .own_bases = request.own_bases});
}

void SmallBatch::wait(const Span& out) const {
  size_t offset = 0;
  for (const Span& part : parts_) {
    Stream& home = part.allocation()->home();
    if (home.is_rehearsed() && !part.allocation()->is_imaginary())
      fail(Status::kUnsupported, "a dry run cannot wait for an MSM that was started outside it");
    // The stream itself may have further MSMs queued.
    copy(home.outbound(), out.slice(offset, part.size()), part);
    offset += part.size();
  }
}

}  // namespace zks
