#include "runtime/transfer/pending.hpp"

#include <future>
#include <latch>

#include "support/rig.hpp"

namespace zks::test {
namespace {

using namespace std::chrono_literals;

ZKS_SUITE_ON(Notify, "cpu", "gpu");

std::future<void> notified(const Pending& pending) {
  auto promise = std::make_shared<std::promise<void>>();
  pending.notify([promise] { promise->set_value(); });
  return promise->get_future();
}

TEST_P(Notify, EveryCallbackComesOnceItsWorkIsDoneAndMayCallTheLibrary) {
  const CudaStreams set = streams(3);
  constexpr size_t kCount = 60;
  std::deque<PendingDownload> downloads;
  std::vector<Data> results(kCount, Data(1));
  std::atomic<size_t> early = 0;
  const auto all_called = std::make_shared<std::latch>(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    Stream& stream = *set[i % 3];
    const Span memory = Span::allocate(stream, 4 << 20);
    fill(stream, memory, i);
    const PendingDownload& download = downloads.emplace_back(memory.slice(0, 1));
    fill(stream, memory, 0xff);
    download.notify([&, i, all_called] {
      early += download.is_done() ? 0 : 1;
      download.wait(host(results[i]));
      all_called->count_down();
    });
  }
  all_called->wait();
  EXPECT_EQ(early, 0U);
  for (size_t i = 0; i < kCount; ++i) EXPECT_EQ(results[i][0], i);
  notified(PendingDownload({})).get();
}

TEST(CpuNotify, AResultThatIsStuckHoldsUpNoOther) {
  const CudaStreams set = create_streams(Platform::of(Backend::kCpu), std::vector{0, 1});
  const Span stuck_memory = upload(*set[0], {1});
  const Span other_memory = upload(*set[1], {2});
  std::promise<void> gate;
  set[0]->driver().launch(set[0]->ref(), [opened = gate.get_future().share()] { opened.wait(); });
  const PendingDownload stuck(stuck_memory);
  const PendingDownload other(other_memory);
  std::future<void> stuck_call = notified(stuck);
  std::future<void> other_call = notified(other);
  set[1]->synchronize();
  other_call.get();
  EXPECT_EQ(stuck_call.wait_for(0s), std::future_status::timeout);
  gate.set_value();
  stuck_call.get();
}

// The strict driver runs nothing after such a failure, as CUDA runs no callback.
TEST(StrictNotify, ALostDeviceStillCallsBack) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Span memory = Span::allocate(*set[0], 1);
  for (int i = 0; i < 1000; ++i) fill(*set[0], memory, 1);
  const PendingDownload download(memory);
  // Asking for the signal takes three calls, and a fourth is the first look at the event.
  strict.driver().fail_after(4, Status::kMustRestart);
  notified(download).get();
  EXPECT_TRUE(fails([&] { download.is_done(); }, Status::kMustRestart));
  // Unlike the library's drivers, this one ends. Once a later callback has come, the first has let go of its events.
  notified(PendingDownload({})).get();
}

TEST(Priorities, PassToCompanionsAndToStreamsMadeAlike) {
  Strict strict;
  const CudaStreams urgent = create_streams_like(strict.streams({0}), nullptr, Priority::kHigh);
  urgent[0]->inbound();
  const CudaStreams alike = create_streams_like(urgent, nullptr);
  const CudaStreams normal = create_streams_like(urgent, nullptr, Priority::kNormal);
  EXPECT_EQ(strict.driver().urgent_streams(), 3U);
}

}  // namespace
}  // namespace zks::test
