#include "msm/checks.hpp"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(SmallScalars);

constexpr ScalarWidth kIntegers[] = {{1}, {2}, {4}, {8}, {16}, {1, true}, {2, true}, {4, true}, {8, true}, {16, true}};

// Random ones, after the least and the greatest, signed or not.
Data integers(size_t bytes, size_t count) {
  Data data = random_bytes(bytes, count * bytes);
  for (size_t i = 0; i < 4; ++i) std::fill_n(&data[i * bytes], bytes, i % 2 * 0xff);
  data[3 * bytes - 1] = 0x80;
  data[4 * bytes - 1] = 0x7f;
  return data;
}

// A negative one is the order less its magnitude.
Data widened(GroupId group, const Data& narrow, ScalarWidth width) {
  std::vector<U256> values;
  for (size_t at = 0; at < narrow.size(); at += width.bytes) {
    const bool is_negative = width.is_signed && narrow[at + width.bytes - 1] >= 0x80;
    Data bytes = part(narrow, at, width.bytes);
    bytes.resize(kScalar, is_negative ? 0xff : 0);
    values.push_back(wrapping_add(load<U256>(bytes.data()), is_negative ? order_of(group) : U256{}));
  }
  return plain(values);
}

TEST_P(SmallScalars, IntegersInEveryGroup) {
  for (const GroupId group : kAllGroups) {
    const Data points = random_points(group, 1, 41);
    for (const ScalarWidth width : kIntegers) {
      const Data scalars = integers(width.bytes, 41);
      EXPECT_TRUE(same(run(streams(1), {.group = group, .points = host(points), .width = width}, {host(scalars)}),
                       reference_msm(group, points, widened(group, scalars, width))))
          << width.bytes;
    }
  }
}

TEST_P(SmallScalars, GoToBasesInAnyLayoutWithOrWithoutATable) {
  constexpr size_t kLength = 157;
  const CudaStreams set = streams(3);
  const Data points = random_points(kBn254G1, 1, kLength + 3);
  for (const Placement placement : {Placement::kSharded, Placement::kReplicated, Placement::kCyclic}) {
    for (const size_t rows : {0, 5}) {
      const Bases bases(set, kBn254G1, host(points), {.placement = placement, .table_bytes = rows * points.size()});
      for (const ScalarWidth width : {ScalarWidth{1}, {2, true}, {16, true}}) {
        const Data scalars = integers(width.bytes, 2 * kLength);
        const Data expected =
            reference_batch(kBn254G1, part(points, 3 * 64, kLength * 64), widened(kBn254G1, scalars, width), 2);
        MsmRequest request{.group = kBn254G1, .bases = &bases, .range = {3, kLength}, .batch = 2, .width = width};
        ASSERT_TRUE(same(run(set, request, {host(scalars)}), expected));
        ASSERT_TRUE(same(run(set, request, {upload(*set[2], scalars)}), expected));
        const ShardedVector vector = dealt(set, 2 * kLength, {3, 0, 1}, width.bytes);
        redistribute(vector, {{host(scalars)}});
        request.scalar_runs = vector.runs;
        ASSERT_TRUE(same(run(set, request, vector.shards), expected));
      }
    }
  }
}

TEST_P(SmallScalars, EveryBoundHoldsToItsLastValue) {
  const CudaStreams set = streams(2);
  const Data points = random_points(kBn254G1, 1, 3);
  const Bases bases(set, kBn254G1, host(points), {.placement = Placement::kCyclic, .table_bytes = 4 * points.size()});
  U256 limit = small(2);
  for (uint32_t bound = 1; bound < 256; ++bound, limit = limit.doubled()) {
    const MsmRequest request{.group = kBn254G1, .bases = &bases, .range = {0, 3}, .width = {.bound = bound}};
    const Data within = plain({limit.minus(small(1)), limit.halved(), small(0)});
    ASSERT_TRUE(same(run(set, request, {host(within)}), reference_msm(kBn254G1, points, within))) << bound;
    ASSERT_TRUE(fails([&] { run(set, request, {host(plain({small(1), limit, small(0)}))}); }, Status::kInvalidArgument,
                      {"a scalar has " + std::to_string(bound + 1) + " bits"}));
  }
}

}  // namespace
}  // namespace zks::test
