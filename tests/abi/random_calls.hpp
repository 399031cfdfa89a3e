// Drives the whole C ABI from a string of bytes, for the seeded test and for libFuzzer.
#pragma once

#include <map>
#include <span>
#include <string>

#include "zkstreams.h"

namespace zks::test {

struct Outcomes {
  size_t accepted = 0;
  size_t refused = 0;
};

// By the name of the function.
using Tally = std::map<std::string, Outcomes>;

// Throws std::logic_error if an invalid argument is accepted, a failure has no message or is the library's own, memory
// leaks, or a known answer is wrong afterwards.
void make_random_calls(zks_backend backend, std::span<const uint8_t> choices, Tally& tally);

}  // namespace zks::test
