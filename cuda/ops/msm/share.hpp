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
  // The scalars of just this shard's points, if they were dealt as the bases are.
  const Span* own_scalars = nullptr;
};

// What a share leaves on its device for the host to finish.
struct PartialMsm {
  Span results;
  // As in Chunk.
  Span excess;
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
  bool has_many_launches() const override { return length_for(scalar_bytes()) == Length::kLong; }
  void enqueue() override;

  PartialMsm result() const {
    return {results_, excess_, {{}, plan_.windows, plan_.joins_on_device, msms_.begin, msms_.size}};
  }

 private:
  // An array with one row for each MSM of the batch, or one row for all.
  struct Input {
    Shards sources;
    size_t item_bytes;
    // The indexes of the items of a row, and which of those the share's points have.
    Interval row;
    Stripes stripes;
    bool has_rows;
  };

  Input scalars_for(const PointRange& range) const;
  Input bases_for(const PointRange& range) const;
  size_t scalar_bytes() const { return shape_.length * msms_.size * shape_.width.bytes; }
  MsmPlan plan_within(size_t budget) const;
  Span allocate_buffer(size_t bytes) const;
  void enqueue_chunk(const PointRange& chunk, Interval msms, size_t side, Buckets buckets) const;
  Span in_place(const Input& input, Interval points, Interval msms) const;
  Span fetch(const Input& input, const Span& buffer, Interval points, Interval msms) const;
  bool crosses_link(const Input& input) const;

  const MsmRequest* request_;
  std::vector<PointRange> ranges_;
  Interval msms_;
  size_t budget_;
  MsmShape shape_;
  MsmPlan plan_{};
  Span scratch_;
  Span results_;
  Span excess_;
  std::array<Span, 2> scalar_buffers_;
  std::array<Span, 2> point_buffers_;
};

}  // namespace zks
