// Plans that only large inputs get, forced on small ones so that special cases can reach their kernels.
#include "ops/msm/table.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(MsmSteps);

constexpr size_t kLength = 3700;

MsmPlan forced_plan(GroupId group, const Stream& stream, uint32_t tile = kLargeSortTile) {
  MsmPlan plan = plan_msm({scalar_bits(group), point_bytes(group), kLength, 1}, {Backend::kCpu, 1}, SIZE_MAX);
  EXPECT_GT(plan.affine_threads, 0U);
  if (stream.device().properties().shared_memory_per_block >= sort_tile_bytes(tile)) plan.sort_tile = tile;
  return plan;
}

Data run_steps(Stream& stream, GroupId group, const Span& scratch, const Data& points, const Data& scalars,
               uint32_t tile = kLargeSortTile) {
  const MsmPlan plan = forced_plan(group, stream, tile);
  const Span results = Span::allocate(stream, plan.result_bytes);
  const MsmTable& steps = table_for<MsmTable>(group);
  steps.accumulate(
      stream, plan, scratch,
      {upload(stream, scalars), ScalarForm::kPlain, upload(stream, points), kLength, 1, 0, 0, Buckets::kEmpty});
  steps.reduce(stream, plan, scratch, 1, results);
  Contribution contribution{std::vector<std::byte>(results.size()), plan.windows, false, 0, 1};
  copy(stream, Span::pageable(contribution.results.data(), results.size()), results);
  Data sum(point_bytes(group));
  steps.finish({&contribution, 1}, host(sum));
  return sum;
}

TEST_P(MsmSteps, BatchedAffineAdditionsTakeSpecialPointsOverStaleScratch) {
  for (const GroupId group : kAllGroups) {
    std::mt19937_64 random(1);
    const U256 order = order_of(group);
    const U256 logs[] = {U256{}, U256::from_u64(1), order.minus(U256::from_u64(1)), U256::from_u64(2),
                         U256::from_u64(9)};
    const auto* first = reinterpret_cast<const uint8_t*>(logs);
    const Data choices = reference_multiples(group, {first, first + sizeof(logs)});
    std::vector<Data> drawn(kLength);
    for (Data& point : drawn)
      point = part(choices, random() % std::size(logs) * point_bytes(group), point_bytes(group));
    const Data points = joined(drawn);
    // Short scalars keep this quick, and still make long buckets.
    Data scalars(kLength * sizeof(U256));
    for (size_t i = 0; i < kLength; ++i) store(&scalars[i * sizeof(U256)], static_cast<uint32_t>(random()));
    const Data expected = reference_msm(group, points, scalars);

    const Span scratch = Span::allocate(stream(), forced_plan(group, stream()).scratch.end);
    EXPECT_TRUE(same(run_steps(stream(), group, scratch, points, scalars), expected));
    for (const uint32_t tile : {kTinySortTile, kSmallSortTile})
      EXPECT_TRUE(same(run_steps(stream(), group, scratch, points, scalars, tile), expected));
    run_steps(stream(), group, scratch, random_bytes(2, points.size()), scalars);
    copy(stream(), scratch, host(random_bytes(3, scratch.size())));
    EXPECT_TRUE(same(run_steps(stream(), group, scratch, points, scalars), expected));
  }
}

}  // namespace
}  // namespace zks::test
