// What callers with their own kernels use, on one to eight strict devices.
#include <thread>

#include "runtime/memory/foreign_work.hpp"
#include "runtime/transfer/append_vector.hpp"
#include "support/rig.hpp"
#include "zkstreams/views.cuh"

namespace zks::test {
namespace {

// Each member appends the odd bytes of its shard, behind the scatter and between two timed events.
void append_odd_bytes(Strict& strict, StreamSet set) {
  const Data data = random_bytes(set.size(), 64 * set.size());
  const std::vector<Span> shards = even_shards(set, data.size(), 1);
  scatter(upload(*set[0], data), {}, shards);
  for (size_t member = 0; member < set.size(); ++member) {
    AppendVector odd(*set[member], 64, 1);
    const auto own = Stream::create(set[member]->device());
    const auto start = own->record_timed_event();
    {
      const ForeignWork work(*own, {{shards[member], Mode::kRead}, {odd.whole(), Mode::kWrite}});
      const AppendView<uint8_t> view{items_of<uint8_t>(odd.items()), odd.capacity(), items_of<uint64_t>(odd.counter())};
      strict.driver().launch(own->ref(), [view, bytes = std::span(items_of<uint8_t>(shards[member]), 64)] {
        for (const uint8_t byte : bytes) {
          if (byte % 2 == 1) view.push_back(byte);
        }
      });
    }
    const auto end = own->record_timed_event();
    fill(*set[member], shards[member], 0);
    Data expected = part(data, 64 * member, 64);
    std::erase_if(expected, [](uint8_t byte) { return byte % 2 == 0; });
    EXPECT_TRUE(same(download(odd.items().slice(0, odd.length())), expected));
    EXPECT_GT(end->ms_since(*start), 0);
    EXPECT_TRUE(end->is_done());
  }
}

TEST(OwnWork, IsOrderedWithTheLibrarys) {
  for (const bool peers : {true, false}) {
    for (std::vector<int> ordinals{0}; ordinals.size() <= 8; ordinals.push_back(ordinals.back() + 1)) {
      Strict strict({.peers = peers, .seed = ordinals.size()});
      append_odd_bytes(strict, strict.streams(ordinals));
    }
  }
}

TEST(OwnWork, NeedsReachableMemoryAndEndsOnItsThread) {
  Strict strict({.peers = false});
  const CudaStreams set = strict.streams({0, 1});
  const Span memory = Span::allocate(*set[0], 8);
  EXPECT_TRUE(fails([&] { ForeignWork(*set[1], {{memory, Mode::kRead}}); }, Status::kWrongDevice));
  const ForeignWork work(*set[0], {{memory, Mode::kRead}});
  std::thread([&] { EXPECT_TRUE(fails([&] { work.check_thread(); }, Status::kInvalidArgument, {"thread"})); }).join();
}

}  // namespace
}  // namespace zks::test
