// Multi-scalar multiplication across a stream set, by Pippenger's bucket method.
#pragma once

#include "ops/msm/share.hpp"
#include "ops/msm/small_batch.hpp"
#include "runtime/transfer/pending.hpp"

namespace zks {

// MSMs in flight.
class PendingMsm final : public Pending {
 public:
  // Returns once inputs in ordinary host memory are staged.
  PendingMsm(StreamSet streams, const MsmRequest& request);
  PendingMsm(Workspace& workspace, StreamSet streams, const MsmRequest& request);

  // `out` is ordinary host memory for one affine point for each MSM.
  void wait(const Span& out) const override;

 private:
  void start(Workspace& workspace, StreamSet streams, MsmRequest request);
  std::vector<Span> parts() const override;
  void check_bound() const;

  GroupId group_;
  size_t batch_;
  uint32_t bound_ = 0;
  std::vector<PartialMsm> parts_;
  SmallBatch small_;
};

// Starts them and waits. Unlike a pending MSM's, the memory of these results is scratch that other calls can wait for.
void msm(StreamSet streams, const MsmRequest& request, const Span& out);

}  // namespace zks
