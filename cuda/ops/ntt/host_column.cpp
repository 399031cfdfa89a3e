#include "ops/ntt/host_column.hpp"

#include <bit>

#include "distribute/split.hpp"
#include "ops/ntt/sharded.hpp"

namespace zks {
namespace {

// A smaller shard crosses its link in less time than the host takes for the calls of the exchanges.
constexpr size_t kMinShardBytes = 16 << 20;
// Without peers, the three exchanges cross the host's links too: five crossings of a g-th must beat two of the whole.
constexpr size_t kMinShardsWithoutPeers = 4;

CudaStreams members_that_pay(StreamSet streams, size_t bytes) {
  CudaStreams members = one_for_each_device(streams);
  members.resize(std::bit_floor(std::min(members.size(), bytes / kMinShardBytes)));
  if (members.size() < 2) return {};
  Device& first = members[0]->device();
  // The CPU backend's devices have no links, and share their cores.
  const bool has_links = first.driver().backend() == Backend::kCuda || !first.properties().shares_memory;
  const bool pays = has_links && (members.size() >= kMinShardsWithoutPeers || first.reaches(members[1]->device()));
  return pays ? members : CudaStreams();
}

}  // namespace

bool try_in_shards(StreamSet streams, const NttPlan& plan, Direction direction, const Span& out, const Span& in) {
  const Order coefficients = direction == Direction::kForward ? plan.orders.input : plan.orders.output;
  if (coefficients != Order::kNatural) return false;
  const size_t bytes = plan.domain.size() * element_bytes(plan.domain.field);
  const CudaStreams members = members_that_pay(streams, bytes);
  if (members.empty()) return false;
  std::vector<Span> shards;
  try {
    for (const auto& member : members) shards.push_back(allocate_between_steps(*member, bytes / members.size()));
    scatter(in.slice(0, bytes), {}, shards);
    transform_sharded(ShardedPlan::from(plan, direction, Distribution::kConsecutive, shards.size()), shards);
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return false;
  }
  overwriting_input([&] { gather(shards, {}, out.slice(0, bytes)); });
  return true;
}

}  // namespace zks
