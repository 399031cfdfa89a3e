// One transform whose data is divided over g devices, g a power of two with g^2 <= n. It is the four-step
// transform (Bailey, 1990), with the twiddles of its second step folded into those of its last.
//
// With cyclic coefficients, all stages but the last log g stay within a shard. One all-to-all then brings together the
// points of those last stages, which leaves the evaluations consecutive and in bit-reversed order. Consecutive
// coefficients, and evaluations in natural order, each cost one more exchange. A shard needs scratch of its own size.
#pragma once

#include <optional>

#include "distribute/collective.hpp"
#include "ops/ntt/plan.hpp"

namespace zks {

struct ShardedPlan {
  static constexpr size_t kMaxShards = 512;

  Domain domain;
  Direction direction;
  Distribution coefficients;
  Order evaluations;
  size_t shards;
  // Whether a block of the exchange travels while others are being transformed. By default it does where that pays.
  std::optional<bool> overlaps;

  static ShardedPlan from(const NttPlan& plan, Direction direction, Distribution coefficients, size_t shards);

  void check() const;
  size_t shard_length() const { return domain.size() / shards; }
  // The transform is this many local steps, with an all-to-all between each and the next.
  size_t steps() const;
};

// The local work of one shard. The exchanges are the caller's, so they may as well cross machines.
class ShardSteps {
 public:
  ShardSteps(Stream& stream, const ShardedPlan& plan, size_t shard);

  // Reads `in`, which it may overwrite, and writes `out`. Both have the shard's length and are disjoint.
  void run(size_t step, const Span& out, const Span& in) const;

  // Whether the step may also be given one span for both.
  bool works_in_place(size_t step) const { return kind(step) == Kind::kWithinShard; }

  // That step in place, in as many parts as the exchange has blocks.
  PartedTransform in_blocks(const Span& shard) const { return within_.in_parts(*stream_, shard, log_shards_); }

 private:
  // In forward order.
  enum class Kind : uint8_t { kDeal, kWithinShard, kAcrossShards, kInterleave };

  Kind kind(size_t step) const;
  void across_shards(const Span& out, const Span& in) const;
  void interleave(const Span& out, const Span& in) const;

  Stream* stream_;
  ShardedPlan plan_;
  uint32_t log_shards_;
  size_t element_bytes_;
  LocalTransform within_;
  Twiddles across_;
};

// One step alone, as ShardSteps::run.
void run_shard_step(Stream& stream, const ShardedPlan& plan, size_t shard, size_t step, const Span& out,
                    const Span& in);

// In place. Each shard is worked on by its own stream.
void transform_sharded(const ShardedPlan& plan, Shards shards);

}  // namespace zks
