#include "ops/ntt/sharded.hpp"

#include "distribute/split.hpp"
#include "runtime/memory/workspace.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// A pass over a smaller block leaves a device idle for longer than the overlap saves.
constexpr size_t kMinOverlappedBlock = 16 << 20;

Network network_for(Direction direction) {
  return direction == Direction::kForward ? Network::kCooleyTukey : Network::kGentlemanSande;
}

Orders orders_for(Direction direction) {
  return direction == Direction::kForward ? Orders{Order::kNatural, Order::kBitReversed}
                                          : Orders{Order::kBitReversed, Order::kNatural};
}

uint32_t checked_log_shards(const ShardedPlan& plan, size_t shard) {
  plan.check();
  if (shard >= plan.shards) fail(Status::kInvalidArgument, "shard ", shard, " is not below ", plan.shards);
  return ceil_log2(plan.shards);
}

// The stages within the shards together with the exchange beside them: forward they run in `from` and then it is sent,
// and in the inverse they run in `to` as it arrives. In each turn a member has one sender and one receiver. Its own
// block needs no link, so it is worked on when the link has most to do: last in forward, and first in the inverse.
void transform_and_exchange(Direction direction, std::span<const ShardSteps> members, Shards from, Shards to) {
  const bool forward = direction == Direction::kForward;
  const CudaStreams homes = homes_of(to);
  const size_t count = members.size();
  const size_t block = to[0].size() / count;
  std::vector<PartedTransform> transforms;
  for (size_t i = 0; i < count; ++i) {
    transforms.push_back(members[i].in_blocks(forward ? from[i] : to[i]));
    homes[i]->timeline()->mark_if_needed();
  }
  const auto on_each = [&](const auto& enqueue) { enqueue_on_each(homes, block, enqueue); };
  const auto run_across_blocks = [&](size_t i) { transforms[i].run_across_parts(*homes[i]); };

  if (forward) on_each(run_across_blocks);
  for (size_t turn = 0; turn < count; ++turn) {
    const size_t distance = forward ? count - 1 - turn : turn;
    if (forward) on_each([&](size_t i) { transforms[i].run_within_part(*homes[i], (i + count - distance) % count); });
    on_each([&](size_t i) {
      const size_t sender = (i + distance) % count;
      copy(homes[i]->inbound(), to[i].slice(sender * block, block), from[sender].slice(i * block, block));
      if (!forward) transforms[i].run_within_part(*homes[i], sender);
    });
  }
  if (!forward) on_each(run_across_blocks);
}

}  // namespace

ShardedPlan ShardedPlan::from(const NttPlan& plan, Direction direction, Distribution coefficients, size_t shards) {
  const bool forward = direction == Direction::kForward;
  if ((forward ? plan.orders.input : plan.orders.output) != Order::kNatural) {
    fail(Status::kUnsupported, "the coefficients of a sharded transform must be in natural order");
  }
  if (plan.layout.columns != 1)
    fail(Status::kUnsupported, "a sharded transform has one column, not ", plan.layout.columns);
  const ShardedPlan sharded{plan.domain, direction, coefficients, forward ? plan.orders.output : plan.orders.input,
                            shards};
  sharded.check();
  return sharded;
}

void ShardedPlan::check() const {
  domain.check();
  if (shards > kMaxShards)
    fail(Status::kUnsupported, shards, " shards are more than the ", kMaxShards, " that one pass combines");
  if (2 * checked_log2(shards, "the number of shards") > domain.log_size) {
    fail(Status::kInvalidArgument, "a transform of ", domain.size(), " points cannot be divided over ", shards,
         " shards: it needs at least their square");
  }
}

size_t ShardedPlan::steps() const {
  return 2 + (coefficients == Distribution::kConsecutive ? 1 : 0) + (evaluations == Order::kNatural ? 1 : 0);
}

// Shard d ends with the evaluations on one coset, so its last stages are the last stages of that coset's transform.
ShardSteps::ShardSteps(Stream& stream, const ShardedPlan& plan, size_t shard)
    : stream_(&stream),
      plan_(plan),
      log_shards_(checked_log_shards(plan, shard)),
      element_bytes_(element_bytes(plan.domain.field)),
      within_(stream, plan.domain.raised(log_shards_), plan.direction, orders_for(plan.direction)),
      across_(*twiddles_for(stream, plan.domain.coset(log_shards_, reverse_bits(shard, log_shards_)), plan.direction,
                            network_for(plan.direction))) {}

ShardSteps::Kind ShardSteps::kind(size_t step) const {
  if (step >= plan_.steps()) fail(Status::kInvalidArgument, "step ", step, " is not below ", plan_.steps());
  const size_t forward_step = plan_.direction == Direction::kForward ? step : plan_.steps() - 1 - step;
  return static_cast<Kind>(forward_step + (plan_.coefficients == Distribution::kCyclic ? 1 : 0));
}

void ShardSteps::run(size_t step, const Span& out, const Span& in) const {
  for (const auto& [span, name] : {std::pair{&out, "output"}, std::pair{&in, "input"}}) {
    check_same_length(check_kernel_operand(*stream_, *span, element_bytes_, name), name, plan_.shard_length(),
                      "a shard");
  }
  (works_in_place(step) ? check_same_or_disjoint : check_disjoint)(out, "output", in, "input");
  const bool forward = plan_.direction == Direction::kForward;
  switch (kind(step)) {
    case Kind::kDeal:
      return transpose(*stream_, element_bytes_, out, in, forward ? plan_.shards : plan_.shard_length() / plan_.shards);
    case Kind::kWithinShard:
      return within_.run(*stream_, {out}, {in}, Scratch::kNone);
    case Kind::kAcrossShards:
      return across_shards(out, in);
    case Kind::kInterleave:
      return interleave(out, in);
  }
}

// The exchanged side has one block from each shard, and the other side has their elements interleaved.
void ShardSteps::across_shards(const Span& out, const Span& in) const {
  const bool forward = plan_.direction == Direction::kForward;
  const Network network = network_for(plan_.direction);
  const uint32_t log_length = plan_.domain.log_size - log_shards_;
  const Batch evaluations{forward ? out : in};
  const auto reverse_if_natural = [&] {
    if (plan_.evaluations == Order::kNatural)
      reverse_rows(*stream_, element_bytes_, evaluations, evaluations, log_length);
  };
  const std::vector<Pass> passes =
      table_for<NttTable>(plan_.domain.field).schedule(*stream_, network, {log_length, log_length - log_shards_, 1, 1});
  if (passes.size() != 1) fail(Status::kInternal, plan_.shards, " shards took several passes to combine");
  const PassOperand exchanged{forward ? in : out, 0, 1, plan_.shard_length() / plan_.shards};
  const PassOperand interleaved = PassOperand::in_order(evaluations, passes[0]);
  if (!forward) reverse_if_natural();
  table_for<NttTable>(plan_.domain.field)
      .launch_pass(*stream_, network, across_,
                   {.pass = passes[0],
                    .in = forward ? exchanged : interleaved,
                    .out = forward ? interleaved : exchanged,
                    .halvings = forward ? 0 : log_shards_});
  if (forward) reverse_if_natural();
}

// Block d holds the evaluations whose index modulo g is d reversed.
void ShardSteps::interleave(const Span& out, const Span& in) const {
  const size_t block = plan_.shard_length() / plan_.shards;
  if (plan_.direction == Direction::kForward) {
    bit_reverse(*stream_, element_bytes_, in, in, block);
    transpose(*stream_, element_bytes_, out, in, block);
  } else {
    transpose(*stream_, element_bytes_, out, in, plan_.shards);
    bit_reverse(*stream_, element_bytes_, out, out, block);
  }
}

void run_shard_step(Stream& stream, const ShardedPlan& plan, size_t shard, size_t step, const Span& out,
                    const Span& in) {
  // Before the twiddles are built, which for a mistaken plan may be huge.
  check_same_length(count_elements(in, element_bytes(plan.domain.field), "input"), "input", plan.shard_length(),
                    "a shard");
  Workspace workspace(stream);
  const ShardSteps steps = workspace.reserve(in.size() / 2, [&] { return ShardSteps(stream, plan, shard); });
  overwriting_input([&] { steps.run(step, out, in); });
}

void transform_sharded(const ShardedPlan& plan, Shards shards) {
  const TraceRange trace("zks::sharded_ntt");
  plan.check();
  check_mutually_disjoint(shards, "a shard");
  const size_t bytes = element_bytes(plan.domain.field);
  check_same_length(total_bytes(shards) / bytes, "the sharded vector", plan.domain.size(), "the plan");
  for (const Span& shard : shards) {
    check_same_length(count_elements(shard, bytes, "a shard"), "a shard", plan.shard_length(), "an even share");
    check_kernel_operand(home_of(shard, "a shard"), shard, bytes, "a shard");
  }
  const CudaStreams homes = homes_of(shards);
  Workspace workspace(homes);
  std::vector<ShardSteps> members;
  std::vector<Span> spare;
  std::tie(members, spare) = workspace.reserve(shards[0].size(), [&] {
    std::pair<std::vector<ShardSteps>, std::vector<Span>> reserved;
    for (size_t i = 0; i < homes.size(); ++i) {
      reserved.first.emplace_back(*homes[i], plan, i);
      reserved.second.push_back(Span::allocate(*homes[i], shards[i].size()));
    }
    return reserved;
  });
  std::vector<Span> current(shards.begin(), shards.end());
  const bool overlaps = plan.overlaps.value_or(shards[0].size() / plan.shards >= kMinOverlappedBlock &&
                                               one_for_each_device(homes).size() > 1);
  // Exactly one step works in place, so the data changes sides an even number of times.
  overwriting_input([&] {
    for (size_t step = 0; step < plan.steps(); ++step) {
      if (step > 0) {
        // It is the step before the exchange in forward, and the one after it in the inverse.
        if (overlaps && members[0].works_in_place(plan.direction == Direction::kForward ? step - 1 : step)) {
          transform_and_exchange(plan.direction, members, current, spare);
        } else {
          all_to_all(current, spare);
        }
        current.swap(spare);
      }
      const bool in_place = members[0].works_in_place(step);
      if (in_place && overlaps) continue;
      enqueue_on_each(homes, shards[0].size(),
                      [&](size_t i) { members[i].run(step, in_place ? current[i] : spare[i], current[i]); });
      if (!in_place) current.swap(spare);
    }
  });
}

}  // namespace zks
