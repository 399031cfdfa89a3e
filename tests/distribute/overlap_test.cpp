// A late event would serialise the devices and still give right answers, so these tests look at the dependency graph.
#include "distribute/indexed.hpp"
#include "ops/msm/msm.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

using Work = StrictDriver::Work;

// Whether, among the work of this kind that `enqueue` adds, any on one device waits for any on another.
bool serialises(Strict& strict, Work kind, const std::function<void()>& enqueue) {
  const auto& graph = strict.driver().graph();
  const size_t first = graph.size();
  enqueue();
  std::set<int> devices;
  for (size_t later = first; later < graph.size(); ++later) {
    if (graph[later].work != kind) continue;
    devices.insert(graph[later].device);
    for (size_t earlier = first; earlier < later; ++earlier) {
      const bool comparable = graph[earlier].work == kind && graph[earlier].device != graph[later].device;
      if (comparable && strict.driver().is_ordered(earlier, later)) return true;
    }
  }
  EXPECT_GT(devices.size(), 1U) << "the work was not spread";
  return false;
}

TEST(Overlap, CollectivesDoNotSerialiseDevices) {
  Strict strict;
  const CudaStreams set = strict.tested_streams({0, 1, 2, 3});
  const Data data = random_bytes(1, 1024);
  const Span whole = upload(*set[0], data);
  const std::vector<Span> shards = even_shards(set, data.size(), 1);
  const std::vector<Span> others = even_shards(set, data.size(), 1);
  const std::vector<Span> replicas = even_shards(set, 4, data.size());
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { scatter(whole, {}, shards); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { all_to_all(shards, others); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { all_gather(others, replicas); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { gather(others, {}, whole); }));
  // Shorter items are spread out by a kernel, which runs on the destination alone.
  constexpr size_t kItem = Rect::kMinEngineRow;
  const std::vector<Span> dealt = even_shards(set, 8, kItem);
  const Span long_whole = Span::allocate(*set[0], 8 * kItem);
  scatter(host(random_bytes(2, 8 * kItem)), {}, dealt);
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { gather(dealt, {kItem, Distribution::kCyclic}, long_whole); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { broadcast(whole, replicas); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { scatter(host(data), {}, shards); }));
  IndexList list(std::vector<size_t>{3, 0, 2, 1}, 4, IndexList::Role::kSources);
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { scatter_indexed(host(data), list, 256, shards); }));
  // The check can tell: this chain is serial.
  EXPECT_TRUE(serialises(strict, Work::kCopy, [&] {
    copy(*set[1], shards[1], shards[0]);
    copy(*set[2], shards[2], shards[1]);
  }));
}

// The first shard's bytes start before the second's and end after them, but do not include them.
TEST(Overlap, AReaderWaitsForEveryLaneOfACyclicGather) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 0, 0});
  const std::vector<Span> shards = even_shards(StreamSet(set).first(2), 5, 1);
  const Span whole = Span::allocate(*set[2], 5);
  const auto& graph = strict.driver().graph();
  size_t second_lane = 0;
  // As when the second lane's thread comes and goes while the first is staging.
  ordered(*set[0], {writes(whole, {1, 2})}, Length::kLong, [&] {
    copy(*set[1], whole.from(1), shards[1], {1, 2, 2, 1});
    second_lane = graph.size() - 1;
  });
  copy(*set[2], Span::allocate(*set[2], 5), whole);
  EXPECT_TRUE(strict.driver().is_ordered(second_lane, graph.size() - 1));
}

TEST(Overlap, ShardedKernelsDoNotSerialiseDevices) {
  for (const bool peers : {true, false}) {
    Strict strict({.peers = peers});
    const CudaStreams set = strict.tested_streams({0, 1, 2, 3});
    const Bases bases(set, kBn254G1, host(random_points(kBn254G1, 1, 256)), {Placement::kSharded});
    const Span scalars = upload(*set[0], random_elements(kBn254, 2, 256));
    EXPECT_FALSE(serialises(strict, Work::kKernel, [&] {
      PendingMsm(set, {.group = kBn254G1, .bases = &bases, .range = {0, 256}, .scalars = {&scalars, 1}});
    }));
    const std::vector<Span> shards = even_shards(set, 256, 32);
    EXPECT_FALSE(serialises(strict, Work::kKernel, [&] {
      scatter(scalars, {}, shards);
      transform_columns(shards, {Domain::standard(kBn254, 6), {}, {}}, Direction::kForward);
    }));
  }
}

TEST(Overlap, PendingMsmsOnDifferentStreamsRunAtOnce) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 0});
  const Span points = upload(*set[0], random_points(kBn254G1, 1, 4));
  const Span scalars = upload(*set[0], random_elements(kBn254, 2, 4));
  const auto start = [&](size_t member) {
    return PendingMsm(StreamSet(set).subspan(member, 1),
                      {.group = kBn254G1, .points = points, .scalars = {&scalars, 1}});
  };
  const size_t first = strict.driver().graph().size();
  const std::array pending{start(0), start(0), start(1)};
  EXPECT_EQ(strict.driver().concurrent_kernels(first), 2U);
  // A wait on the host puts an MSM before all that follows.
  pending[2].wait(host(Data(64)));
  start(0);
  EXPECT_EQ(strict.driver().concurrent_kernels(first), 1U);
}

// The longest chain of work of this kind, among what `enqueue` adds, that goes from device to device.
size_t device_hops(Strict& strict, Work kind, const std::function<void()>& enqueue) {
  const auto& graph = strict.driver().graph();
  const size_t first = graph.size();
  enqueue();
  std::vector<size_t> hops(graph.size());
  for (size_t later = first; later < graph.size(); ++later) {
    for (size_t earlier = first; earlier < later && graph[later].work == kind; ++earlier) {
      if (graph[earlier].work != kind || !strict.driver().is_ordered(earlier, later)) continue;
      hops[later] = std::max(hops[later], hops[earlier] + (graph[earlier].device != graph[later].device ? 1 : 0));
    }
  }
  return std::ranges::max(hops);
}

TEST(Overlap, DevicesWaitForEachOtherOnlyWhereDataMoves) {
  for (const bool peers : {true, false}) {
    Strict strict({.peers = peers});
    const CudaStreams set = strict.tested_streams({0, 1, 2, 3});
    const std::vector<Span> shards = even_shards(set, 256, 32);
    const Span whole = upload(*set[0], random_elements(kBn254, 2, 256));
    // Without peer access, each copy has a half on either side.
    EXPECT_EQ(device_hops(strict, Work::kCopy, [&] { scatter(whole, {}, shards); }), peers ? 0U : 1U);
    const ShardedPlan plan{Domain::standard(kBn254, 8), Direction::kForward, Distribution::kCyclic, Order::kBitReversed,
                           4};
    EXPECT_EQ(device_hops(strict, Work::kKernel, [&] { transform_sharded(plan, shards); }), 1U);
  }
}

// Whether a kernel that `enqueue` adds and a later copy are free to run at the same time. The work stays
// queued, since pinned memory needs no waiting.
bool overlaps_a_transfer(Strict& strict, const std::function<void()>& enqueue) {
  const auto& graph = strict.driver().graph();
  const size_t first = graph.size();
  enqueue();
  EXPECT_FALSE(graph[first].done);
  for (size_t kernel = first; kernel < graph.size(); ++kernel) {
    for (size_t copy = kernel; copy < graph.size() && graph[kernel].work == Work::kKernel; ++copy) {
      if (graph[copy].work == Work::kCopy && !strict.driver().is_ordered(kernel, copy)) return true;
    }
  }
  return false;
}

TEST(Overlap, AShardedTransformSendsOneBlockBehindTheNext) {
  Strict strict;
  const CudaStreams set = strict.tested_streams({0, 1});
  const Domain domain = Domain::standard(kBn254, 14);
  const std::vector<Span> shards = even_shards(set, domain.size(), 32);
  for (const Direction direction : {Direction::kForward, Direction::kInverse}) {
    const ShardedPlan plan{domain, direction, Distribution::kCyclic, Order::kBitReversed, 2, true};
    // The first run makes the tables.
    transform_sharded(plan, shards);
    const auto& graph = strict.driver().graph();
    const size_t first = graph.size();
    transform_sharded(plan, shards);
    size_t concurrent = 0;
    for (size_t copy = first; copy < graph.size(); ++copy) {
      for (size_t kernel = first; kernel < graph.size() && graph[copy].work == Work::kCopy; ++kernel) {
        if (graph[kernel].work != Work::kKernel || graph[kernel].device != graph[copy].device) continue;
        concurrent += strict.driver().is_ordered(std::min(copy, kernel), std::max(copy, kernel)) ? 0 : 1;
      }
    }
    EXPECT_GE(concurrent, set.size());
  }
}

TEST(Overlap, HostDataMovesBehindTheArithmetic) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Span zeros(Allocation::allocate(*set[0], MemoryKind::kPinned, 64 << 20));
  const Span scalars = zeros.slice(0, 32 << 20);
  EXPECT_TRUE(overlaps_a_transfer(
      strict, [&] { PendingMsm(set, {.group = kBn254G1, .points = zeros, .scalars = {&scalars, 1}}); }));
  const NttPlan plan{Domain::standard(kBabyBear, 1), {Order::kNatural, Order::kBitReversed}, {.columns = 8 << 20}};
  const auto in_place = [&] { transform(set, plan, Direction::kForward, zeros, zeros); };
  set[0]->device().trim();
  twiddles_for(*set[0], plan.domain, Direction::kForward, Network::kCooleyTukey);
  EXPECT_TRUE(overlaps_a_transfer(strict, in_place));
  set[0]->synchronize();
  NttPlan by_rows = plan;
  by_rows.layout.major = Major::kRow;
  const Span matrix(Allocation::allocate(*set[0], MemoryKind::kPinned, zeros.size()));
  EXPECT_TRUE(overlaps_a_transfer(strict, [&] { transform(set, by_rows, Direction::kForward, matrix, matrix); }));
}

TEST(Overlap, TheScalarsOfAPendingMsmGoUpBehindTheOneBefore) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  constexpr size_t kLength = 1 << 15;
  const Span points = Span::allocate(*set[0], 64 * kLength);
  fill(*set[0], points, 0);
  set[0]->synchronize();
  const Span scalars(Allocation::allocate(*set[0], MemoryKind::kPinned, 32 * kLength));
  EXPECT_TRUE(overlaps_a_transfer(strict, [&] {
    for (int i = 0; i < 2; ++i) PendingMsm(set, {.group = kBn254G1, .points = points, .scalars = {&scalars, 1}});
  }));
}

TEST(Overlap, AnyListOfUnlikeDevicesGivesOneAnswer) {
  const Domain domain = Domain::standard(kBabyBear, 6);
  const Data coefficients = random_elements(kBabyBear, 1, 64);
  for (const std::vector<int>& ordinals : {std::vector{1}, {2, 1}}) {
    Strict strict({.peers = ordinals.size() == 1, .multiprocessors = {4, 1, 3}});
    const std::vector<Span> shards = even_shards(strict.streams(ordinals), 64, 4);
    scatter(host(coefficients), {}, shards);
    transform_sharded({domain, Direction::kForward, {}, Order::kNatural, shards.size()}, shards);
    const Data evaluations(coefficients.size());
    gather(shards, {}, host(evaluations));
    EXPECT_TRUE(same(evaluations, reference_ntt(kBabyBear, coefficients, domain.shift)));
  }
}

}  // namespace
}  // namespace zks::test
