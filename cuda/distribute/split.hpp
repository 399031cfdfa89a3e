// The one way to split an operation over a stream set: choose the members, reserve memory for all their shares, try
// again with less while some device is short, and enqueue the shares side by side.
#pragma once

#include "distribute/partition.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {

// One stream's part of an operation. It owns its scratch.
class Share {
 public:
  explicit Share(Stream& stream) : stream_(&stream) {}
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;
  virtual ~Share() = default;

  Stream& stream() const { return *stream_; }
  virtual MemoryNeed need() const = 0;

  // Plans for at most `room` bytes, or else for as few as it can, and allocates them.
  virtual void reserve(size_t room) = 0;
  virtual void unreserve() = 0;
  // Of the latest plan, even if that could not be allocated.
  virtual size_t planned_bytes() const = 0;

  // What enqueueing passes through the host, which keeps a thread busy.
  virtual size_t staged_bytes() const = 0;
  // Whether it makes so many launches that other devices should not wait for their turn on one thread.
  virtual bool has_many_launches() const { return false; }
  virtual void enqueue() = 0;

 private:
  Stream* stream_;
};

using Shares = std::vector<std::unique_ptr<Share>>;

// Whether the work must stay on the devices of the members, as it must if that is where its data lies.
enum class Mobility : uint8_t { kFixed, kMovable };

// Gives the whole work to some streams, and allocates nothing. It may be called several times.
using Divide = std::function<Shares(StreamSet members)>;

// Every share has its memory before any starts, so a refusal leaves the operands as they were. Where memory is short it
// tries smaller plans, then one stream for each device, and then, for movable work, does without the device.
Shares reserve_shares(Workspace& workspace, StreamSet members, Mobility mobility, const Divide& divide);

void enqueue_shares(const Shares& shares);

// Calls enqueue(i) for every i below `count`: on a thread each if together they stage enough bytes through the host.
void enqueue_each(size_t count, size_t staged_bytes, const std::function<void(size_t)>& enqueue);

// Calls enqueue(i) for each member, whose kernels work on this many bytes. If those are long and the members on several
// devices, each gets a thread, so that the last device starts as soon as the first.
void enqueue_on_each(StreamSet members, size_t bytes, const std::function<void(size_t)>& enqueue);

// The members that pay when each should get `per_member` items. Those on the device `near`, if any, come first.
CudaStreams choose_members(StreamSet streams, size_t items, size_t per_member, const Device* near = nullptr);

CudaStreams one_for_each_device(StreamSet streams);

// Consecutive shares in proportion to the devices' capacities. Streams on one device share its capacity.
std::vector<Interval> shares_by_capacity(size_t items, StreamSet members);

}  // namespace zks
