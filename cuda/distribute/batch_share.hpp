// Splits a batch of independent items, such as columns or small MSMs, over a set. Each stream works through its items
// in runs that fit its scratch.
#pragma once

#include "distribute/split.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// Hands out the parts of one allocation. Without one it only counts, so the code that divides scratch also sizes it.
class Arena {
 public:
  Arena() = default;
  explicit Arena(Span memory) : memory_(std::move(memory)) {}

  Span take(size_t bytes) {
    const size_t offset = used_;
    used_ += round_up(bytes, kAllocationAlignment);
    return memory_.empty() ? Span() : memory_.slice(offset, bytes);
  }

  size_t used() const { return used_; }

 private:
  Span memory_;
  size_t used_ = 0;
};

class BatchShare : public Share {
 public:
  BatchShare(Stream& stream, Interval items) : Share(stream), items_(items) {}

  Interval items() const { return items_; }

  MemoryNeed need() const final;
  void reserve(size_t room) final;
  void unreserve() final;
  size_t planned_bytes() const final { return plan_.scratch_bytes; }
  void enqueue() final;

 protected:
  // The staged bytes of a share that keeps its thread waiting for results, and so is always worth one of its own.
  static constexpr size_t kWaitingBytes = size_t{1} << 30;

  // No run has items of two of these.
  virtual std::vector<Interval> stretches() const { return {items_}; }
  // Takes from the arena what `enqueue_run` will.
  virtual void measure(Interval run, Arena& arena) const = 0;
  virtual void enqueue_run(Interval run, Arena& arena) = 0;

  // For memory that all runs need, such as twiddles. The first returns what is left of the room.
  virtual size_t prepare(size_t room) { return room; }
  virtual void unprepare() {}

 private:
  struct Plan {
    std::vector<Interval> runs;
    size_t scratch_bytes = 0;
  };

  Plan plan_within(size_t room) const;
  void halve_to_fit(Interval run, size_t room, Plan& plan) const;

  Interval items_;
  Plan plan_;
  Span scratch_;
};

using MakeBatchShare = std::function<std::unique_ptr<Share>(Stream& stream, Interval items)>;

// Divides the items among the members by their capacities, in order, and reserves the memory of all.
Shares reserve_batch(Workspace& workspace, StreamSet members, size_t items, const MakeBatchShare& make);

}  // namespace zks
