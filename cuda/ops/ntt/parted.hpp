// A transform of one column in place, whose later stages (in forward order) run in one consecutive part at a time. A
// finished part can then travel while the next is being worked on.
#pragma once

#include "ops/ntt/stages.hpp"

namespace zks {

class PartedTransform {
 public:
  // There is a job for each of the passes, over the whole column.
  PartedTransform(Passes passes, std::span<const PassJob> jobs, uint32_t log_parts);

  // The passes whose butterflies join different parts. They are first in Cooley-Tukey's network, and last in the other.
  void run_across_parts(Stream& stream) const;
  void run_within_part(Stream& stream, size_t part) const;

 private:
  Passes passes_;
  uint32_t log_parts_;
  std::vector<PassJob> across_;
  std::vector<PassJob> within_;
};

}  // namespace zks
