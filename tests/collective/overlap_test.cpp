// A late event would serialise the devices and still give right answers, so these tests look at the dependency graph.
#include "msm/msm.hpp"
#include "ntt/sharded.hpp"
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
  const CudaStreams set = strict.streams({0, 1, 2, 3});
  const Data data = random_bytes(1, 1024);
  const Span whole = upload(*set[0], data);
  const std::vector<Span> shards = even_shards(set, data.size(), 1);
  const std::vector<Span> others = even_shards(set, data.size(), 1);
  const std::vector<Span> replicas = even_shards(set, 4, data.size());
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { scatter(whole, {}, shards); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { all_to_all(shards, others); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { all_gather(others, replicas); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { gather(others, {}, whole); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { broadcast(whole, replicas); }));
  EXPECT_FALSE(serialises(strict, Work::kCopy, [&] { scatter(host(data), {}, shards); }));
  // The check can tell: this chain is serial.
  EXPECT_TRUE(serialises(strict, Work::kCopy, [&] {
    copy(*set[1], shards[1], shards[0]);
    copy(*set[2], shards[2], shards[1]);
  }));
}

TEST(Overlap, ShardedKernelsDoNotSerialiseDevices) {
  for (const bool peers : {true, false}) {
    Strict strict({.peers = peers});
    const CudaStreams set = strict.streams({0, 1, 2, 3});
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

}  // namespace
}  // namespace zks::test
