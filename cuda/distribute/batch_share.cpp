#include "distribute/batch_share.hpp"

namespace zks {
namespace {

// Longer runs than these are no faster, and shorter ones would be mostly launches.
constexpr size_t kMostScratch = size_t{1} << 30;
constexpr size_t kLeastScratch = 256 << 10;

}  // namespace

MemoryNeed BatchShare::need() const {
  return {&stream().device(), plan_within(0).scratch_bytes, plan_within(SIZE_MAX).scratch_bytes};
}

void BatchShare::reserve(size_t room) {
  plan_ = {};
  plan_ = plan_within(prepare(room));
  scratch_ = Span::allocate(stream(), plan_.scratch_bytes);
}

void BatchShare::unreserve() {
  scratch_ = {};
  unprepare();
}

void BatchShare::enqueue() {
  for (const Interval run : plan_.runs) {
    Arena arena(scratch_);
    enqueue_run(run, arena);
  }
}

BatchShare::Plan BatchShare::plan_within(size_t room) const {
  Plan plan;
  for (const Interval stretch : stretches()) halve_to_fit(stretch, std::clamp(room, kLeastScratch, kMostScratch), plan);
  return plan;
}

void BatchShare::halve_to_fit(Interval run, size_t room, Plan& plan) const {
  Arena counter;
  measure(run, counter);
  if (counter.used() <= room || run.size == 1) {
    plan.runs.push_back(run);
    plan.scratch_bytes = std::max(plan.scratch_bytes, counter.used());
    return;
  }
  halve_to_fit({run.begin, run.size / 2}, room, plan);
  halve_to_fit({run.begin + run.size / 2, run.size - run.size / 2}, room, plan);
}

Shares reserve_batch(Workspace& workspace, StreamSet members, size_t items, const MakeBatchShare& make) {
  return reserve_shares(workspace, members, Mobility::kMovable, [&](StreamSet chosen) {
    const std::vector<Interval> parts = shares_by_capacity(items, chosen);
    Shares shares;
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (parts[i].size != 0) shares.push_back(make(*chosen[i], parts[i]));
    }
    return shares;
  });
}

}  // namespace zks
