#include <numeric>

#include "distribute/indexed.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_TOPOLOGY_SUITE(Collective);

Data picked(const Data& data, size_t item_bytes, const std::vector<size_t>& indexes) {
  std::vector<Data> items;
  for (const size_t index : indexes) items.push_back(part(data, index * item_bytes, item_bytes));
  return joined(items);
}

TEST(Partition, SubsetsAndShardsFollowTheirFormulas) {
  EXPECT_EQ(active_count(4, 0, 10), 1U);
  EXPECT_EQ(active_count(4, 20, 10), 2U);
  EXPECT_EQ(active_count(4, 21, 10), 3U);
  EXPECT_EQ(active_count(4, SIZE_MAX, 0), 4U);
  EXPECT_EQ(even_shard(10, 4, 1).begin, 3U);
  EXPECT_EQ(even_shard(10, 4, 2).size, 2U);
  const uint64_t weights[] = {1, 3};
  EXPECT_EQ(weighted_shards(SIZE_MAX - 3, weights)[1].size, SIZE_MAX / 4 * 3);
}

TEST_P(Collective, ScatterAndGatherOnOneToEightMembers) {
  constexpr size_t kItem = 12;
  for (size_t members = 1; members <= 8; ++members) {
    const CudaStreams set = streams(members);
    for (const size_t items : {0, 3, 101}) {
      const Data data = random_bytes(items, items * kItem);
      for (const Distribution distribution : {Distribution::kConsecutive, Distribution::kCyclic}) {
        for (const Span& source : {host(data), upload(*set.back(), data)}) {
          const std::vector<Span> shards = even_shards(set, items, kItem);
          scatter(source, {kItem, distribution}, shards);
          for (size_t i = 0, next = 0; i < members; ++i) {
            std::vector<size_t> own(shards[i].size() / kItem);
            for (size_t k = 0; k < own.size(); ++k)
              own[k] = distribution == Distribution::kCyclic ? k * members + i : next++;
            ASSERT_TRUE(same(download(shards[i]), picked(data, kItem, own)));
          }
          const Data on_host(data.size());
          const Span on_device = Span::allocate(*set[0], data.size());
          gather(shards, {kItem, distribution}, host(on_host));
          gather(shards, {kItem, distribution}, on_device);
          ASSERT_TRUE(same(on_host, data));
          ASSERT_TRUE(same(download(on_device), data));
        }
      }
    }
  }
}

TEST_P(Collective, BroadcastAllGatherAndAllToAll) {
  for (size_t members = 1; members <= 8; ++members) {
    const CudaStreams set = streams(members);
    const size_t blocks = members * members;
    // Large enough, in one case, for the streams to stage side by side.
    const size_t block = members == 3 ? 400'000 : 24;
    const Data data = random_bytes(members, blocks * block);
    const std::vector<Span> shards = even_shards(set, blocks, block);
    scatter(host(data), {}, shards);

    const std::vector<Span> gathered = even_shards(set, members, data.size());
    const std::vector<Span> replicas = even_shards(set, members, data.size());
    const std::vector<Span> exchanged = even_shards(set, blocks, block);
    all_gather(shards, gathered);
    broadcast(gathered.back(), replicas);
    all_to_all(shards, exchanged);
    for (size_t j = 0; j < members; ++j) {
      std::vector<size_t> column(members);
      for (size_t i = 0; i < members; ++i) column[i] = i * members + j;
      ASSERT_TRUE(same(download(exchanged[j]), picked(data, block, column)));
      ASSERT_TRUE(same(download(gathered[j]), data));
      ASSERT_TRUE(same(download(replicas[j]), data));
    }
  }
}

TEST_P(Collective, IndexedScatterAndGather) {
  constexpr size_t kItems = 50;
  std::vector<size_t> indexes(kItems);
  std::iota(indexes.begin(), indexes.end(), 0);
  std::shuffle(indexes.begin(), indexes.end(), std::mt19937(1));
  indexes.resize(37);
  IndexList list(indexes, kItems, IndexList::Role::kDestinations);
  for (size_t members = 1; members <= 8; ++members) {
    const CudaStreams set = streams(members);
    for (const size_t item : {size_t{3}, size_t{20}, members == 1 ? size_t{100'000} : 48}) {
      const Data data = random_bytes(item, kItems * item);
      Data expected(data.size(), 1);
      for (const size_t index : indexes) std::copy_n(&data[index * item], item, &expected[index * item]);
      const std::vector<Span> shards = even_shards(set, indexes.size(), item);
      for (const Span& source : {host(data), upload(*set.back(), data)}) {
        for (const Span& shard : shards) fill(shard.allocation()->home(), shard, 0);
        scatter_indexed(source, list, item, shards);
        const Data packed(indexes.size() * item);
        gather(shards, {}, host(packed));
        ASSERT_TRUE(same(packed, picked(data, item, indexes)));
      }
      const Data on_host(data.size(), 1);
      const Span on_device = upload(*set[0], on_host);
      gather_indexed(shards, list, item, host(on_host));
      gather_indexed(shards, list, item, on_device);
      ASSERT_TRUE(same(on_host, expected));
      ASSERT_TRUE(same(download(on_device), expected));
    }
  }
}

TEST_P(Collective, BadShapesAreErrors) {
  const CudaStreams set = streams(2);
  const std::vector<Span> shards = even_shards(set, 9, 1);
  EXPECT_TRUE(fails([&] { scatter(host(Data(10)), {}, shards); }, Status::kLengthMismatch, {"10", "9"}));
  EXPECT_TRUE(fails([&] { all_to_all(shards, even_shards(set, 9, 1)); }, Status::kLengthMismatch));
  EXPECT_TRUE(fails([&] { scatter(host(Data(10)), {}, std::vector{shards[0], shards[0]}); }, Status::kInvalidArgument,
                    {"overlaps"}));

  const std::vector<size_t> indexes{4, 2, 7, 2, 4};
  using Role = IndexList::Role;
  EXPECT_TRUE(fails([&] { IndexList(indexes, 7, Role::kSources); }, Status::kInvalidArgument, {"indexes[2] is 7"}));
  EXPECT_TRUE(fails([&] { IndexList(indexes, 8, Role::kDestinations); }, Status::kInvalidArgument,
                    {"indexes[3]", "indexes[1]"}));
  IndexList repeating(indexes, 8, Role::kSources);
  EXPECT_TRUE(
      fails([&] { gather_indexed(even_shards(set, 5, 1), repeating, 1, host(Data(8))); }, Status::kInvalidArgument));
  EXPECT_TRUE(
      fails([&] { scatter_indexed(host(Data(7)), repeating, 1, even_shards(set, 5, 1)); }, Status::kLengthMismatch));
}

}  // namespace
}  // namespace zks::test
