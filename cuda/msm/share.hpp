// One stream's part of an MSM: some of the points of some MSMs of the batch.
#pragma once

#include <array>

#include "msm/msm.hpp"

namespace zks {

class Share {
 public:
  // The points are those of `stripes` at the local indexes `points`. `shard` is null unless the bases are resident.
  Share(Stream& stream, const MsmRequest& request, const Bases::Shard* shard, Stripes stripes, Interval points,
        Interval msms);

  Stream& stream() const { return *stream_; }
  size_t length() const { return points_.size; }
  // Whether enqueueing keeps the host busy.
  bool stages_inputs() const { return shape_.crosses_link; }

  // Plans within the budget and allocates. Returns false if memory is short and a smaller plan may exist.
  bool reserve(size_t budget);
  void unreserve();
  size_t planned_bytes() const { return plan_.total_bytes(); }

  PendingMsm::Part enqueue();

 private:
  // An array with one row for each MSM of the batch, or one row for all.
  struct Input {
    Shards sources;
    size_t item_bytes;
    // The global index of the first item of a row.
    size_t origin;
    bool has_rows;
  };

  Span in_place(const Input& input, Interval points, Interval msms) const;
  Span fetch(const Input& input, const Span& buffer, Interval points, Interval msms) const;
  bool crosses_link(const Input& input) const;

  Stream* stream_;
  const MsmRequest* request_;
  const Bases::Shard* shard_;
  Stripes stripes_;
  Interval points_;
  Interval msms_;
  Input scalars_;
  Input bases_;
  MsmShape shape_;
  MsmPlan plan_{};
  Span scratch_;
  Span results_;
  std::array<Span, 2> scalar_buffers_;
  std::array<Span, 2> point_buffers_;
};

}  // namespace zks
