// One long column on the host. Its transfers take far longer than its transform, so it gains from every link.
#pragma once

#include "ops/ntt/plan.hpp"

namespace zks {

// Transforms it in shards if that pays and the devices have room, and says whether it has. The operands are checked
// already.
bool try_in_shards(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in);

}  // namespace zks
