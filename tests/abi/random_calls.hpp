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

struct Target {
  zks_backend backend;
  int32_t ordinals[2];
  // Whether host memory may stand in for a caller's device memory.
  bool adopts_host_memory = false;
};

// Devices that no other test uses.
inline constexpr Target kCpuTarget{ZKS_BACKEND_CPU, {500, 501}, true};
inline constexpr Target kGpuTarget{ZKS_BACKEND_CUDA, {0, 0}};

// Throws std::logic_error if an invalid argument is accepted, a failure has no message or is the library's own, memory
// leaks, or a known answer is wrong afterwards.
void make_random_calls(const Target& target, std::span<const uint8_t> choices, Tally& tally);

}  // namespace zks::test
