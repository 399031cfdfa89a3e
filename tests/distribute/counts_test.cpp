// What eight devices ask of their links and of the host. These counts decide how well real GPUs scale.
#include <filesystem>
#include <fstream>

#include "driver/host.hpp"
#include "ops/msm/msm.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/vec/reduce.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

constexpr size_t kMiB = 1 << 20;

// The parameter is the size of an island of peers: one for none, four for two islands, eight for one.
class Counts : public testing::TestWithParam<int> {
 protected:
  static bool has_peers() { return GetParam() > 1; }

  Traffic traffic_of(const std::function<void()>& call) {
    strict_.driver().take_traffic();
    call();
    return strict_.driver().take_traffic();
  }

  std::vector<Span> one_on_each(size_t bytes) { return even_shards(set_, set_.size(), bytes); }

  // The bytes that leave a device for an MSM to start.
  size_t moved_by_msm(const Bases& bases, const ShardedVector& scalars, size_t batch = 1) {
    const MsmRequest request{.group = kBn254G1,
                             .bases = &bases,
                             .range = {0, scalars.bytes() / 32 / batch},
                             .scalars = scalars.shards,
                             .batch = batch,
                             .scalar_runs = scalars.runs};
    return traffic_of([&] { PendingMsm(set_, request); }).total_sent();
  }

  Strict strict_{{.island = GetParam()}};
  const CudaStreams set_ = strict_.tested_streams({0, 1, 2, 3, 4, 5, 6, 7});
};

INSTANTIATE_TEST_SUITE_P(Islands, Counts, testing::Values(1, 4, 8));

TEST_P(Counts, ABroadcastLeavesItsSourceOnceForPeersAndOnceForTheRest) {
  const Data data = random_bytes(1, 9 * kMiB);
  const Span source = upload(*set_[2], data);
  const std::vector<Span> replicas = one_on_each(data.size());
  const Traffic traffic = traffic_of([&] { broadcast(source, replicas); });
  EXPECT_EQ(traffic.most_sent(), (GetParam() == 4 ? 2 : 1) * data.size());
  EXPECT_EQ(traffic.between_peers, (GetParam() - 1) * data.size());
  EXPECT_EQ(traffic.host_waits + traffic.host_bytes, 0U);
  for (const Span& replica : replicas) EXPECT_TRUE(same(download(replica), data));
}

TEST_P(Counts, TheHostCopiesABroadcastOnce) {
  const Data data(3 * kMiB);
  const std::vector<Span> replicas = one_on_each(data.size());
  EXPECT_EQ(traffic_of([&] { broadcast(host(data), replicas); }).host_bytes, data.size());
}

TEST_P(Counts, AnAllGatherSendsAShardThroughTheHostOnce) {
  const std::vector<Span> shards = one_on_each(kMiB / 8);
  const std::vector<Span> replicas = one_on_each(kMiB);
  const size_t receivers = GetParam() - 1 + (GetParam() < 8 ? 1 : 0);
  EXPECT_EQ(traffic_of([&] { all_gather(shards, replicas); }).total_sent(), receivers * kMiB);
}

TEST_P(Counts, ScalarsThatAreDealtAsTheBasesStayWhereTheyAre) {
  constexpr size_t kLength = 1 << 12;
  const Data points(kLength * 64);
  const Span on_first = upload(*set_[0], Data(2 * kLength * 32));
  for (const Placement placement : {Placement::kSharded, Placement::kConsecutive, Placement::kCyclic}) {
    const Bases bases(set_, kBn254G1, host(points), {placement});
    for (const size_t batch : {1, 2}) {
      const ShardedVector scalars = dealt(set_, batch * kLength, {bases.runs().begin(), bases.runs().end()}, 32);
      const Traffic dealing = traffic_of([&] { redistribute(scalars, {{on_first.slice(0, scalars.bytes())}}); });
      // They cross the first device's link once, however many MSMs follow.
      EXPECT_EQ(dealing.total_sent(), scalars.bytes() * 7 / 8);
      for (int again = 0; again < 2; ++again) EXPECT_EQ(moved_by_msm(bases, scalars, batch), 0U);
    }
    EXPECT_EQ(moved_by_msm(bases, {even_shards(set_, kLength, 32)}),
              placement == Placement::kConsecutive ? 0 : kLength * 32 * 7 / 8);
  }
}

// Nothing here waits, so nothing is computed.
TEST_P(Counts, ReplicatedBasesFollowShardedScalars) {
  constexpr size_t kLength = 1 << 10;
  const Bases bases(set_, kBn254G1, host(Data(kLength * 64)), {Placement::kReplicated});
  EXPECT_EQ(moved_by_msm(bases, {even_shards(set_, 1027, kLength * 32)}, 1027), 0U);
}

TEST_P(Counts, NoCopyBetweenDevicesHasShortRows) {
  constexpr size_t kRows = 1 << 13;
  const Span whole = Span::allocate(*set_[0], kRows * 32 * 4);
  const std::vector<Span> shards = even_shards(set_, kRows, 32 * 4);
  const std::vector<Span> others = even_shards(set_, kRows, 32 * 4);
  const Traffic traffic = traffic_of([&] {
    for (const size_t item : {4, 32}) {
      scatter(whole, {item, Distribution::kCyclic}, shards);
      gather(shards, {item, Distribution::kCyclic}, whole);
    }
    const ShardedMatrix by_columns{shards, kRows, 32, 4, Major::kRow, Split::kByColumns};
    copy_matrix(by_columns, {{whole}, kRows, 32, 4, Major::kRow});
    for (const Major major : {Major::kRow, Major::kColumn}) {
      const ShardedMatrix by_rows{others, kRows, 32, 4, major, Split::kByRows};
      copy_matrix(by_rows, by_columns);
      copy_matrix(by_columns, by_rows);
    }
  });
  EXPECT_EQ(traffic.short_rows, 0U);
  EXPECT_EQ(traffic.total_sent(), 9 * whole.size() * 7 / 8) << "each of the nine calls moves each byte once";
  const Span pinned(Allocation::allocate(*set_[0], MemoryKind::kPinned, 64));
  EXPECT_EQ(traffic_of([&] { copy(*set_[0], whole, pinned, {4, 8, 4, 8}); }).short_rows, 8U) << "the counter counts";
}

TEST_P(Counts, ANarrowMatrixCostsTheHostNoMoreThanOnOneDevice) {
  const NttPlan plan{Domain::standard(kBabyBear, 17), {Order::kNatural, Order::kBitReversed}, {Major::kRow, 8}};
  const Data matrix(plan.domain.size() * 8 * 4);
  const auto on = [&](StreamSet set) {
    const Traffic traffic = traffic_of([&] { transform(set, plan, Direction::kForward, host(matrix), host(matrix)); });
    return std::pair{traffic.host_bytes, traffic.host_rows};
  };
  EXPECT_EQ(on(set_), on(StreamSet(set_).first(1)));
}

TEST_P(Counts, AnAllReduceSendsUnderTwiceItsVector) {
  const std::vector<Span> addends = one_on_each(kMiB);
  const std::vector<Span> replicas = one_on_each(kMiB);
  EXPECT_LE(traffic_of([&] { all_reduce(kBabyBear, replicas, addends); }).most_sent(), 2 * kMiB * 7 / 8);
}

TEST(StrictCounts, TheHostNeverWaitsForACopyBetweenDevicesWithoutPeers) {
  Strict strict({.peers = false});
  const CudaStreams set = strict.streams({0, 1});
  const Data data = random_bytes(1, Staging::kRelaySlots * Staging::kRelaySlotBytes + 9 * kMiB);
  const Span from = upload(*set[0], data);
  const Span to = Span::allocate(*set[1], data.size());
  strict.driver().take_traffic();
  copy(*set[1], to, from);
  EXPECT_EQ(strict.driver().take_traffic().host_waits, 0U);
  EXPECT_TRUE(same(download(to), data));
}

TEST(StrictCounts, NoDeviceWaitsForTheSlotsOfAnother) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 1});
  std::deque<StagingRing::Lease> held;
  while (held.size() < Staging::kHostSlots)
    held.emplace_back(strict.platform().staging(set[0]->device()).for_host, *set[0]);
  EXPECT_TRUE(same(download(upload(*set[1], {1, 2, 3})), {1, 2, 3}));
}

TEST(StrictCounts, StagingStaysOnTheCoresNearItsDevice) {
  const cpu_set_t cores = process_cores();
  if (CPU_COUNT(&cores) < 2) GTEST_SKIP() << "needs two cores";
  int first = 0;
  while (!CPU_ISSET(first, &cores)) ++first;
  Strict strict({.near_cores = {first}});
  download(upload(*strict.streams({0})[0], Data(8 * kMiB)));
  const std::multiset<int> allowed = strict.driver().take_traffic().cores_allowed;
  EXPECT_TRUE(allowed.size() > 4 && allowed.count(1) == allowed.size());
  cpu_set_t after{};
  sched_getaffinity(0, sizeof(after), &after);
  EXPECT_TRUE(CPU_EQUAL(&after, &cores));
}

TEST(StrictCounts, EightDevicesShareOneChainOfDoublings) {
  std::vector<Contribution> parts;
  for (uint32_t device = 0; device < 8; ++device)
    parts.push_back({{}, Windows::cut(1, 254, 16 + device % 3), false, 0, 1});
  size_t doublings = 0;
  std::set<std::pair<const Contribution*, size_t>> added;
  Join(parts).run(
      0, [&] { ++doublings; }, [&](const Contribution& part, size_t index) { added.emplace(&part, index); });
  EXPECT_LT(doublings, 254U);
  size_t units = 0;
  for (const Contribution& part : parts) units += part.windows.units();
  EXPECT_EQ(added.size(), units);
}

TEST(StrictCounts, EightDevicesShareOnePoolOfThreads) {
  Strict strict;
  const std::vector<Span> shards = even_shards(strict.streams({0, 1, 2, 3, 4, 5, 6, 7}), 8, 4 * kMiB);
  scatter(host(Data(32 * kMiB)), {}, shards);
  size_t pool_threads = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    if (std::ifstream(task.path() / "comm") >> name && name == "zkstreams") ++pool_threads;
  }
  EXPECT_LE(pool_threads, host_threads());
  EXPECT_GE(pool_threads, host_threads() > 1 ? 1U : 0U);
}

}  // namespace
}  // namespace zks::test
