// Many small MSMs across a stream set, which hands them out whole.
#pragma once

#include "ops/small_msm/request.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {

// `results` is one affine point for each MSM, in any memory. The call waits only if that is ordinary host memory.
void small_msms(StreamSet streams, const SmallMsmRequest& request, const Span& results);

// The same into new memory. It returns the consecutive parts of the results, each on the stream that writes it.
std::vector<Span> start_small_msms(Workspace& workspace, StreamSet streams, const SmallMsmRequest& request);

}  // namespace zks
