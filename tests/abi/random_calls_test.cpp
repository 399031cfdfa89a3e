#include "abi/random_calls.hpp"

#include "../../ffi/growing_structs.hpp"
#include "support/rig.hpp"
#include "test_lists.hpp"

namespace {

// As a later release might have it.
struct GrownOptions {
  size_t struct_size;
  uint32_t first;
  uint32_t reserved;
  uint64_t added;
};

}  // namespace

template <>
inline constexpr size_t zks::ffi::kFirstSize<GrownOptions> = offsetof(GrownOptions, added);

namespace zks::test {
namespace {

ZKS_SUITE_ON(Abi, "cpu", "gpu");

TEST_P(Abi, RandomCallsAreRefusedOrHarmless) {
  Tally tally;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    ASSERT_NO_THROW(make_random_calls(on_gpu() ? kGpuTarget : kCpuTarget, random_bytes(seed, 20000), tally))
        << "seed " << seed;
  }
  for (const std::string name : kAbiFunctions) {
    // The first has a test of its own below, and the second takes any number.
    if (name == "zks_stream_adopt" || name == "zks_cap_host_threads") continue;
    const Outcomes& outcomes = tally[name];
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

TEST(AbiThreads, ACapLowersThePoolsSizeUntilItIsLifted) {
  size_t before = 0;
  size_t capped = 0;
  size_t after = 0;
  ASSERT_EQ(zks_host_threads(&before), ZKS_OK);
  for (const auto& [cap, size] : {std::pair{1, &capped}, std::pair{0, &after}}) {
    ASSERT_EQ(zks_cap_host_threads(cap), ZKS_OK);
    ASSERT_EQ(zks_host_threads(size), ZKS_OK);
  }
  EXPECT_EQ(std::pair(capped, after), std::pair(size_t{1}, before));
}

TEST(AbiAvailability, CopiesOnlyWhatIsElsewhere) {
  const int32_t ordinals[] = {0, 1};
  zks_stream streams[2] = {};
  ASSERT_EQ(zks_streams_create(ZKS_BACKEND_CPU, ordinals, 2, streams), ZKS_OK);
  uint32_t value = 7;
  const zks_span on_host{&value, sizeof(value), ZKS_MEMORY_HOST};
  zks_buffer copies[3] = {};
  zks_span spans[3] = {};
  ASSERT_EQ(zks_make_available(streams[0], on_host, &copies[0], &spans[0]), ZKS_OK);
  ASSERT_EQ(zks_make_available(streams[0], spans[0], &copies[1], &spans[1]), ZKS_OK);
  ASSERT_EQ(zks_make_available(streams[1], spans[1], &copies[2], &spans[2]), ZKS_OK);
  EXPECT_TRUE(copies[1].id == 0 && spans[1].address == spans[0].address);
  EXPECT_NE(spans[2].address, spans[0].address);
  value = 0;
  ASSERT_EQ(zks_copy(streams[1], on_host, spans[2]), ZKS_OK);
  EXPECT_EQ(value, 7U);
  EXPECT_EQ(zks_buffer_destroy(copies[0]) | zks_buffer_destroy(copies[2]), ZKS_OK);
  EXPECT_EQ(zks_stream_destroy(streams[0]) | zks_stream_destroy(streams[1]), ZKS_OK);
}

TEST(AbiVersion, AStructFromAnOlderHeaderIsNeitherReadNorWrittenPastItsEnd) {
  GrownOptions older{offsetof(GrownOptions, added), 5, 0, 99};
  const GrownOptions read = ffi::read_struct(&older, "options");
  EXPECT_EQ(std::pair(read.first, read.added), std::pair(5U, uint64_t{0}));
  ffi::write_struct(&older, "options", {.first = 6, .added = 1});
  EXPECT_EQ(std::tuple(older.struct_size, older.first, older.added), std::tuple(read.struct_size, 6U, uint64_t{99}));
  --older.struct_size;
  EXPECT_TRUE(fails([&] { ffi::read_struct(&older, "options"); }, Status::kInvalidArgument, {"struct_size"}));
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
