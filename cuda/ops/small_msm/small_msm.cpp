#include "ops/small_msm/small_msm.hpp"

#include "distribute/batch_share.hpp"
#include "math/integer.hpp"
#include "ops/small_msm/table.hpp"

namespace zks {
namespace {

// With fewer scalars than this, a device spends most of its time on the fixed depth of the doublings.
constexpr size_t kScalarsPerStream = 1 << 16;
// MSMs above this length get runs of their own. Among thousands of short ones, each would be left to a few threads.
constexpr size_t kLongMsm = 1024;
// Fewer bytes of results than this are not worth the slow allocation of pinned memory.
constexpr size_t kMinResultsOnHost = 64 << 10;

class SmallMsmShare final : public BatchShare {
 public:
  // Without `all_results`, it allocates room for its own.
  SmallMsmShare(Stream& stream, Interval msms, const SmallMsmRequest& request, const ScalarVectors& vectors,
                const Span& all_results)
      : BatchShare(stream, msms),
        request_(&request),
        vectors_(&vectors),
        point_bytes_(point_bytes(request.group)),
        owns_results_(all_results.empty()),
        results_(owns_results_ ? Span() : all_results.slice(msms.begin * point_bytes_, msms.size * point_bytes_)) {}

  const Span& results() const { return results_; }

  size_t staged_bytes() const override {
    if (results_.is_pageable()) return kWaitingBytes;
    const Interval own = vectors_->of(items());
    return in_place(request_->scalars, own, sizeof(U256)).empty() ? own.size * sizeof(U256) : 0;
  }

 private:
  // The plan and the memory of one run.
  struct Run {
    Interval scalar_range;
    Interval base_range;
    SumPlan plan;
    Span local_bases;
    SumOperands operands;
  };

  std::vector<Interval> stretches() const override {
    if (request_->lengths.empty()) return {items()};
    const auto is_long = [&](size_t msm) { return request_->lengths[msm] > kLongMsm; };
    std::vector<Interval> alike;
    for (size_t msm = items().begin; msm < items().end(); ++msm) {
      if (alike.empty() || is_long(msm) != is_long(msm - 1)) alike.push_back({msm, 0});
      ++alike.back().size;
    }
    return alike;
  }

  size_t prepare(size_t room) override {
    if (!owns_results_) return room;
    const size_t bytes = items().size * point_bytes_;
    const bool on_host = bytes > std::max(room / 4, kMinResultsOnHost);
    results_ = Span(Allocation::allocate(stream(), on_host ? MemoryKind::kPinned : MemoryKind::kDevice, bytes));
    return on_host ? room : room - std::min(room, bytes);
  }

  void unprepare() override {
    if (owns_results_) results_ = {};
  }

  Run lay_out(Interval msms, Arena& arena) const {
    const GroupId group = request_->group;
    const Multiples* lasting = request_->multiples;
    const size_t lanes = lanes_of(stream());
    const size_t longest = vectors_->longest(msms);
    Run run{.scalar_range = vectors_->of(msms)};
    run.base_range = request_->own_bases ? run.scalar_range : Interval{0, longest};
    const DigitWindows windows =
        lasting != nullptr ? lasting->windows()
                           : windows_for(group, {run.base_range.size, run.scalar_range.size, msms.size}, lanes);
    run.plan = plan_sums(windows, msms.size, longest, lanes);
    if (lasting == nullptr && in_place(nearest_points(), run.base_range, point_bytes_).empty())
      run.local_bases = arena.take(run.base_range.size * point_bytes_);
    run.operands = {.results = arena.take(msms.size * point_bytes_),
                    .scratch = arena.take(run.plan.scratch_bytes(group)),
                    .multiples = lasting != nullptr ? lasting->on(stream(), run.base_range.begin)
                                                    : arena.take(multiples_bytes(group, windows, run.base_range.size)),
                    .scalars = arena.take(run.scalar_range.size * sizeof(U256)),
                    .scalar_vectors = {msms.size},
                    .base_vectors = {request_->own_bases ? msms.size : 1},
                    .starts = arena.take(vectors_->starts(msms).size_bytes())};
    return run;
  }

  void measure(Interval msms, Arena& arena) const override { lay_out(msms, arena); }

  void enqueue_run(Interval msms, Arena& arena) override {
    const SmallMsmTable& kernels = table_for<SmallMsmTable>(request_->group);
    const auto [scalar_range, base_range, plan, local_bases, operands] = lay_out(msms, arena);
    if (request_->multiples == nullptr) {
      kernels.tabulate(stream(), operands.multiples, fetch(nearest_points(), base_range, point_bytes_, local_bases),
                       plan.windows);
    }
    kernels.reduce_scalars(stream(), operands.scalars,
                           fetch(request_->scalars, scalar_range, sizeof(U256), operands.scalars), request_->form);
    copy(stream(), operands.starts, Span::pageable(vectors_->starts(msms).data(), operands.starts.size()));
    kernels.sum(stream(), plan, operands);
    copy(stream(), results_.slice((msms.begin - items().begin) * point_bytes_, operands.results.size()),
         operands.results);
  }

  Shards nearest_points() const {
    const auto found = std::ranges::find(request_->points, &stream().device(), &Span::owner);
    return {found != request_->points.end() ? &*found : request_->points.data(), 1};
  }

  // The items where they lie, if they are consecutive and on this device; else empty.
  Span in_place(Shards sources, Interval range, size_t item_bytes) const {
    Span span = find_contiguous(sources, {range.begin * item_bytes, range.size * item_bytes});
    return is_local_to_kernels(stream(), span, item_bytes) ? span : Span();
  }

  Span fetch(Shards sources, Interval range, size_t item_bytes, const Span& buffer) const {
    if (Span found = in_place(sources, range, item_bytes); !found.empty()) return found;
    copy_stripes(stream(), buffer, sources, item_bytes, Stripes::only(range), 0, 0);
    return buffer;
  }

  const SmallMsmRequest* request_;
  const ScalarVectors* vectors_;
  size_t point_bytes_;
  bool owns_results_;
  Span results_;
};

std::vector<Span> enqueue_batch(Workspace& workspace, StreamSet streams, const SmallMsmRequest& request,
                                const Span& results) {
  const TraceRange trace("zks::small_msms");
  const ScalarVectors vectors(streams, request);
  const CudaStreams able = request.multiples != nullptr ? request.multiples->able_members(streams)
                                                        : CudaStreams(streams.begin(), streams.end());
  if (request.batch == 0) return {};
  const Device* near = request.scalars.empty() ? nullptr : request.scalars[0].owner();
  const CudaStreams members = choose_members(able, vectors.of({0, request.batch}).size, kScalarsPerStream, near);
  const Shares shares = reserve_batch(workspace, members, request.batch, [&](Stream& stream, Interval msms) {
    return std::make_unique<SmallMsmShare>(stream, msms, request, vectors, results);
  });
  enqueue_shares(shares);
  std::vector<Span> parts;
  for (const auto& share : shares) parts.push_back(static_cast<const SmallMsmShare&>(*share).results());
  return parts;
}

}  // namespace

void small_msms(StreamSet streams, const SmallMsmRequest& request, const Span& results) {
  check_same_length(count_elements(results, point_bytes(request.group), "results"), "results", request.batch,
                    "the batch");
  check_in_set(streams, results, "results");
  for (const Span& span : request.points) check_disjoint(results, "results", span, "points");
  for (const Span& span : request.scalars) check_disjoint(results, "results", span, "scalars");
  Workspace workspace(streams);
  enqueue_batch(workspace, streams, request, results);
}

std::vector<Span> start_small_msms(Workspace& workspace, StreamSet streams, const SmallMsmRequest& request) {
  return enqueue_batch(workspace, streams, request, {});
}

}  // namespace zks
