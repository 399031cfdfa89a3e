#include "ops/small_msm/small_msm.hpp"

#include <numeric>

#include "ops/msm/msm.hpp"
#include "ops/small_msm/table.hpp"
#include "support/known_setup.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(SmallMsm);
ZKS_SHARDED_SUITE(ShardedSmallMsm);

constexpr size_t kScalar = sizeof(U256);
constexpr size_t kPoint = 64;
using Lengths = std::vector<size_t>;

Data plain(const std::vector<U256>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * kScalar};
}

Data reference_sums(GroupId group, const Data& points, const Data& scalars, const Lengths& lengths, bool own_bases) {
  const size_t bytes = point_bytes(group);
  std::vector<Data> sums;
  size_t first = 0;
  for (const size_t length : lengths) {
    sums.push_back(length == 0 ? Data(bytes)
                               : reference_msm(group, part(points, own_bases ? first * bytes : 0, length * bytes),
                                               part(scalars, first * kScalar, length * kScalar)));
    first += length;
  }
  return joined(sums);
}

// The request's bases are `points` unless it has multiples.
Data run(StreamSet set, SmallMsmRequest request, const Span& points, const std::vector<Span>& scalars,
         ScalarForm form = ScalarForm::kPlain) {
  if (request.multiples == nullptr) request.points = {&points, 1};
  request.scalars = scalars;
  request.form = form;
  Data results(request.batch * point_bytes(request.group), 0xee);
  small_msms(set, request, host(results));
  return results;
}

TEST_P(SmallMsm, SpecialPointsAndScalarsInEveryGroup) {
  constexpr size_t kLength = 6;
  const CudaStreams set = streams(1);
  for (const GroupId group : groups_with<SmallMsmTable>()) {
    const U256 order = order_of(group);
    const U256 one = U256::from_u64(1);
    const U256 minus_one = order.minus(one);
    const Data points =
        joined({reference_multiples(group, plain({one, one, minus_one, {}})), random_points(group, 1, 2)});
    const Data full = random_bytes(3, kScalar);
    const Data scalars =
        joined({random_bytes(2, kLength * kScalar), Data(kLength * kScalar), joined(std::vector(kLength, full)),
                joined({full, Data(kScalar), full, full, Data(64)}), plain({one, one, {}, one, minus_one, order}),
                Data(kLength * kScalar, 0x88), Data(kLength * kScalar, 0xff), plain(std::vector(kLength, minus_one))});
    const Data expected = reference_sums(group, points, scalars, Lengths(8, kLength), false);
    EXPECT_TRUE(same(run(set, {.group = group, .batch = 8}, host(points), {host(scalars)}), expected));
    const Multiples multiples(set, group, host(points), 64 * points.size());
    EXPECT_TRUE(same(run(set, {.group = group, .multiples = &multiples, .batch = 8}, {}, {host(scalars)}), expected));

    const Data logs = random_elements(entry_of(group).scalars, 4, 3);
    EXPECT_TRUE(same(run(set, {.group = group, .batch = 3}, host(generator_of(group)), {host(logs)}, {}),
                     times_generator(group, logs)));
    run(set, {.group = group, .batch = 8}, host(random_bytes(5, points.size())), {host(scalars)});
  }
}

TEST_P(SmallMsm, TablesOfEveryShape) {
  const CudaStreams set = streams(1);
  const Data points = random_points(kBn254G1, 1, 3);
  const Data scalars = joined({random_bytes(2, 3 * kScalar), plain(std::vector(3, order_of(kBn254G1).halved()))});
  const Data expected = reference_sums(kBn254G1, points, scalars, {3, 3}, false);
  std::set<std::pair<uint32_t, uint32_t>> shapes;
  for (size_t times = 2; times < 3000; times += times / 2) {
    const Multiples multiples(set, kBn254G1, host(points), times * points.size());
    EXPECT_LE(multiples.on(*set[0]).size(), times * points.size());
    shapes.emplace(multiples.windows().bits, multiples.windows().rows);
    EXPECT_TRUE(same(run(set, {.group = kBn254G1, .multiples = &multiples, .batch = 2}, {}, {host(scalars)}), expected))
        << times;
  }
  EXPECT_GE(shapes.size(), 10U);
}

TEST_P(ShardedSmallMsm, UnequalLengthsWithOperandsAnywhere) {
  const CudaStreams set = streams(3);
  const Lengths lengths{0, 7, 1, 33, 0, 1025, 2, 0};
  const size_t total = std::reduce(lengths.begin(), lengths.end());
  const Data points = joined(std::vector(total / 12, random_points(kBn254G1, 1, 12)));
  // Short scalars keep the long MSM quick.
  Data scalars = random_bytes(2, total * kScalar);
  for (size_t i = 50; i < total - 5; ++i) std::fill_n(&scalars[i * kScalar + 1], kScalar - 1, 0);
  const std::vector<Span> shards = even_shards(set, total, kScalar);
  scatter(host(scalars), {}, shards);
  const Multiples multiples(set, kBn254G1, upload(*set[1], points), 2 * points.size());

  for (const bool own_bases : {false, true}) {
    const Data expected = reference_sums(kBn254G1, points, scalars, lengths, own_bases);
    SmallMsmRequest request{.group = kBn254G1, .batch = lengths.size(), .lengths = lengths, .own_bases = own_bases};
    EXPECT_TRUE(same(run(set, request, upload(*set[2], points), shards), expected));
    request.multiples = &multiples;
    request.scalars = shards;
    request.form = ScalarForm::kPlain;
    const Span results = Span::allocate(*set[2], expected.size());
    small_msms(set, request, results);
    EXPECT_TRUE(same(download(results), expected));
  }
}

// Zeros keep it quick, and are still enough scalars for every stream.
TEST_P(ShardedSmallMsm, ALargeBatchOfTheOrdinaryCallIsSpread) {
  constexpr size_t kLength = 256;
  constexpr size_t kBatch = 520;
  const CudaStreams set = streams(3);
  const Data points = random_points(kBn254G1, 1, kLength + 2);
  Data scalars(kBatch * kLength * kScalar);
  std::vector<Data> sums;
  for (size_t i = 0; i < kBatch; ++i) {
    scalars[(i * kLength + i % kLength) * kScalar] = 1;
    sums.push_back(part(points, (2 + i % kLength) * kPoint, kPoint));
  }
  const Bases bases(set, kBn254G1, host(points), {.table_bytes = 4 * points.size()});
  const Span on_host = host(scalars);
  const MsmRequest request{.group = kBn254G1,
                           .bases = &bases,
                           .range = {2, kLength},
                           .scalars = {&on_host, 1},
                           .form = ScalarForm::kPlain,
                           .batch = kBatch};
  for (const auto& stream : set) stream->device().account().reset_peak();
  const PendingMsm pending(set, request);
  const Data results(kBatch * kPoint);
  pending.wait(host(results));
  EXPECT_TRUE(pending.is_done());
  EXPECT_TRUE(same(results, joined(sums)));
  for (const auto& stream : set) EXPECT_GT(stream->device().account().usage().peak, scalars.size() / 4);
}

TEST(StrictSmallMsm, RunsInPiecesWhenMemoryIsShort) {
  constexpr size_t kBatch = 1100;
  Strict strict({.memory_bytes = 400 << 10});
  const CudaStreams set = strict.streams({0});
  const Data points = joined(std::vector(kBatch / 11, random_points(kBn254G1, 1, 11)));
  const Data ones = plain(std::vector(kBatch, U256::from_u64(1)));
  const Span scalars = host(ones);
  const Data results(points.size());
  msm(set,
      {.group = kBn254G1,
       .points = host(points),
       .scalars = {&scalars, 1},
       .form = ScalarForm::kPlain,
       .batch = kBatch,
       .own_bases = true},
      host(results));
  EXPECT_TRUE(same(results, points));
}

TEST(StrictSmallMsm, MisfitsAreErrors) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Data points(4 * kPoint);
  const Data scalars(6 * kScalar);
  const auto refuses = [&](SmallMsmRequest request, const Lengths& lengths, Status status, const char* words) {
    request.lengths = lengths;
    EXPECT_TRUE(fails([&] { run(set, request, host(points), {host(scalars)}); }, status, {words}));
  };
  const SmallMsmRequest two{.group = kBn254G1, .batch = 2};
  refuses(two, {}, Status::kLengthMismatch, "2 MSMs of 4 bases need 8");
  refuses(two, {1, 5}, Status::kLengthMismatch, "lengths[1] is 5");
  refuses(two, {1, 4}, Status::kLengthMismatch, "add up to 5");
  refuses(two, {2, 2, 2}, Status::kLengthMismatch, "lengths has length 3");
  refuses({.group = kBn254G1, .batch = 2, .own_bases = true}, {3, 3}, Status::kLengthMismatch, "separate bases");
  refuses({.group = kBn254G2, .batch = 3}, {}, Status::kUnsupported, "needs a G1");
  const Multiples elsewhere(strict.streams({1}), kBn254G1, host(points), 1 << 10);
  refuses({.group = kBn254G1, .multiples = &elsewhere, .batch = 2}, {3, 3}, Status::kWrongDevice, "device 1");
  EXPECT_TRUE(fails([&] { Multiples(set, kBn254G1, host(points), 511); }, Status::kInvalidArgument, {"at least 512"}));
}

}  // namespace
}  // namespace zks::test
