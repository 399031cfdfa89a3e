// The libFuzzer entry point that `make fuzz` builds.
#include "abi/random_calls.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  zks::test::Tally tally;
  zks::test::make_random_calls(ZKS_BACKEND_CPU, {data, size}, tally);
  return 0;
}
