#pragma once

#include "launch/op.hpp"
#include "ops/msm/affine_kernel.hpp"
#include "ops/msm/hopper_jobs.hpp"
#include "ops/msm/point_kernels.hpp"
#include "ops/msm/recode_kernel.hpp"
#include "ops/msm/reduce_kernels.hpp"
#include "ops/msm/table.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {

inline Arrangement arrangement_of(const MsmPlan& plan, WriteView<std::byte> scratch, const Chunk& chunk) {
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
          .entries = scratch.at<uint32_t>(layout.entries),
          .pieces = scratch.at<Piece>(layout.pieces),
          .merges = scratch.at<Merge>(layout.merges),
          .totals = scratch.at<Totals>(layout.counters),
          .binned_entries = scratch.at<uint32_t>(layout.binned_entries),
          .binned_buckets = scratch.at<uint16_t>(layout.binned_buckets),
          .counters = scratch.at<uint32_t>(layout.counters)};
}

template <CurveGroup G>
class TypedMsmTable final : public MsmTable {
  using Point = XyzzOf<G>;
  // The same layouts, with their products inline.
  using HotPoint = typename HotLoop<G>::Point;
  using HotAffine = Affine<typename HotLoop<G>::F>;

 public:
  bool has_hopper_kernels() const override { return HopperLoop<G>::kExists; }

  // Two operations, so that the next scalars can arrive while these are being added.
  void accumulate(Stream& stream, const MsmPlan& plan, const Span& scratch, const Chunk& chunk) const override {
    recode(stream, plan, scratch, chunk);
    fill_buckets(stream, plan, scratch, chunk);
  }

  void reduce(Stream& stream, const MsmPlan& plan, const Span& scratch, size_t msms,
              const Span& results) const override {
    Op op(stream, Length::kShort);
    const WriteView<std::byte> memory = op.write(scratch);
    const WriteView<Point> out = op.write<Point>(results);
    const WriteView<Point> buckets = memory.at<Point>(plan.scratch.sums);
    const WriteView<Point> unit_sums = plan.joins_on_device ? memory.at<Point>(plan.scratch.unit_sums) : out;
    const WeighUnits<G> weigh{buckets, unit_sums, plan.windows};
    const JoinWindows<G> join{unit_sums, out, plan.windows, plan.joins_on_device ? msms : 0};
    op.run([buckets, weigh, join, plan, units = msms * plan.windows.units()](Launch on) {
      fold_units(on, plan, buckets, units);
      for_each_block(on, weigh.grid(units), weigh);
      for_each(on, join.threads(), join);
    });
  }

  void finish(std::span<const Contribution> contributions, const Span& out) const override {
    std::vector<Point> sums(out.size() / sizeof(AffineOf<G>), Point::infinity());
    const Join join(contributions);
    constexpr size_t kProductsPerOperation = 10;
    parallel_ranges(sums.size(), join.cost() * kProductsPerOperation, [&](size_t begin, size_t end) {
      for (size_t msm = begin; msm < end; ++msm) sums[msm] = joined(join, msm);
    });
    std::vector<typename G::Coordinate> prefix(sums.size());
    to_affine(sums.data(), prefix.data(), sums.size(),
              [&](size_t i, const AffineOf<G>& point) { store(out.address() + i * sizeof(point), point); });
  }

  void double_points(Stream& stream, const Span& out, const Span& in, uint32_t doublings) const override {
    Op op(stream, Length::kLong);
    make_points(op, out, Doubled<G>{op.read<AffineOf<G>>(in), doublings});
  }

  // The chain of doublings is serial, so the host runs it.
  void tabulate(Stream& stream, const Span& table, const Span& powers, const void* base) const override {
    constexpr size_t kWindows = FixedBaseTable::kWindows;
    std::array<Point, kWindows> chain;
    auto power = Point::from(load<AffineOf<G>>(base));
    for (Point& link : chain) {
      link = power;
      for (uint32_t i = 0; i < FixedBaseTable::kBits; ++i) power = power.doubled();
    }
    std::array<typename G::Coordinate, kWindows> prefix;
    std::array<AffineOf<G>, kWindows> affine;
    to_affine(chain.data(), prefix.data(), kWindows, [&](size_t i, const AffineOf<G>& point) { affine[i] = point; });
    copy(stream, powers, Span::pageable(affine.data(), sizeof(affine)));
    Op op(stream, Length::kLong);
    make_points(op, table, DigitMultiples<G>{{}, op.read<AffineOf<G>>(powers)});
  }

  void multiply_tabulated(Stream& stream, const Span& out, const Span& table, const Span& scalars,
                          ScalarForm form) const override {
    Op op(stream, Length::kLong);
    make_points(op, out, FixedBaseMultiples<G>{{}, op.read<AffineOf<G>>(table), op.read<U256>(scalars), form});
  }

  void find_faults(Stream& stream, const Span& first_fault, const Span& points) const override {
    Op op(stream, Length::kLong);
    op.for_each(points.size() / sizeof(AffineOf<G>), FindFaults<G>{.points = op.read<AffineOf<G>>(points),
                                                                   .b = curve_constant(generator<G>()),
                                                                   .first_fault = op.write<uint64_t>(first_fault)});
  }

 private:
  static void recode(Stream& stream, const MsmPlan& plan, const Span& scratch, const Chunk& chunk) {
    const size_t zeroed_words = Arrangement::zeroed_words(plan.buckets(chunk.msms), plan.fine_bits);
    fill(stream, scratch.slice(plan.scratch.counters, zeroed_words * sizeof(uint32_t)), 0);
    Op op(stream, Length::kLong);
    const Recode<G> kernel{.scalars = op.read(chunk.scalars),
                           .excess = op.write<uint32_t>(chunk.excess),
                           .job = arrangement_of(plan, op.write(scratch), chunk),
                           .form = chunk.form,
                           .width = chunk.width};
    op.for_each_block(kernel.grid(), kernel);
  }

  static void fill_buckets(Stream& stream, const MsmPlan& plan, const Span& scratch, const Chunk& chunk) {
    Op op(stream, Length::kLong);
    const WriteView<std::byte> memory = op.write(scratch);
    const ReadView<HotAffine> points = op.read<HotAffine>(chunk.points);
    const Arrangement job = arrangement_of(plan, memory, chunk);
    const WriteView<HotPoint> sums = memory.at<HotPoint>(plan.scratch.sums);
    const WriteView<HotPoint> slots = sums.template at<HotPoint>(job.cutting.bucket_count * sizeof(HotPoint));
    const MergeSlots<G> merge{{}, job.merges, job.totals, sums, slots};
    op.run([plan, memory, points, job, sums, merge](Launch on) {
      arrange(on, job);
      // A GPU must launch for the most there can be; the host can read the counts.
      const Totals counts = on.backend == Backend::kCpu
                                ? *job.totals
                                : Totals{.pieces = static_cast<uint32_t>(job.cutting.bucket_count + plan.max_slots),
                                         .slots = static_cast<uint32_t>(plan.max_slots)};
      const SumPieces<G> sum{{}, points, job.entries, job.pieces, job.totals, sums};
      if (plan.kernels == KernelSet::kHopper) {
        sum_in_warps(on, plan, memory, sum, counts.pieces);
      } else if (plan.affine_threads != 0) {
        for_each(on, plan.affine_threads,
                 SumPiecesAffine<G>{{},
                                    points,
                                    job.entries,
                                    job.pieces,
                                    job.totals,
                                    sums,
                                    memory.at<HotAffine>(plan.scratch.binned_entries),
                                    plan.affine_threads});
      } else {
        for_each(on, counts.pieces, sum);
      }
      for_each(on, counts.slots / 2, merge);
    });
  }

  static Grid adding_grid(uint64_t threads) { return {ceil_div(threads, kAddingThreads), kAddingThreads}; }

  // What `sum` would do.
  static void sum_in_warps(Launch on, const MsmPlan& plan, WriteView<std::byte> memory, const SumPieces<G>& sum,
                           uint32_t max_pieces) {
    const GroupPlan& groups = plan.groups;
    WaveOperands<G> wave{sum.points, sum.entries, sum.pieces, sum.totals};
    if (groups.threads == 0) return run_on_hopper(on, adding_grid(max_pieces), SumPiecesInWarps<G>{{}, wave, sum.sums});
    const WriteView<GroupIndex> index = memory.at<GroupIndex>(plan.scratch.group_index);
    const WriteView<std::byte> rounds = memory.at<std::byte>(plan.scratch.binned_entries);
    for_each_block(on, IndexGroups::grid(), IndexGroups{sum.pieces, sum.totals, index, groups});
    wave.index = index;
    wave.group_sums = rounds.at<HotAffine>(groups.rounds_bytes(sizeof(HotAffine)));
    for (; wave.wave < groups.waves; ++wave.wave) {
      run_on_hopper(on, adding_grid(groups.threads), AddGroups<G>{{}, wave, rounds, groups.batch});
      run_on_hopper(on, adding_grid(max_pieces), SumPiecesInWarps<G>{{}, wave, sum.sums});
    }
  }

  static void fold_units(Launch on, const MsmPlan& plan, WriteView<Point> buckets, size_t units) {
    const uint32_t log_unit = plan.windows.log_unit();
    const WriteView<HotPoint> hot_buckets = buckets.template at<HotPoint>();
    FoldStep fold{log_unit, 1};
    for (; fold.step <= log_unit && units * fold.additions() > plan.max_quads; ++fold.step) {
      const auto additions = static_cast<uint32_t>(units * fold.additions());
      if (plan.kernels == KernelSet::kHopper && FoldInWarps<G>::kExists) {
        run_on_hopper(on, adding_grid(additions), FoldInWarps<G>{{}, hot_buckets, fold, additions});
      } else {
        for_each(on, additions, FoldBuckets<G>{{}, hot_buckets, fold});
      }
    }
    while (fold.step <= log_unit) {
      const FoldInQuads<G> kernel{buckets, fold};
      for_each_block(on, kernel.grid(units), kernel);
      fold.step += kernel.grid(units).phases;
    }
  }

  static Point joined(const Join& join, size_t msm) {
    Point sum = Point::infinity();
    join.run(
        msm,
        [&] {
          if (!sum.is_infinity()) sum = sum.doubled();
        },
        [&](const Contribution& part, size_t index) { sum.add(load<Point>(&part.results[index * sizeof(Point)])); });
    return sum;
  }

  template <class Maker>
  static void make_points(Op& op, const Span& out, const Maker& maker) {
    const MakePoints<G, Maker> kernel{maker, op.write<AffineOf<G>>(out), out.size() / sizeof(AffineOf<G>)};
    op.for_each(kernel.threads(), kernel);
  }
};

}  // namespace zks
