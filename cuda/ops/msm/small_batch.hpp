// Hands a batch of many short MSMs to the path that is made for them.
#pragma once

#include "ops/msm/request.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {

// Its affine results in flight. It is empty if the batch was not taken.
class SmallBatch {
 public:
  SmallBatch() = default;
  // Starts a checked request if this build has the path, and the path suits it.
  SmallBatch(Workspace& workspace, StreamSet streams, const MsmRequest& request);

  bool empty() const { return parts_.empty(); }
  const std::vector<Span>& parts() const { return parts_; }
  void wait(const Span& out) const;

 private:
  std::vector<Span> parts_;
};

}  // namespace zks
