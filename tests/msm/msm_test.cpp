#include <ranges>

#include "math/curve/bls12_381.hpp"
#include "msm/checks.hpp"
#include "ops/msm/points.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(Msm);
ZKS_SHARDED_SUITE(ShardedMsm);

TEST_P(Msm, EveryLengthUpTo600) {
  const CudaStreams set = streams(1);
  const Data points = random_points(kBn254G1, 1, 600);
  const Data scalars = random_bytes(2, 600 * kScalar);
  const Bases bases(set, kBn254G1, host(points), {});
  const Span on_device = upload(stream(), scalars);
  // Each expected sum is the one before plus one more term.
  Data expected(64);
  for (size_t length = 0; length <= 600; ++length) {
    if (length > 0) {
      expected = reference_msm(kBn254G1, joined({expected, part(points, 64 * (length - 1), 64)}),
                               joined({plain({small(1)}), part(scalars, kScalar * (length - 1), kScalar)}));
    }
    ASSERT_TRUE(same(run(set, {kBn254G1, &bases, {0, length}}, {on_device.slice(0, length * kScalar)}), expected))
        << length;
  }
}

TEST_P(Msm, BothSidesOfEveryChangeOfPlan) {
  constexpr size_t kMost = 65537;
  const CudaStreams set = streams(1);
  const Data points = random_points(kBn254G1, 1, kMost);
  const Data scalars = random_bytes(2, kMost * kScalar);
  const Bases bases(set, kBn254G1, host(points), {});
  std::set<size_t> lengths{kSmallSortTile, kSmallSortTile + 1, 65535, 65536, kMost};
  const auto choices = [](size_t length) {
    const MsmPlan plan = plan_msm({254, 64, length, 1}, {Backend::kCuda, 1}, SIZE_MAX);
    return std::pair(plan.windows.sets, plan.fine_bits);
  };
  for (size_t low = 600; choices(low) != choices(kMost);) {
    low = *std::ranges::partition_point(std::views::iota(low, kMost),
                                        [&](size_t length) { return choices(length) == choices(low); });
    lengths.insert({low - 1, low});
  }
  for (const size_t length : lengths) {
    const Data own = part(scalars, 0, length * kScalar);
    ASSERT_TRUE(same(run(set, {kBn254G1, &bases, {0, length}}, {host(own)}), reference_batch(kBn254G1, points, own, 1)))
        << length;
  }
}

TEST_P(Msm, SpecialPointsAndScalarsInEveryGroup) {
  const CudaStreams set = streams(1);
  for (const GroupId group : kAllGroups) {
    const U256 order = order_of(group);
    const U256 minus_one = order.minus(small(1));
    const Data special = reference_multiples(group, plain({small(1), small(0), small(2)}));
    EXPECT_TRUE(same(run(set, group, special, plain({small(1), small(5), small(3)})),
                     reference_multiples(group, plain({small(7)}))));

    constexpr size_t kLength = 300;
    std::mt19937_64 random(1);
    const auto drawn = [&](const std::vector<U256>& choices) {
      std::vector<U256> values(kLength);
      for (U256& value : values) value = choices[random() % choices.size()];
      return plain(values);
    };
    const U256 full = load<U256>(random_bytes(3, kScalar).data());
    const U256 all_ones = U256{}.minus(small(1));
    const Data base_sets[] = {random_points(group, 1, kLength), reference_multiples(group, drawn({small(1)})),
                              reference_multiples(group, drawn({small(1), minus_one, small(0)}))};
    const Data scalars =
        joined({random_bytes(2, kLength * kScalar), drawn({small(0)}), drawn({small(1)}), drawn({minus_one}),
                drawn({full}), drawn({small(0), small(1), minus_one}), drawn({small(255), small(128), small(17)}),
                drawn({all_ones, order, order.doubled(), order.halved(), order.minus(order.halved())})});
    for (const Data& points : base_sets) {
      EXPECT_TRUE(same(run(set, {.group = group, .points = host(points), .batch = 8}, {host(scalars)}),
                       reference_batch(group, points, scalars, 8)));
    }
  }
}

TEST_P(Msm, MontgomeryScalarsTablesAndChunksInEveryGroup) {
  const CudaStreams set = streams(1);
  for (const GroupId group : kAllGroups) {
    constexpr size_t kLength = 2500;
    const FieldId field = entry_of(group).scalars;
    const Data points = random_points(group, 1, kLength);
    const Data montgomery = random_elements(field, 2, kLength);
    const Data scalars = reference_map(field, OracleOp::OracleMul, montgomery, plain(std::vector(kLength, small(1))));
    const Data expected = reference_msm(group, points, scalars);
    const MsmRequest unresident{.group = group, .points = upload(stream(), points)};
    EXPECT_TRUE(same(run(set, unresident, {host(montgomery)}, ScalarForm::kMontgomery), expected));

    const DeviceProperties& device = stream().device().properties();
    MsmRequest chunked = unresident;
    chunked.scratch_limit = plan_msm({scalar_bits(group), point_bytes(group), kLength, 1, 1, false, true},
                                     {stream().driver().backend(), device.multiprocessors, 0, device.kernels}, 0)
                                .total_bytes();
    EXPECT_TRUE(same(run(set, chunked, {host(scalars)}), expected));
    chunked.scratch_limit /= 4;
    EXPECT_TRUE(
        fails([&] { run(set, chunked, {host(scalars)}); }, Status::kOutOfMemory, {"scratch_limit", "smallest chunk"}));

    const Data few = part(points, 0, 200 * point_bytes(group));
    for (const size_t rows : {3, 40}) {
      const Bases bases(set, group, host(few), {.table_bytes = rows * few.size()});
      EXPECT_TRUE(bases.rows() > 1 && bases.rows() <= rows);
      const Data own = part(scalars, 0, 190 * kScalar);
      EXPECT_TRUE(same(run(set, {group, &bases, {10, 190}}, {host(own)}),
                       reference_msm(group, part(few, 10 * point_bytes(group), 190 * point_bytes(group)), own)));
    }
  }
}

TEST_P(Msm, TheDeviceJoinsALargeBatchInEveryGroup) {
  constexpr size_t kBatch = 35;
  const Data scalars = random_bytes(2, kBatch * 2 * kScalar);
  for (const GroupId group : kAllGroups) {
    const Data points = random_points(group, 1, 2);
    EXPECT_TRUE(same(run(streams(1), {.group = group, .points = host(points), .batch = kBatch}, {host(scalars)}),
                     reference_batch(group, points, scalars, kBatch)));
  }
}

TEST_P(Msm, OneBucketMayHoldEverything) {
  constexpr size_t kLength = 20001;
  const Data points = random_points(kBn254G1, 1, kLength);
  const Data scalars = joined(std::vector<Data>(kLength, random_bytes(2, kScalar)));
  const Data expected = reference_msm(kBn254G1, points, scalars);
  for (const size_t limit : {size_t{0}, size_t{12} << 20}) {
    EXPECT_TRUE(
        same(run(streams(1), {.group = kBn254G1, .points = host(points), .scratch_limit = limit}, {host(scalars)}),
             expected));
  }
}

TEST_P(Msm, FixedBaseMultiples) {
  for (const GroupId group : kAllGroups) {
    const Data scalars =
        joined({random_bytes(1, 50 * kScalar), plain({small(0), small(1), order_of(group), U256{}.minus(small(1))})});
    const Span points = Span::allocate(stream(), 54 * point_bytes(group));
    multiply_fixed_base(stream(), group, points, host(reference_multiples(group, plain({small(1)}))), host(scalars),
                        ScalarForm::kPlain);
    EXPECT_TRUE(same(download(points), reference_multiples(group, scalars)));
  }
}

TEST_P(Msm, GarbageBasesEndInSomePointAndHarmNothing) {
  const CudaStreams set = streams(1);
  for (const GroupId group : kAllGroups) {
    const Data scalars = random_bytes(2, 100 * kScalar);
    run(set, group, random_bytes(1, 100 * point_bytes(group)), scalars);
    run(set, group, Data(100 * point_bytes(group), 0xff), scalars);
    const Data points = random_points(group, 1, 100);
    EXPECT_TRUE(same(run(set, group, points, scalars), reference_msm(group, points, scalars)));
  }
}

TEST_P(Msm, MismatchedLengthsAreErrors) {
  const CudaStreams set = streams(1);
  const Data points = random_points(kBn254G1, 1, 5);
  const Bases bases(set, kBn254G1, host(points), {});
  const Data scalars(4 * kScalar);
  EXPECT_TRUE(
      fails([&] { run(set, kBn254G1, points, scalars); }, Status::kLengthMismatch, {"scalars has length 4", "5"}));
  EXPECT_TRUE(
      fails([&] { run(set, {kBn254G1, &bases, {2, 4}}, {host(scalars)}); }, Status::kLengthMismatch, {"out of range"}));
  EXPECT_TRUE(
      fails([&] { run(set, {kBn254G2, &bases, {0, 4}}, {host(scalars)}); }, Status::kInvalidArgument, {"group"}));
}

TEST_P(ShardedMsm, OneAnswerOnAnyNumberOfShards) {
  constexpr size_t kLength = 700;
  const Data points = random_points(kBn254G1, 1, kLength);
  const Data scalars = random_bytes(2, 2 * kLength * kScalar);
  for (const size_t members : {1, 2, 3, 4, 8}) {
    const CudaStreams set = streams(members);
    const Bases sharded(set, kBn254G1, host(points), {Placement::kSharded});
    const Bases tabled(set, kBn254G1, upload(*set.back(), points),
                       {.placement = Placement::kSharded, .table_bytes = 2 * points.size()});
    const Bases replicated(set, kBn254G1, host(points), {Placement::kReplicated});
    for (const Interval range : {Interval{0, kLength}, {0, 3}, {123, 401}}) {
      const Data own = part(scalars, 0, 2 * range.size * kScalar);
      const Data expected = reference_batch(kBn254G1, part(points, range.begin * 64, range.size * 64), own, 2);
      const std::vector<Span> shards = even_shards(set, 2 * range.size, kScalar);
      scatter(host(own), {}, shards);
      for (const std::vector<Span>& sources : {{host(own)}, {upload(*set.back(), own)}, shards}) {
        for (const Bases* bases : {&sharded, &tabled, &replicated}) {
          ASSERT_TRUE(
              same(run(streams(members), {.group = kBn254G1, .bases = bases, .range = range, .batch = 2}, sources),
                   expected))
              << members;
        }
      }
    }
    const Bases three(set, kBn254G1, host(part(points, 0, 3 * 64)), {Placement::kSharded});
    const Data own = part(scalars, 0, 3 * kScalar);
    EXPECT_TRUE(same(run(set, {kBn254G1, &three, {0, 3}}, {host(own)}), reference_batch(kBn254G1, points, own, 1)));
  }
}

TEST_P(ShardedMsm, ScalarsInAnyLayoutOnBasesInAnyOther) {
  constexpr size_t kLength = 96;
  const Data points = random_points(kBn254G1, 1, kLength);
  const Data scalars = random_bytes(2, 2 * kLength * kScalar);
  const CudaStreams set = streams(3);
  for (const Placement placement :
       {Placement::kSharded, Placement::kReplicated, Placement::kConsecutive, Placement::kCyclic}) {
    const Bases bases(set, kBn254G1, upload(*set[1], points), {placement});
    for (const auto& [range, batch] : {std::pair{Interval{0, kLength}, 2}, {{0, 50}, 1}, {{12, 24}, 2}, {{5, 31}, 2}}) {
      const Data own = part(scalars, 0, batch * range.size * kScalar);
      const Data expected = reference_batch(kBn254G1, part(points, range.begin * 64, range.size * 64), own, batch);
      for (const std::vector<size_t>& runs : {std::vector(bases.runs().begin(), bases.runs().end()), {2, 0, 5}}) {
        const ShardedVector vector = dealt(set, batch * range.size, runs, kScalar);
        redistribute(vector, {{host(own)}});
        MsmRequest request{.group = kBn254G1, .bases = &bases, .range = range, .scalar_runs = vector.runs};
        request.batch = batch;
        ASSERT_TRUE(same(run(set, request, vector.shards), expected));
      }
    }
  }
}

// Small scalars keep these large enough to be spread and quick all the same.
TEST_P(ShardedMsm, PlainSlicesAndLargeBatchesAreSpread) {
  constexpr size_t kTotal = 300'000;
  const CudaStreams set = streams(3);
  const Data distinct = random_points(kBn254G1, 1, 1000);
  const Data points = joined(std::vector<Data>(kTotal / 1000, distinct));
  Data scalars(kTotal * kScalar);
  for (size_t i = 0; i < kTotal; ++i) scalars[i * kScalar] = static_cast<uint8_t>(i * i % 251);
  EXPECT_TRUE(same(run(set, kBn254G1, points, scalars), reference_batch(kBn254G1, points, scalars, 1)));
  for (const size_t batch : {2, 120}) {
    const MsmRequest own{.group = kBn254G1, .points = upload(*set[1], points), .batch = batch, .own_bases = true};
    EXPECT_TRUE(same(run(set, own, {host(scalars)}), reference_batch(kBn254G1, points, scalars, batch, true)));
  }
}

TEST_P(ShardedMsm, ManyTinyMsmsRunInSeveralLaunches) {
  constexpr size_t kBatch = 70;
  const Data points = random_points(kBn254G1, 1, kBatch * 5);
  const Data scalars = random_bytes(2, kBatch * 5 * kScalar);
  for (const size_t limit : {size_t{0}, size_t{1} << 20}) {
    const MsmRequest request{
        .group = kBn254G1, .points = host(points), .batch = kBatch, .own_bases = true, .scratch_limit = limit};
    EXPECT_TRUE(
        same(run(streams(2), request, {host(scalars)}), reference_batch(kBn254G1, points, scalars, kBatch, true)));
  }
}

// Joining on the device, several launches for a batch, another stream, sharding by itself, and chunks from the host.
TEST_P(Msm, BothSidesOfEveryThresholdOfSizeAndBatch) {
  const CudaStreams set = streams(2);
  const Data generator = reference_multiples(kBn254G1, plain({small(1)}));
  const std::pair<size_t, size_t> shapes[] = {{1, 32},
                                              {1, 33},
                                              {1, 2048},
                                              {1, 2049},
                                              {(1 << 17) - 1, 1},
                                              {1 << 17, 1},
                                              {(1 << 17) + 1, 1},
                                              {(1 << 20) - 1, 1},
                                              {1 << 20, 1}};
  for (const auto& [length, batch] : shapes) {
    Data points(length * 64);
    Data scalars(length * batch * kScalar);
    std::vector<U256> sums(batch);
    // Every 97th point from the end is the generator, and the rest are infinity.
    for (size_t i = (length - 1) % 97; i < length; i += 97) {
      std::ranges::copy(generator, &points[i * 64]);
      for (size_t msm = 0; msm < batch; ++msm)
        sums[msm].word[0] += scalars[(msm * length + i) * kScalar] = (i + msm) % 255 + 1;
    }
    const Data expected = reference_multiples(kBn254G1, plain(sums));
    const Bases bases(set, kBn254G1, host(points), {});
    EXPECT_EQ(bases.is_replicated(), length < 1 << 17);
    EXPECT_TRUE(
        same(run(set, {.group = kBn254G1, .bases = &bases, .range = {0, length}, .batch = batch}, {host(scalars)}),
             expected))
        << length;
    const StreamSet members = StreamSet(set).first(length < 1 << 19 ? 2 : 1);
    EXPECT_TRUE(
        same(run(members, {.group = kBn254G1, .points = host(points), .batch = batch}, {host(scalars)}), expected))
        << length;
  }
}

TEST_P(ShardedMsm, RecordsWithAnInfinityFlag) {
  constexpr size_t kLength = 100;
  Data points = random_points(kBn254G1, 1, kLength);
  Data records(kLength * 72, 0xee);
  for (size_t i = 0; i < kLength; ++i) {
    std::copy_n(&points[i * 64], 64, &records[i * 72]);
    records[i * 72 + 64] = i % 7 == 0 ? 1 : 0;
    if (i % 7 == 0) std::fill_n(&points[i * 64], 64, 0);
  }
  const CudaStreams set = streams(3);
  const Bases bases(set, kBn254G1, host(records), {Placement::kSharded, 72, 64});
  const Data scalars = random_bytes(2, kLength * kScalar);
  EXPECT_TRUE(
      same(run(set, {kBn254G1, &bases, {0, kLength}}, {host(scalars)}), reference_msm(kBn254G1, points, scalars)));
  EXPECT_TRUE(fails([&] { Bases(set, kBn254G1, host(records), {Placement::kAuto, 72, 72}); }, Status::kInvalidArgument,
                    {"infinity_offset"}));
}

TEST_P(ShardedMsm, ValidationNamesTheFirstBadPoint) {
  const CudaStreams set = streams(3);
  for (const GroupId group : kAllGroups) {
    const size_t bytes = point_bytes(group);
    Data points = joined({random_points(group, 1, 29), Data(bytes)});
    const auto validate = [&] { Bases(set, group, host(points), {Placement::kSharded}).validate(); };
    validate();
    points[28 * bytes] ^= 1;
    EXPECT_TRUE(fails(validate, Status::kInvalidPoint, {"bases[28] is not on the curve"}));
    points[18 * bytes - 1] = 0xff;
    EXPECT_TRUE(fails(validate, Status::kInvalidPoint, {"bases[17] has a coordinate"}));
  }
  if (std::ranges::count(kAllGroups, kBls12381G1) == 0) return;
  // (0, 2) has order 3 on BLS12-381.
  using Base = bls12_381::G1::Base;
  const Affine<Base> outside{Base::zero(), Base::from_u64(2).canonical()};
  EXPECT_TRUE(fails([&] { Bases(set, kBls12381G1, Span::pageable(&outside, sizeof(outside)), {}).validate(); },
                    Status::kInvalidPoint, {"bases[0] is outside"}));
}

TEST(StrictMsm, UnlikeDevicesGetWorkByCapacityForAnyPrefix) {
  Strict strict({.multiprocessors = {4, 1, 3}});
  const CudaStreams set = strict.streams({2, 1});
  const Data points = random_points(kBn254G1, 1, 2000);
  const Bases bases(set, kBn254G1, host(points), {Placement::kSharded});
  for (const size_t prefix : {500, 2000}) {
    EXPECT_NEAR(static_cast<double>(bases.shards()[0].stripes.count_before(prefix)) / static_cast<double>(prefix), 0.75,
                0.02);
  }
  const Data scalars = random_bytes(2, 2000 * kScalar);
  const MsmRequest request{kBn254G1, &bases, {0, 2000}};
  EXPECT_TRUE(same(run(set, request, {host(scalars)}), reference_msm(kBn254G1, points, scalars)));
  EXPECT_TRUE(same(run(strict.streams({1}), kBn254G1, points, scalars), reference_msm(kBn254G1, points, scalars)));
  EXPECT_TRUE(
      fails([&] { run(strict.streams({1}), request, {host(scalars)}); }, Status::kWrongDevice, {"bases", "device 2"}));
  EXPECT_TRUE(fails([&] { run(set, request, {upload(*strict.streams({0})[0], scalars)}); }, Status::kWrongDevice,
                    {"scalars", "device 0"}));
}

TEST(StrictMsm, RunsInChunksWhenMemoryIsShortAndFailsOnlyBelowTheSmallest) {
  Strict strict({.memory_bytes = 4 << 20});
  const CudaStreams set = strict.streams({0});
  const Data points = random_points(kBn254G1, 1, 20000);
  const Data scalars = random_bytes(2, 20000 * kScalar);
  const Span taken = Span::allocate(*set[0], 2 << 20);
  EXPECT_TRUE(same(run(set, kBn254G1, points, scalars), reference_msm(kBn254G1, points, scalars)));
  const Span more = Span::allocate(*set[0], (2 << 20) - 4096);
  EXPECT_TRUE(fails([&] { run(set, kBn254G1, points, scalars); }, Status::kOutOfMemory));
}

TEST(StrictMsm, StreamsOnOneDeviceShareTheDefaultScratch) {
  Strict strict({.devices = 1, .memory_bytes = size_t{80} << 30});
  const auto rehearsal = std::make_shared<Rehearsal>();
  const CudaStreams set = create_streams_like(strict.streams(std::vector<int>(8, 0)), rehearsal);
  const Span points = Span::allocate(*set[0], size_t{128} << 24);
  const Span scalars = Span::allocate(*set[0], kScalar << 24);
  const PendingMsm pending(set, {.group = kBn254G2, .points = points, .scalars = {&scalars, 1}});
  EXPECT_LT(rehearsal->peak(set[0]->device()) - points.size() - scalars.size(), size_t{4} << 30);
}

TEST(StrictMsm, StartingWithDeviceInputsRunsNothing) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Data points = random_points(kBn254G1, 1, 10);
  const Data scalars = random_bytes(2, 10 * kScalar);
  const Span on_device = upload(*set[0], scalars);
  const MsmRequest request{
      .group = kBn254G1, .points = upload(*set[0], points), .scalars = {&on_device, 1}, .form = ScalarForm::kPlain};
  const size_t first = strict.driver().graph().size();
  const PendingMsm pending(set, request);
  EXPECT_FALSE(strict.driver().graph()[first].done);
  EXPECT_FALSE(pending.is_done());
  EXPECT_FALSE(set[0]->record_timed_event()->is_done());
  fill(*strict.streams({0})[0], on_device, 0);
  const Data result(64);
  pending.wait(host(result));
  EXPECT_TRUE(pending.is_done());
  EXPECT_TRUE(same(result, reference_msm(kBn254G1, points, scalars)));
}

}  // namespace
}  // namespace zks::test
