// One stream's part of an MSM: some of the points of some MSMs of the batch.
#pragma once

#include <array>

#include "distribute/split.hpp"
#include "ops/msm/request.hpp"
#include "ops/msm/table.hpp"

namespace zks {

// The points of `stripes` at the local indexes `points`. `shard` is null unless the bases are resident.
struct PointRange {
  const Bases::Shard* shard;
  Stripes stripes;
  Interval points;
};

// What a share leaves on its device for the host to finish.
struct PartialMsm {
  Span results;
  Contribution contribution;
};

class MsmShare final : public Share {
 public:
  // The ranges go into the same buckets, one after another. `budget` bounds the scratch.
  MsmShare(Stream& stream, const MsmRequest& request, std::vector<PointRange> ranges, Interval msms, size_t budget);

  MemoryNeed need() const override;
  void reserve(size_t room) override;
  void unreserve() override;
  size_t planned_bytes() const override { return plan_.total_bytes(); }
  size_t staged_bytes() const override;
  void enqueue() override;

  PartialMsm result() const { return {results_, {{}, plan_.windows, plan_.joins_on_device, msms_.begin, msms_.size}}; }

 private:
  // An array with one row for each MSM of the batch, or one row for all.
  struct Input {
    Shards sources;
    size_t item_bytes;
    // The global index of the first item of a row.
    size_t origin;
    bool has_rows;
  };

  MsmPlan plan_within(size_t budget) const;
  Span allocate_buffer(size_t bytes) const;
  void enqueue_chunk(const PointRange& chunk, Interval msms, size_t side, Buckets buckets) const;
  Span in_place(const Input& input, const PointRange& range, Interval msms) const;
  Span fetch(const Input& input, const Span& buffer, const PointRange& range, Interval msms) const;
  bool crosses_link(const Input& input) const;

  const MsmRequest* request_;
  std::vector<PointRange> ranges_;
  Interval msms_;
  size_t budget_;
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
