// Challenges and small tables travel among a kernel's own parameters. A copy would take a staging slot, and a host that
// runs ahead of its devices would soon wait for one.
#pragma once

#include "launch/view.hpp"

namespace zks {

class Span;
class Stream;

// As `copy`, to whole words on the stream's device. Up to 32 KiB of ordinary host memory take no slot.
void copy_constants(Stream& stream, const Span& to, const Span& from);

struct StoreWords {
  static constexpr size_t kMaxWords = 512;
  static constexpr size_t kCost = 1;

  WriteView<uint32_t> out;
  uint32_t words[kMaxWords];

  ZKS_HD void operator()(uint64_t i) const { out[i] = words[i]; }
};

}  // namespace zks
