#include "driver/kernel_set.hpp"

#include "support/rig.hpp"

namespace zks::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile.
class KernelSetting : public testing::Test {
 protected:
  static void set(const char* value) { setenv(kName, value, 1); }
  void TearDown() override { set(before_.c_str()); }

 private:
  static constexpr const char* kName = "ZKSTREAMS_KERNELS";
  std::string before_ = std::getenv(kName) != nullptr ? std::getenv(kName) : "";
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(KernelSetting, CardsThatWereNotMeasuredGetThePortableKernels) {
  set("auto");
  for (const uint32_t card : {75, 80, 89, 100, 120}) EXPECT_EQ(kernel_set_for(card), KernelSet::kPortable);
}

TEST_F(KernelSetting, ForcesThePortableKernels) {
  set("portable");
  EXPECT_EQ(kernel_set_for(90), KernelSet::kPortable);
}

TEST_F(KernelSetting, IsNamedIfMistyped) {
  set("fast");
  EXPECT_TRUE(fails([] { kernel_set_for(90); }, Status::kInvalidArgument, {"ZKSTREAMS_KERNELS", "fast", "portable"}));
}

}  // namespace
}  // namespace zks::test
