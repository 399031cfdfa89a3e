#include "runtime/memory/tables.hpp"
#include "runtime/transfer/append_vector.hpp"
#include "runtime/transfer/segment.hpp"
#include "support/rig.hpp"
#include "zkstreams/views.cuh"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(Memory);

TEST_P(Memory, LargeAndStridedCopiesArriveWhole) {
  const CudaStreams set = streams(2);
  const Data data = random_bytes(1, (19 << 20) + 3);
  const Span there = upload(*set[0], data);
  for (const auto& carrier : set) {
    const Span across = Span::allocate(*set[1], data.size());
    copy(*carrier, across, there);
    EXPECT_TRUE(same(download(across), data));
  }
  // Rows shorter and longer than a staging slot.
  for (const Rect rect : {Rect{100, 50000, 100, 301}, Rect{5 << 20, 2, 5 << 20, 6 << 20}}) {
    Data expected(rect.width * rect.rows);
    copy_rect(expected.data(), data.data(), rect);
    for (const Span& source : {there, host(data)}) {
      const Span packed = Span::allocate(*set[1], expected.size());
      copy(*set[1], packed, source, rect);
      EXPECT_TRUE(same(download(packed), expected));
    }
  }
}

TEST_P(Memory, TheSourceIsFreeOnceAnUploadReturns) {
  Data data(6 << 20, 1);
  const Span memory = upload(stream(), data);
  std::ranges::fill(data, 2);
  EXPECT_TRUE(same(download(memory), Data(data.size(), 1)));
}

TEST_P(Memory, UsageReturnsToItsBaselineAfterAThousandCycles) {
  Device& device = stream().device();
  const size_t baseline = device.account().usage().used;
  device.account().reset_peak();
  for (int i = 0; i < 1000; ++i) fill(stream(), Span::allocate(stream(), 1000), 1);
  EXPECT_EQ(device.account().usage().used, baseline);
  EXPECT_EQ(device.account().usage().peak, baseline + 1000);
}

TEST_P(Memory, ALimitOrAnOversizedRequestIsAnErrorThatLeavesNoTrace) {
  Device& device = stream().device();
  device.trim();
  const size_t baseline = device.account().usage().used;
  device.account().set_limit(baseline + 1000);
  EXPECT_TRUE(fails([&] { Span::allocate(stream(), 1001); }, Status::kOutOfMemory, {"1001", "limit"}));
  EXPECT_EQ(Span::allocate(stream(), 1000).size(), 1000U);
  device.account().set_limit(SIZE_MAX);
  for (const size_t bytes : {device.properties().memory_bytes + 1, SIZE_MAX}) {
    EXPECT_TRUE(fails([&] { Span::allocate(stream(), bytes); }, Status::kOutOfMemory, {std::to_string(bytes)}));
  }
  EXPECT_EQ(device.account().usage().used, baseline);
  EXPECT_TRUE(same(download(upload(stream(), {1, 2, 3})), {1, 2, 3}));
}

TEST_P(Memory, HostAccessToSharedMemoryWaitsForTheDevice) {
  for (const MemoryKind kind : {MemoryKind::kPinned, MemoryKind::kManaged}) {
    const Span shared(Allocation::allocate(stream(), kind, 1 << 20));
    EXPECT_EQ(reach(streams(2)[1]->device(), shared), kind == MemoryKind::kPinned ? Reach::kBus : Reach::kMigration);
    prefetch(stream(), shared, Side::kDevice);
    fill(stream(), shared, 5);
    prefetch(stream(), shared, Side::kHost);
    await_host_access(shared, Mode::kRead);
    EXPECT_TRUE(same({items_of<uint8_t>(shared), items_of<uint8_t>(shared) + shared.size()}, Data(shared.size(), 5)));
  }
  EXPECT_TRUE(fails([&] { await_host_access(Span::allocate(stream(), 8), Mode::kRead); }, Status::kInvalidArgument));
}

TEST_P(Memory, TheRegistryChecksBoundsAndLifetime) {
  const void* address = nullptr;
  {
    const Buffer buffer(Allocation::allocate(stream(), MemoryKind::kDevice, 100));
    const std::byte* first = buffer.allocation().address();
    address = first;
    EXPECT_EQ(find_span(first + 40, 60, "x").offset(), 40U);
    EXPECT_TRUE(find_span(first + 100, 0, "x").empty());
    EXPECT_TRUE(fails([&] { find_span(first + 40, 61, "x"); }, Status::kInvalidArgument, {"x", "61", "100"}));
    EXPECT_TRUE(fails([&] { find_span(first, SIZE_MAX, "x"); }, Status::kInvalidArgument, {"overflow"}));
    EXPECT_TRUE(fails([&] { find_host_span(first, 1, "x"); }, Status::kInvalidArgument, {"host"}));
  }
  EXPECT_TRUE(fails([&] { find_span(address, 1, "x"); }, Status::kInvalidArgument, {"live buffer"}));
}

TEST_P(Memory, ASegmentKeepsAdoptedDataUntilItAllocates) {
  for (size_t members = 1; members <= 8; ++members) {
    const CudaStreams set = streams(members);
    const Data data = random_bytes(members, 4096);
    // Internal allocations are not registered, so this one plays another library's.
    const Span foreign = upload(*set.back(), data);
    std::vector<Segment::Part> parts(members, {4096, nullptr});
    parts.back().adopted = foreign.address();
    const size_t last = members - 1;
    {
      Segment segment(set, parts);
      const Span elsewhere = Span::allocate(*set[0], data.size());
      copy(*set[0], elsewhere, segment.contents(last));
      EXPECT_TRUE(same(download(elsewhere), data));
      EXPECT_TRUE(fails([&] { Segment(set, parts); }, Status::kInvalidArgument,
                        {"member " + std::to_string(last), "registered"}));

      segment.allocate(last, 3, 1);
      const Span aligned = segment.allocate(last, 64, 128);
      fill(*set.back(), aligned, 9);
      const GlobalPointer pointer = segment.locate(aligned.address());
      EXPECT_EQ(std::pair(pointer.member, pointer.offset), std::pair(last, size_t{128}));
      EXPECT_EQ(segment.resolve(pointer, 64).address(), aligned.address());
      EXPECT_EQ(segment.locate(segment.resolve({last, 4096}, 0).address()).offset % 4096, 0U);
      EXPECT_EQ(&segment.device(last), &set.back()->device());
      EXPECT_TRUE(fails([&] { segment.contents(last); }, Status::kInvalidArgument));
      EXPECT_TRUE(fails([&] { segment.allocate(last, 4000, 1); }, Status::kOutOfMemory, {"4000"}));
      EXPECT_TRUE(fails([&] { segment.resolve({last, 4090}, 7); }, Status::kInvalidArgument));
    }
    EXPECT_TRUE(same(part(download(foreign), 128, 4096 - 128), joined({Data(64, 9), part(data, 192, 4096 - 192)})));
  }
}

TEST_P(Memory, ASegmentIsMadeForAllMembersOrForNone) {
  const size_t baseline = stream().device().account().usage().used;
  const Segment::Part parts[] = {{1 << 20, nullptr}, {SIZE_MAX / 2, nullptr}};
  EXPECT_TRUE(fails([&] { Segment(streams(2), parts); }, Status::kOutOfMemory, {"member 1"}));
  EXPECT_LE(stream().device().account().usage().used, baseline);
}

TEST(StrictMemory, ReachFollowsTheTopology) {
  for (const bool peers : {true, false}) {
    Strict strict({.peers = peers});
    const CudaStreams set = strict.streams({0, 1, 2});
    const Span memory = Span::allocate(*set[0], 8);
    EXPECT_EQ(reach(set[0]->device(), memory), Reach::kLocal);
    EXPECT_EQ(reach(set[1]->device(), memory), peers ? Reach::kPeer : Reach::kNone);
    EXPECT_EQ(reach(set[0]->device(), host({1})), Reach::kNone);
    EXPECT_TRUE(fails([&] { fill(*set[1], memory, 0); }, Status::kWrongDevice, {"device 0", "device 1"}));
    EXPECT_TRUE(fails([&] { copy(*set[2], Span::allocate(*set[1], 8), memory); }, Status::kWrongDevice));
  }
}

TEST(StrictMemory, ManagedMemoryIsRefusedWhereItCouldHang) {
  Strict small({.memory_bytes = 1 << 20});
  const CudaStreams set = small.streams({0});
  const Span half = Span::allocate(*set[0], 1 << 19);
  EXPECT_TRUE(fails([&] { Allocation::allocate(*set[0], MemoryKind::kManaged, (1 << 19) + 1); }, Status::kOutOfMemory,
                    {"free"}));
  // Untouched, so the driver does not count it.
  const Span managed(Allocation::allocate(*set[0], MemoryKind::kManaged, 1 << 19));
  EXPECT_TRUE(fails([&] { Allocation::allocate(*set[0], MemoryKind::kManaged, 1); }, Status::kOutOfMemory, {"free"}));
  Strict old({.concurrent_managed_access = false});
  EXPECT_TRUE(
      fails([&] { Allocation::allocate(*old.streams({0})[0], MemoryKind::kManaged, 1); }, Status::kUnsupported));
}

TEST(StrictMemory, AGpuWithoutMemoryPoolsIsRefusedWithTheCause) {
  Strict strict({.has_memory_pools = false});
  EXPECT_TRUE(fails([&] { strict.streams({0}); }, Status::kUnsupported, {"memory pools", "vGPU"}));
}

TEST(StrictMemory, CachedTablesDoNotKeepTheStreamsThatUsedThem) {
  Strict strict;
  const auto use_a_table = [&] {
    const CudaStreams set = strict.streams({0});
    const Span table = cached_table(*set[0], "table", 64, [&](const Span& fresh) { fill(*set[0], fresh, 7); });
    const Span copied = Span::allocate(*set[0], 64);
    copy(set[0]->inbound(), copied, table);
  };
  for (int i = 0; i < 20; ++i) use_a_table();
  EXPECT_EQ(strict.driver().live_streams(), 1U) << "only the home of the tables";
  EXPECT_TRUE(
      same(download(cached_table(*strict.streams({0})[0], "table", 64, [](const Span&) { FAIL(); })), Data(64, 7)));
}

TEST(StrictMemory, OnlyManagedMemoryIsPrefetchedAndToTheSideAsked) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  for (const MemoryKind kind : {MemoryKind::kPinned, MemoryKind::kManaged}) {
    const Span shared(Allocation::allocate(*set[0], kind, 8));
    for (const Side side : {Side::kDevice, Side::kHost}) prefetch(*set[0], shared, side);
  }
  EXPECT_EQ(strict.driver().prefetches(), std::vector({Side::kDevice, Side::kHost}));
}

TEST(StrictMemory, FreesInFlightAreDrainedBeforeMemoryRunsOut) {
  Strict strict({.memory_bytes = 1 << 20});
  const CudaStreams set = strict.streams({0, 0});
  Span::allocate(*set[0], 1 << 20);
  Span::allocate(*set[1], 1 << 20);
  // Even those of a stream that is gone.
  Span::allocate(*strict.streams({0})[0], 1 << 20);
  EXPECT_EQ(Span::allocate(*set[0], 1 << 20).size(), 1U << 20);
}

TEST(StrictMemory, StagingIsMadeOnFirstUseAndBounded) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 1});
  const Data data(100 << 20);
  const Span spans[] = {Span::allocate(*set[0], data.size()), Span::allocate(*set[1], data.size())};
  EXPECT_EQ(strict.driver().pinned_bytes(), 0U);
  on_threads(2, [&](size_t i) { copy(*set[i], spans[i], host(data)); });
  EXPECT_GT(strict.driver().pinned_bytes(), 0U);
  EXPECT_LE(strict.driver().pinned_bytes(), set.size() * (48U << 20));
}

TEST(StrictMemory, DestroyingASegmentWaitsForItsWork) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Span foreign = upload(*set[0], Data(64));
  const Segment::Part part{64, foreign.address()};
  std::optional<Segment> segment(std::in_place, set, std::span(&part, 1));
  fill(*strict.streams({0})[0], segment->contents(0), 1);
  const auto& graph = strict.driver().graph();
  const auto filling =
      std::ranges::find_if(graph.rbegin(), graph.rend(), [](const auto& node) { return node.body != nullptr; }).base() -
      graph.begin() - 1;
  EXPECT_FALSE(graph[filling].done);
  segment.reset();
  EXPECT_TRUE(graph[filling].done);
}

TEST(StrictMemory, PinnedMemoryGivenAsOrdinaryIsWaitedFor) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Buffer pinned(Allocation::allocate(*set[0], MemoryKind::kPinned, 8));
  fill(*set[0], pinned.span(), 3);
  EXPECT_EQ(*items_of<uint8_t>(find_host_span(pinned.span().address(), 8, "x")), 3);
}

TEST(StrictMemory, EveryPinnedPartOfAnArrayIsWaitedFor) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  Data array(6);
  const Buffer first(Allocation::pin(*set[0], &array[1], 1));
  const Buffer second(Allocation::pin(*set[0], &array[3], 2));
  fill(*set[0], second.span(), 3);
  find_host_span(array.data(), array.size(), "x");
  EXPECT_TRUE(same(array, {0, 0, 0, 3, 3, 0}));
}

TEST(StrictMemory, TheTableCacheIsBoundedAndDropsTheOldestFirst) {
  Strict strict({.memory_bytes = 4 << 20});
  Device& device = strict.platform().device(0);
  std::string built;
  for (const char key : std::string("abacab")) {
    cached_table(*strict.streams({0})[0], {&key, 1}, 1 << 19, [&](const Span&) { built += key; });
    EXPECT_LE(device.account().usage().used, 1U << 20);
  }
  EXPECT_EQ(built, "abcb");
  device.trim();
  EXPECT_EQ(device.account().usage().used, 0U);
}

TEST(StrictMemory, AnAppendVectorReportsOverflowAndNeverWritesIt) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 0});
  AppendVector vector(*set[0], 64, sizeof(uint32_t));
  const Span neighbour = upload(*set[0], Data(256, 1));
  const auto append = [&](size_t count) {
    const AppendView<uint32_t> view{items_of<uint32_t>(vector.items()), vector.capacity(),
                                    items_of<uint64_t>(vector.counter())};
    Op op(*set[1], Length::kLong);
    op.write(vector.whole());
    op.run([=](Launch) { parallel_for(count, 4, [&](size_t) { view.push_back(0x07070707); }); });
  };
  append(10);
  EXPECT_EQ(vector.known_length(), 0U);
  vector.request_length();
  set[0]->synchronize();
  EXPECT_EQ(vector.known_length(), 10U);
  append(100);
  EXPECT_EQ(vector.length(), 110U);
  EXPECT_EQ(vector.known_length(), 110U);
  EXPECT_TRUE(same(download(vector.items()), Data(256, 7)));
  EXPECT_TRUE(same(download(neighbour), Data(256, 1)));
  vector.clear();
  EXPECT_EQ(vector.known_length(), 0U);
  EXPECT_EQ(vector.length(), 0U);
}

TEST(InlineArray, RefusesMoreThanItsCapacity) {
  InlineArray<int, 2> array;
  EXPECT_TRUE(array.push_back(4) && array.push_back(5));
  EXPECT_FALSE(array.push_back(6));
  EXPECT_EQ(std::vector(array.begin(), array.end()), std::vector({4, 5}));
}

}  // namespace
}  // namespace zks::test
