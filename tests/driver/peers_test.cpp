#include "driver/peer_probe.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

// Plain and strided copies, pushed and pulled, between the first two devices.
void exchange_in_every_way(StreamSet set) {
  const Data data = random_bytes(1, 4096);
  for (const auto& carrier : set.first(2)) {
    for (const Rect rect : {Rect{4096}, Rect{32, 64, 64, 64}}) {
      const Span arrived = upload(*set[1], Data(data.size()));
      copy(*carrier, arrived, upload(*set[0], data), rect);
      Data expected(data.size());
      copy_rect(expected.data(), data.data(), rect);
      EXPECT_TRUE(same(download(arrived), expected));
    }
  }
}

TEST(StrictPeers, ALinkThatLosesDataIsFoundAndBypassed) {
  for (const PeerFault fault : {PeerFault::kDropsWrites, PeerFault::kReadsZeros, PeerFault::kDropsWritesOfRows,
                                PeerFault::kDropsWritesOfKernels}) {
    SCOPED_TRACE(static_cast<int>(fault));
    Strict strict({.peer_fault = fault});
    const CudaStreams set = strict.streams({0, 1, 2});
    exchange_in_every_way(set);
    const Span memory = Span::allocate(*set[0], 8);
    EXPECT_EQ(reach(set[1]->device(), memory), Reach::kNone);
    EXPECT_EQ(reach(set[2]->device(), memory), Reach::kPeer) << "a sound pair stays one";
  }
}

TEST(StrictPeers, EachDirectionOfAPairIsTriedOnce) {
  Strict strict;
  for (int i = 0; i < 3; ++i) exchange_in_every_way(strict.streams({0, 1}));
  EXPECT_EQ(strict.driver().peer_requests(), 2U);
}

TEST(StrictPeers, AFullDeviceIsTriedLater) {
  Strict strict({.memory_bytes = 1 << 20});
  const CudaStreams set = strict.streams({0, 1});
  Span ballast = Span::allocate(*set[0], (1 << 20) - 8192);
  exchange_in_every_way(set);
  ballast = {};
  set[0]->synchronize();
  EXPECT_TRUE(set[1]->device().reaches(set[0]->device()));
}

TEST(StrictPeers, TurnedOffTheyAreNeverEnabled) {
  Strict strict;
  set_peer_use(PeerUse::kOff);
  exchange_in_every_way(strict.streams({0, 1}));
  set_peer_use(PeerUse::kDefault);
  EXPECT_EQ(strict.driver().peer_requests(), 0U);
}

ZKS_SUITE_ON(PeerProbe, "cpu", "gpu");

// A device always reaches itself, so this runs the test's copies and its kernel where there is only one.
TEST_P(PeerProbe, PassesOnASoundLink) { EXPECT_TRUE(peer_access_works(stream().driver(), 0, 0)); }

}  // namespace
}  // namespace zks::test
