#include "runtime/memory/wiping.hpp"

#include "ops/msm/msm.hpp"
#include "runtime/transfer/segment.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

struct WipingOn {
  WipingOn() { set_wiping(Wiping::kOnRelease); }
  WipingOn(const WipingOn&) = delete;
  WipingOn& operator=(const WipingOn&) = delete;
  ~WipingOn() { set_wiping(Wiping::kOff); }
};

// Device memory, scratch, pinned and managed memory and staging all meet the scalars.
size_t blocks_released_with_data() {
  Strict strict;
  const CudaStreams set = strict.streams({0, 1});
  const Data points = random_points(kBn254G1, 1, 8);
  const Data scalars = random_bytes(2, 8 * sizeof(U256));
  for (const MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kPinned, MemoryKind::kManaged}) {
    const Span secret(Allocation::allocate(*set[0], kind, scalars.size()));
    copy(*set[0], secret, host(scalars));
    const Bases bases(set, kBn254G1, host(points), {Placement::kSharded});
    const Data sum(64);
    PendingMsm(set, {kBn254G1, &bases, {0, 8}, {}, {&secret, 1}, ScalarForm::kPlain}).wait(host(sum));
    EXPECT_TRUE(same(sum, reference_msm(kBn254G1, points, scalars)));
  }
  for (const auto& stream : set) stream->device().trim();
  return strict.driver().released_with_data() + strict.driver().pinned_with_data();
}

TEST(Wiping, LeavesNothingInReleasedMemoryOrStaging) {
  EXPECT_GT(blocks_released_with_data(), 10U);
  const WipingOn wiping;
  EXPECT_EQ(blocks_released_with_data(), 0U);
}

TEST(Wiping, SparesTheCallersMemory) {
  const WipingOn wiping;
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Span foreign = upload(*set[0], Data(64, 7));
  const Segment::Part part{64, foreign.address()};
  {
    const Segment segment(set, {&part, 1});
  }
  EXPECT_TRUE(same(download(foreign), Data(64, 7)));
  Data callers(64, 7);
  Allocation::pin(*set[0], callers.data(), callers.size());
  EXPECT_TRUE(same(callers, Data(64, 7)));
}

ZKS_SUITE_ON(WipingPool, "gpu");

TEST_P(WipingPool, GivesTheNextOwnerZeros) {
  const Data secret(1 << 20, 7);
  const auto leftovers = [&] {
    const void* address = upload(stream(), secret).address();
    const Span next = Span::allocate(stream(), secret.size());
    EXPECT_EQ(next.address(), address) << "the pool did not reuse the block";
    return download(next);
  };
  EXPECT_TRUE(same(leftovers(), secret));
  const WipingOn wiping;
  EXPECT_TRUE(same(leftovers(), Data(secret.size())));
}

}  // namespace
}  // namespace zks::test
