// Plans and index arithmetic at sizes that only a GPU can run.
#include "ops/msm/plan.hpp"

#include "support/rig.hpp"

namespace zks::test {
namespace {

constexpr MsmMachine kH100{Backend::kCuda, 132, 227 << 10, KernelSet::kHopper};

void check_plan(const MsmShape& shape, MsmMachine machine) {
  const size_t budget = default_scratch_budget(shape.length);
  const MsmPlan plan = plan_msm(shape, machine, budget);
  const Windows& windows = plan.windows;
  ASSERT_LE(plan.total_bytes(), budget);
  ASSERT_GE((windows.sets * windows.narrow_bits + windows.wide_sets) * windows.rows, shape.scalar_bits);
  ASSERT_LT(plan.chunk * plan.msms_per_launch * windows.rows * windows.sets, size_t{kNegative});
  ASSERT_LT(plan.buckets(plan.msms_per_launch) + plan.max_slots, size_t{kNegative} - 1);
  ASSERT_LE(plan.fine_bits, std::min(kMaxSortBits, windows.log_unit()));
  ASSERT_LE(windows.bits(0) - 1 - plan.fine_bits, kMaxSortBits);
  ASSERT_LE(plan.buckets(1) >> plan.fine_bits, kMaxBinsPerMsm);
}

TEST(MsmPlan, IndexesAndTheSortFitAtEverySize) {
  for (uint32_t log_length = 0; log_length <= 32; ++log_length) {
    for (const size_t point_bytes : {64, 96, 192}) {
      for (const MsmMachine machine : {kH100, MsmMachine{Backend::kCuda, 40, 64 << 10}}) {
        SCOPED_TRACE(log_length);
        check_plan({255, point_bytes, pow2(log_length), 1}, machine);
        check_plan({253, point_bytes, pow2(log_length) + 1, 5000, 1, true, true, true, true}, machine);
        check_plan({254, point_bytes, pow2(log_length), 3, choose_table_rows(254, pow2(log_length), 100)}, machine);
      }
    }
  }
}

TEST(MsmPlan, ScratchFor2To24StaysUnder4GiB) {
  for (const size_t point_bytes : {64, 96, 128, 192}) {
    const MsmShape from_host{255, point_bytes, 1 << 24, 1, 1, false, true, true, true};
    EXPECT_LT(plan_msm(from_host, kH100, default_scratch_budget(1 << 24)).total_bytes(), size_t{4} << 30);
  }
}

TEST(MsmPlan, ShrinksToAnyBudgetThatTheSmallestChunkFits) {
  for (const MsmShape& shape : {MsmShape{254, 64, 1 << 24, 1}, MsmShape{255, 96, 1 << 24, 1}}) {
    for (size_t budget = plan_msm(shape, kH100, 0).total_bytes(); budget < (size_t{8} << 30); budget *= 2) {
      EXPECT_LE(plan_msm(shape, kH100, budget).total_bytes(), budget);
    }
  }
}

TEST(MsmPlan, HasWindowsOnlyForTheBitsThatAreThere) {
  const auto windows_for = [](ScalarWidth width) {
    return plan_msm({.scalar_bits = 254, .point_bytes = 64, .length = 1 << 22, .msms = 1, .width = width}, kH100,
                    SIZE_MAX)
        .windows.sets;
  };
  EXPECT_EQ(windows_for({.bytes = 1}), 1U);
  EXPECT_EQ(windows_for({.bytes = 8}), 4U);
  EXPECT_EQ(windows_for({.bound = 64}), 4U);
}

TEST(MsmPlan, WavesTakeEveryGroupOnceAndFitTheirScratch) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  std::mt19937 random(1);
  for (const uint32_t longest : {7U, 8U, 40U, Cutting::kMaxLength}) {
    std::vector<Piece> pieces(3000);
    uint32_t entries = 0;
    for (Piece& piece : pieces) entries += piece.length = random() % (longest + 1);
    std::ranges::sort(pieces, std::greater(), &Piece::length);
    const Totals totals{.pieces = static_cast<uint32_t>(pieces.size())};
    const GroupPlan plan{.wave_groups = 100, .waves = entries / kGroupEntries / 100 + 1};
    const Span listed = Span::allocate(*set[0], pieces.size() * sizeof(Piece));
    const Span counted = Span::allocate(*set[0], sizeof(totals));
    const Span made = Span::allocate(*set[0], sizeof(GroupIndex));
    copy(*set[0], listed, Span::pageable(pieces.data(), listed.size()));
    copy(*set[0], counted, Span::pageable(&totals, sizeof(totals)));
    Op op(*set[0], Length::kShort);
    op.for_each_block(IndexGroups::grid(),
                      IndexGroups{op.read<Piece>(listed), op.read<Totals>(counted), op.write<GroupIndex>(made), plan});
    const auto index = load<GroupIndex>(download(made).data());

    uint32_t piece = 0;
    uint32_t group = 0;
    for (uint32_t number = 0; number < plan.waves; ++number) {
      const Wave wave = index.wave(number);
      ASSERT_EQ(std::pair(wave.first_piece, wave.first_group), std::pair(piece, group));
      for (; piece < wave.end_piece; ++piece) {
        const uint32_t groups = pieces[piece].length / kGroupEntries;
        for (uint32_t i = 0; i < groups; ++i, ++group) {
          ASSERT_EQ(index.first_group_of(piece, groups) + i, group);
          ASSERT_EQ(std::pair(index.place_of(group).piece, index.place_of(group).group_in_piece), std::pair(piece, i));
        }
      }
      ASSERT_EQ(wave.end_group, group);
      ASSERT_LE(round_up(wave.end_group - wave.first_group, kWarpLanes), plan.sums_bytes(1));
    }
    EXPECT_EQ(piece, pieces.size());
  }
}

// The shared memory of a multiprocessor and of a block on sm_75, sm_80, sm_86 (as on 89 and 120) and sm_90.
TEST(MsmPlan, SeveralBlocksOfTheSortShareAMultiprocessorOnEveryCard) {
  const std::tuple<size_t, size_t, size_t> cards[] = {{64, 64, 2}, {164, 163, 2}, {100, 99, 3}, {228, 227, 3}};
  for (const auto& [multiprocessor_kib, block_kib, blocks] : cards) {
    const MsmPlan plan = plan_msm({254, 64, 1 << 18, 1}, {Backend::kCuda, 80, block_kib << 10}, SIZE_MAX);
    EXPECT_LE(blocks * sort_tile_bytes(plan.sort_tile), multiprocessor_kib << 10) << block_kib;
  }
}

TEST(MsmPlan, NoDistributionNeedsMoreSlotsThanPlanned) {
  for (const uint32_t most : {100U, 5000U, 1U << 20, 1U << 30}) {
    const Cutting cutting{1000, 0, Buckets::kEmpty};
    for (const uint32_t entries : {most, most / 3, most / 100}) {
      const uint32_t cap = cutting.cap(entries);
      for (const uint32_t size : {cap + 1, 2 * cap + 1, 3 * cap, entries + 1}) {
        const BucketCut cut{0, 0, size, cap, Buckets::kEmpty};
        EXPECT_LE(uint64_t{entries / size} * cut.slots(), cutting.max_slots(most));
      }
    }
  }
}

TEST(MsmPlan, StripesCountAndLocateTheSameItems) {
  const Stripes stripes{7, {2, 3}};
  for (size_t global = 0, local = 0; global < 50; ++global) {
    EXPECT_EQ(stripes.count_before(global), local);
    if (global % 7 >= 2 && global % 7 < 5) {
      EXPECT_EQ(stripes.global(local++), global);
    }
  }
}

}  // namespace
}  // namespace zks::test
