// Plans and index arithmetic at sizes that only a GPU can run.
#include "math/field/babybear.hpp"
#include "ops/ntt/kernels.hpp"
#include "ops/ntt/table.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

constexpr Machine kH100{132, 227 << 10};
constexpr Machine kSmallCard{40, 64 << 10};

void check_schedule(Workload work, Tuning tuning, Machine machine) {
  uint32_t next_stage = work.first_stage;
  for (const Pass& pass : schedule_passes(Network::kCooleyTukey, work, tuning, machine)) {
    ASSERT_EQ(pass.first_stage, next_stage);
    next_stage += pass.stages;
    ASSERT_EQ(pass.inner, work.width << (work.log_size - next_stage));
    ASSERT_LE(pass.log_tile(), tuning.max_log_tile);
    ASSERT_LE(tuning.shared_bytes(pass.log_tile()), machine.shared_memory_per_block);
    ASSERT_LE(pass.round_count, Pass::kMaxRounds);
    ASSERT_EQ(pass.round_count == 0, pass.stages < tuning.log_values);
    uint32_t left = pass.round_count == 0 ? 0 : pass.stages;
    for (const Round round : std::span(pass.rounds, pass.round_count)) {
      ASSERT_LE(round.shift + tuning.log_values, pass.stages);
      if (round.stages == 0) continue;
      ASSERT_EQ(round.shift + round.stages, left);
      left = round.shift;
    }
    ASSERT_EQ(left, 0U);
  }
  ASSERT_EQ(next_stage, work.log_size);
}

TEST(Schedule, EveryStageRunsOnceInTilesThatFit) {
  for (const FieldId field : kTransformFields) {
    const Tuning tuning = table_for<NttTable>(field).tuning();
    for (uint32_t log_size = 0; log_size <= 36; ++log_size) {
      for (const auto& [columns, width] : {std::pair<size_t, size_t>{1, 1}, {300, 1}, {1, 2}, {1, 7}, {1, 300}}) {
        for (const Machine machine : {kH100, kSmallCard}) {
          SCOPED_TRACE(testing::Message()
                       << tuning.element_bytes << " bytes, 2^" << log_size << " x " << columns << " x " << width);
          check_schedule({log_size, 0, columns, width}, tuning, machine);
          check_schedule({log_size, log_size / 2, columns, width}, tuning, machine);
          if (tuning.element_bytes == 4) check_schedule({log_size, 0, columns, width, true, true}, tuning, machine);
        }
      }
    }
  }
}

TEST(Schedule, SlicedPassesRunEveryStageOnceWithOneProductBetweenTheParts) {
  for (uint32_t log_size = 0; log_size <= 32; ++log_size) {
    for (uint32_t first_stage = 0; can_be_sliced(log_size, first_stage); ++first_stage) {
      uint32_t next_stage = first_stage;
      for (const Pass& pass : schedule_sliced_passes(Network::kCooleyTukey, {log_size, first_stage, 1, 1}, false)) {
        ASSERT_EQ(pass.first_stage, next_stage);
        ASSERT_LE(pass.first_stage + pass.stages, log_size);
        const uint32_t stages = pass.slicing.applies ? pass.slicing.stages : pass.stages;
        ASSERT_TRUE(stages == Slicing::kLogPoints || next_stage == first_stage);
        ASSERT_EQ(pass.inner, pow2(log_size - next_stage - pass.stages));
        next_stage += stages;
        ASSERT_EQ(pass.slicing.factors == Factors::kBetween, next_stage == log_size - lower_stages_of(log_size));
        ASSERT_EQ(pass.slicing.reduces, next_stage == log_size);
      }
      ASSERT_EQ(next_stage, log_size);
    }
  }
}

TEST(Schedule, SmallFieldsFinish2To24InTwoPasses) {
  EXPECT_EQ(schedule_passes(Network::kCooleyTukey, {24, 0, 1, 1}, tuning_for<4>(), kH100).size(), 2U);
}

TEST(Schedule, TheLastElementOfABatchPast2To32IsAddressed) {
  constexpr uint64_t kColumns = 5000;
  Strict strict;
  const CudaStreams set = strict.streams({0});
  Op op(*set[0], Length::kShort);
  const WriteView<BabyBear> origin = op.write<BabyBear>(Span::allocate(*set[0], 4));
  for (const Pass& pass : schedule_passes(Network::kCooleyTukey, {20, 0, kColumns, 1}, tuning_for<4>(), kH100)) {
    const PassSide<BabyBear> side{origin, 1 << 20, pass.inner << pass.stages, pass.inner, false};
    const PassArguments<BabyBear> args{.pass = pass, .out = side, .columns = kColumns, .log_outers = pass.first_stage};
    const auto last = args.place((kColumns << pass.first_stage) - 1, pass.inner - 1);
    const auto address = reinterpret_cast<uintptr_t>(args.address(side, last, (1U << pass.stages) - 1));
    EXPECT_EQ((address - reinterpret_cast<uintptr_t>(origin.get())) / 4, (kColumns << 20) - 1);
  }
}

}  // namespace
}  // namespace zks::test
