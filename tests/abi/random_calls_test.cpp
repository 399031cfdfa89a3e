#include "abi/random_calls.hpp"

#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SUITE_ON(Abi, "cpu", "gpu");

TEST_P(Abi, RandomCallsAreRefusedOrHarmless) {
  Tally tally;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    ASSERT_NO_THROW(make_random_calls(on_gpu() ? kGpuTarget : kCpuTarget, random_bytes(seed, 20000), tally))
        << "seed " << seed;
  }
  for (const auto& [name, outcomes] : tally) {
    EXPECT_GT(outcomes.accepted, 0U) << name << " never got past its checks";
    EXPECT_GT(outcomes.refused, 0U) << name << " was never given bad arguments";
  }
}

// Only a null stream can be checked for adoption: any other pointer is the caller's word.
TEST(AbiAdoption, RefusesUnknownDevicesAndANullHandle) {
  zks_stream stream{};
  EXPECT_NE(zks_stream_adopt(-1, nullptr, &stream), ZKS_OK);
  EXPECT_EQ(zks_stream_adopt(0, nullptr, nullptr), ZKS_INVALID_ARGUMENT);
}

TEST(AbiVersion, AStructFromANewerHeaderWorksUnlessItAsksForSomethingNew) {
  struct {
    zks_ntt_plan known;
    uint64_t added;
  } newer{{.struct_size = sizeof(newer)}, 1};
  ASSERT_EQ(zks_ntt_plan_init(ZKS_FIELD_BN254, 3, &newer.known), ZKS_OK);
  EXPECT_EQ(zks_ntt_plan_check(&newer.known), ZKS_OK);
  newer.added = 1;
  EXPECT_EQ(zks_ntt_plan_check(&newer.known), ZKS_UNSUPPORTED);
}

}  // namespace
}  // namespace zks::test
