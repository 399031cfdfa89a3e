// Gives each temporary a slot, which others reuse once it has been read for the last time.
#pragma once

#include <span>

#include "ops/expression/instruction.hpp"

namespace zks::expression {

struct Temporary {
  // The instructions that save it and that read it last. One instruction reads before it saves, so it may reuse a slot.
  uint32_t saved;
  uint32_t last_read;
  uint32_t reads;
  // A power of two, up to kSharedPlanes.
  uint32_t planes;
  uint32_t first_plane = kNoPlane;
};

// Sets every `first_plane`, and returns the number of planes in use. The temporaries are in the order of saving.
uint32_t assign_slots(std::span<Temporary> temporaries, size_t instructions);

}  // namespace zks::expression
