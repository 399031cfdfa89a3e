// Multi-scalar multiplication across a stream set, by Pippenger's bucket method.
#pragma once

#include "ops/msm/share.hpp"

namespace zks {

// MSMs in flight. It holds nothing of the caller's, so it may be dropped at any time.
class PendingMsm {
 public:
  // Returns once inputs in ordinary host memory are staged.
  PendingMsm(StreamSet streams, const MsmRequest& request);
  PendingMsm(Workspace& workspace, StreamSet streams, const MsmRequest& request);

  bool is_done() const;

  // `out` is ordinary host memory for one affine point for each MSM.
  void wait(const Span& out) const;

 private:
  void start(Workspace& workspace, StreamSet streams, const MsmRequest& request);

  GroupId group_;
  size_t batch_;
  std::vector<PartialMsm> parts_;
};

// Starts them and waits. Unlike a pending MSM's, the memory of these results is scratch that other calls can wait for.
void msm(StreamSet streams, const MsmRequest& request, const Span& out);

}  // namespace zks
