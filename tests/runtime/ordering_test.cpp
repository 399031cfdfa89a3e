#include <thread>

#include "distribute/indexed.hpp"
#include "ops/ntt/ntt.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(Ordering);

// Allocations, fills, copies between random ranges, downloads and drops, mirrored on plain vectors.
void run_random_program(StreamSet streams, uint64_t seed) {
  struct Slot {
    Span memory;
    Data model;
  };
  std::mt19937_64 random(seed);
  std::vector<Slot> slots(6);
  const auto any_stream = [&]() -> Stream& { return *streams[random() % streams.size()]; };
  // Any stream of the set on the memory's device.
  const auto stream_for = [&](const Span& span) -> Stream& {
    for (;;) {
      Stream& stream = any_stream();
      if (is_usable_by_kernels(stream, span, 1)) return stream;
    }
  };
  for (int step = 0; step < 300; ++step) {
    Slot& to = slots[random() % slots.size()];
    Slot& from = slots[random() % slots.size()];
    const size_t bytes = random() % (std::min(to.model.size(), from.model.size()) + 1);
    const size_t to_offset = random() % (to.model.size() - bytes + 1);
    const size_t from_offset = random() % (from.model.size() - bytes + 1);
    const Span target = to.memory.slice(to_offset, bytes);
    const Span source = from.memory.slice(from_offset, bytes);
    switch (to.model.empty() ? 0 : random() % 12) {
      case 0: {
        // Few sizes, so that freed addresses come back.
        to = {{}, random_bytes(random(), 4096 << random() % 3)};
        Stream& home = any_stream();
        to.memory = Span(
            Allocation::allocate(home, random() % 8 == 0 ? MemoryKind::kPinned : MemoryKind::kDevice, to.model.size()));
        copy(home, to.memory, host(to.model));
        break;
      }
      case 1:
        to = {};
        break;
      case 2:
        ASSERT_TRUE(same(download(source), part(from.model, from_offset, bytes))) << "seed " << seed;
        break;
      case 3:
      case 4:
        fill(stream_for(target), target, static_cast<uint8_t>(step));
        std::fill_n(to.model.data() + to_offset, bytes, static_cast<uint8_t>(step));
        break;
      default:
        if (target.overlaps(source)) break;
        copy(
            stream_for(target.owner() != nullptr && (source.owner() == nullptr || random() % 2 == 0) ? target : source),
            target, source);
        std::copy_n(from.model.data() + from_offset, bytes, to.model.data() + to_offset);
    }
  }
  for (const Slot& slot : slots) ASSERT_TRUE(same(download(slot.memory), slot.model)) << "seed " << seed;
}

TEST_P(Ordering, RandomProgramsMatchASequentialModel) {
  for (size_t devices = 1; devices <= 8; ++devices) {
    CudaStreams set = streams(devices);
    for (const auto& twin : streams(std::min<size_t>(devices, 3))) set.push_back(twin);
    for (uint64_t seed = 0; seed < 3; ++seed) run_random_program(set, 10 * devices + seed);
  }
}

TEST_P(Ordering, ThreadsShareOneSet) {
  CudaStreams set = streams(2);
  set.push_back(streams(1)[0]);
  std::vector<std::jthread> threads;
  for (uint64_t seed = 0; seed < 4; ++seed) threads.emplace_back([&set, seed] { run_random_program(set, seed); });
}

TEST_P(Ordering, AWriteWaitsForASlowReaderAndAFastOne) {
  const auto slow = streams(1)[0];
  const auto fast = streams(1)[0];
  const Data data = random_bytes(1, 1 << 16);
  const Span source = upload(stream(), data);
  const Span slow_copy = Span::allocate(*slow, data.size());
  const Span fast_copy = Span::allocate(*fast, data.size());
  const Span ballast = Span::allocate(*slow, 8 << 20);
  for (int i = 0; i < 40; ++i) fill(*slow, ballast, 1);
  copy(*slow, slow_copy, source);
  copy(*fast, fast_copy, source);
  fill(stream(), source, 0);
  EXPECT_TRUE(same(download(source), Data(data.size())));
  EXPECT_TRUE(same(download(fast_copy), data));
  EXPECT_TRUE(same(download(slow_copy), data));
}

TEST_P(Ordering, AnInputMayGoRightAfterEnqueueing) {
  const auto reader = streams(1)[0];
  const Data data = random_bytes(1, 1 << 16);
  const Span kept = Span::allocate(*reader, data.size());
  const Span ballast = Span::allocate(*reader, 8 << 20);
  for (int i = 0; i < 40; ++i) fill(*reader, ballast, 1);
  copy(*reader, kept, upload(stream(), data));
  EXPECT_TRUE(same(download(upload(stream(), Data(data.size(), 7))), Data(data.size(), 7)));
  EXPECT_TRUE(same(download(kept), data));
}

TEST_P(Ordering, LongUseListsStayShortAndCorrect) {
  const CudaStreams set{streams(1)[0], streams(1)[0], streams(1)[0]};
  const Span memory = Span::allocate(stream(), 1000);
  Data expected(memory.size());
  for (size_t i = 0; i < memory.size(); ++i)
    fill(*set[i % 3], memory.slice(i, 1), expected[i] = static_cast<uint8_t>(i));
  EXPECT_LT(memory.allocation()->uses().size(), 100U);
  EXPECT_TRUE(same(download(memory), expected));
}

TEST(OrderingGraph, ShortWorkOnOneStreamMakesNoEventCall) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Span a = Span::allocate(*set[0], 256);
  for (int i = 0; i < 10; ++i) {
    const Span b = Span::allocate(*set[0], 256);
    fill(*set[0], a, 1);
    copy(*set[0], b, a);
  }
  EXPECT_EQ(strict.driver().event_calls(), 0U);
}

TEST(OrderingGraph, DisjointHalvesRunSideBySideAndOverlappingOnesDoNot) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 0});
  const Span memory = Span::allocate(*set[0], 4 << 20);
  const auto write = [&](size_t member, size_t offset) {
    fill(*set[member], memory.slice(offset, 2 << 20), 1);
    return strict.driver().graph().size() - 1;
  };
  const size_t low = write(0, 0);
  const size_t high = write(1, 2 << 20);
  const size_t middle = write(0, 1 << 20);
  EXPECT_FALSE(strict.driver().is_ordered(low, high));
  EXPECT_TRUE(strict.driver().is_ordered(high, middle));
}

TEST(OrderingGraph, ForkAndJoinOrderUnrelatedWorkWithoutRunningIt) {
  Strict strict;
  const CudaStreams main = strict.streams({0});
  const CudaStreams workers = strict.streams({1, 2});
  const auto work = [&](Stream& stream) {
    Op(stream, Length::kLong).run([](Launch) {});
    return strict.driver().graph().size() - 1;
  };
  const size_t before = work(*main[0]);
  wait_for_all(workers, main);
  const size_t first = work(*workers[0]);
  const size_t second = work(*workers[1]);
  wait_for_all(main, workers);
  const size_t after = work(*main[0]);
  const StrictDriver& driver = strict.driver();
  EXPECT_TRUE(driver.is_ordered(before, first) && driver.is_ordered(before, second));
  EXPECT_TRUE(driver.is_ordered(first, after) && driver.is_ordered(second, after));
  EXPECT_FALSE(driver.is_ordered(first, second));
  EXPECT_FALSE(driver.graph()[before].done);
}

TEST(OrderingGraph, AnAdoptedStreamIsOrderedAndNeverDestroyed) {
  Strict strict;
  const NttPlan plan{Domain::standard(kBabyBear, 4), {}, {}};
  IndexList list(std::vector<size_t>{0}, 1, IndexList::Role::kSources);
  const StreamRef callers = strict.driver().create_stream(1, Priority::kNormal);
  EXPECT_TRUE(fails([&] { Stream::adopt(strict.platform().device(0), callers.native); }, Status::kWrongDevice));
  {
    const auto adopted = Stream::adopt(strict.platform().device(1), callers.native);
    const Span memory = Span::allocate(*strict.streams({1})[0], 64);
    fill(*adopted, memory, 9);
    EXPECT_TRUE(same(download(memory), Data(64, 9)));
    const Span column = upload(*adopted, Data(64));
    transform({&adopted, 1}, plan, Direction::kForward, column, column);
    scatter_indexed(memory, list, 64, {&column, 1});
  }
  // The cached twiddles and the list outlive the caller's stream, and must leave it alone.
  strict.driver().destroy(callers);
  const CudaStreams later = strict.streams({1});
  const Span column = upload(*later[0], Data(64));
  transform(later, plan, Direction::kForward, column, column);
  scatter_indexed(upload(*later[0], Data(64)), list, 64, {&column, 1});
  later[0]->device().trim();
}

}  // namespace
}  // namespace zks::test
