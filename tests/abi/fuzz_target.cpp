// The libFuzzer entry point that `make fuzz` builds.
#include "abi/random_calls.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  zks::test::Tally tally;
  zks::test::make_random_calls(zks::test::kCpuTarget, {data, size}, tally);
  return 0;
}
