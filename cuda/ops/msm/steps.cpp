#include "ops/msm/steps.hpp"

#include "ops/msm/affine_kernel.hpp"
#include "ops/msm/reduce_kernels.hpp"
#include "runtime/memory/operation.hpp"

namespace zks {
namespace {

template <class T>
T* at(const Span& scratch, size_t offset) {
  return reinterpret_cast<T*>(scratch.address() + offset);
}

Arrangement arrangement_of(const MsmPlan& plan, const Span& scratch, const Chunk& chunk) {
  const auto narrow = [](size_t value) { return static_cast<uint32_t>(value); };
  const ScratchLayout& layout = plan.scratch;
  return {.windows = plan.windows,
          .cutting = {plan.wanted_pieces, narrow(plan.buckets(chunk.msms)), chunk.buckets},
          .msms = narrow(chunk.msms),
          .length = narrow(chunk.length),
          .tile = plan.sort_tile,
          .fine_bits = plan.fine_bits,
          .msm_stride = narrow(chunk.msm_stride),
          .row_stride = narrow(chunk.row_stride),
          .entries = at<uint32_t>(scratch, layout.entries),
          .pieces = at<Piece>(scratch, layout.pieces),
          .merges = at<Merge>(scratch, layout.merges),
          .totals = at<Totals>(scratch, layout.counters),
          .binned_entries = at<uint32_t>(scratch, layout.binned_entries),
          .binned_buckets = at<uint16_t>(scratch, layout.binned_buckets),
          .counters = at<uint32_t>(scratch, layout.counters)};
}

// A GPU must launch for the most there can be; the host can read the count.
size_t items_to_launch(Launch on, const uint32_t* count, size_t most) {
  return on.backend == Backend::kCpu ? *count : most;
}

template <class G>
void fold_units(Launch on, XyzzOf<G>* buckets, size_t units, uint32_t log_unit, size_t max_quads) {
  FoldStep fold{log_unit, 1};
  for (; fold.step <= log_unit && units * fold.additions() > max_quads; ++fold.step) {
    for_each(on, units * fold.additions(),
             FoldBuckets<G>{{}, reinterpret_cast<typename HotLoop<G>::Point*>(buckets), fold});
  }
  while (fold.step <= log_unit) {
    const FoldInQuads<G> kernel{buckets, fold};
    for_each_block(on, kernel.grid(units), kernel);
    fold.step += kernel.grid(units).phases;
  }
}

template <class Point>
Point joined(const Point* unit_sums, const Windows& windows) {
  Point sum = Point::infinity();
  join_windows(
      windows,
      [&] {
        if (!sum.is_infinity()) sum = sum.doubled();
      },
      [&](uint32_t unit) { sum.add(load(unit_sums + unit)); });
  return sum;
}

}  // namespace

void accumulate(Stream& stream, GroupId group, const MsmPlan& plan, const Span& scratch, const Chunk& chunk) {
  const Arrangement job = arrangement_of(plan, scratch, chunk);
  visit(group, [&]<class G>() {
    using Hot = HotLoop<G>;
    const Recode<G> recode{chunk.scalars.as<U256>(), job.entries, job.windows, job.length, chunk.form};
    // Its own operation, so that the next scalars can arrive while these are being added.
    launch(stream, {reads(chunk.scalars), writes(scratch)}, Length::kLong,
           [recode, count = chunk.length * chunk.msms](Launch on) { for_each(on, count, recode); });

    auto* sums = at<typename Hot::Point>(scratch, plan.scratch.sums);
    const SumPieces<G> sum{{}, chunk.points.as<Affine<typename Hot::F>>(), job.entries, job.pieces, job.totals, sums};
    const MergeSlots<G> merge{{}, job.merges, job.totals, sums, sums + job.cutting.bucket_count};
    const SumPiecesInPairs<G> in_pairs{{},
                                       sum.points,
                                       job.entries,
                                       job.pieces,
                                       job.totals,
                                       sums,
                                       at<Affine<typename Hot::F>>(scratch, plan.scratch.binned_entries),
                                       plan.pairing_threads};
    launch(stream, {reads(chunk.points), writes(scratch)}, Length::kLong,
           [job, sum, in_pairs, merge, slots = plan.max_slots](Launch on) {
             arrange(on, job);
             if (in_pairs.threads != 0) {
               for_each(on, in_pairs.threads, in_pairs);
             } else {
               for_each(on, items_to_launch(on, &job.totals->pieces, job.cutting.bucket_count + slots), sum);
             }
             for_each(on, items_to_launch(on, &job.totals->slots, slots) / 2, merge);
           });
  });
}

void reduce(Stream& stream, GroupId group, const MsmPlan& plan, const Span& scratch, size_t msms, const Span& results) {
  visit(group, [&]<class G>() {
    using Point = XyzzOf<G>;
    const Windows& windows = plan.windows;
    auto* buckets = at<Point>(scratch, plan.scratch.sums);
    Point* unit_sums = plan.joins_on_device ? at<Point>(scratch, plan.scratch.unit_sums) : results.as<Point>();
    const WeighUnits<G> weigh{buckets, unit_sums, windows};
    const JoinWindows<G> join{unit_sums, results.as<Point>(), windows, plan.joins_on_device ? msms : 0};
    launch(stream, {writes(scratch), writes(results)}, Length::kShort,
           [buckets, weigh, join, units = msms * windows.units(), max_quads = plan.max_quads](Launch on) {
             fold_units<G>(on, buckets, units, weigh.windows.log_unit(), max_quads);
             for_each_block(on, weigh.grid(units), weigh);
             for_each(on, join.threads(), join);
           });
  });
}

void finish(GroupId group, std::span<const Contribution> contributions, const Span& out) {
  visit(group, [&]<class G>() {
    using Point = XyzzOf<G>;
    std::vector<Point> sums(out.size() / sizeof(AffineOf<G>), Point::infinity());
    for (const Contribution& part : contributions) {
      const auto* points = reinterpret_cast<const Point*>(part.results.data());
      parallel_ranges(part.msms, part.joined ? 14 : kQuadLanes * JoinWindows<G>::kCost, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          sums[part.first_msm + i].add(part.joined ? load(points + i)
                                                   : joined(points + i * part.windows.units(), part.windows));
        }
      });
    }
    std::vector<typename G::Coordinate> prefix(sums.size());
    to_affine(sums.data(), prefix.data(), sums.size(),
              [&](size_t i, const AffineOf<G>& point) { store(out.address() + i * sizeof(point), point); });
  });
}

}  // namespace zks
