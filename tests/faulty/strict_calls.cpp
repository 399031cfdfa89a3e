// Random calls on the library of strict_library.cpp, where the host cannot touch device memory unnoticed.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "abi/random_calls.hpp"

extern "C" bool zks_strict_saw_misuse();

namespace zks::test {
namespace {

TEST(StrictAbi, RandomCallsNeverMisuseTheDriver) {
  Tally tally;
  std::vector<uint8_t> choices(20000);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    std::ranges::generate(choices, std::mt19937_64(seed));
    ASSERT_NO_THROW(make_random_calls({ZKS_BACKEND_CPU, {0, 1}}, choices, tally)) << "seed " << seed;
    ASSERT_FALSE(zks_strict_saw_misuse()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace zks::test
