#include "protocols/groth16/prover.hpp"

#include <utility>

#include "ops/vec/vec.hpp"
#include "protocols/groth16/quotient.hpp"

namespace zks {
namespace {

// Arithmetic on the few points of a proof.
class HostGroup {
 public:
  explicit HostGroup(GroupId group) : table_(table_for<GroupTable>(group)), bytes_(point_bytes(group)) {}

  HostPoint sum(std::initializer_list<HostPoint> points) const {
    HostPoint total(bytes_);
    for (const HostPoint& point : points) table_.add(total.data(), total.data(), point.data());
    return total;
  }

  HostPoint times(HostPoint point, const Element& scalar) const {
    table_.multiply(point.data(), point.data(), scalar, ScalarForm::kMontgomery);
    return point;
  }

  HostPoint result_of(const PendingMsm& msm) const {
    HostPoint point(bytes_);
    msm.wait(Span::pageable(point.data(), point.size()));
    return point;
  }

 private:
  const GroupTable& table_;
  size_t bytes_;
};

void check_request(const Groth16Key& key, const Groth16Request& request, const Span& proof) {
  size_t variables = 0;
  for (const Span& part : request.assignment) {
    variables += count_elements(part, sizeof(U256), "assignment");
    check_same_backend(*key.members[0], part);
  }
  check_same_length(variables, "assignment", key.variables, "the key's list of variables");
  check_same_length(proof.size(), "proof", 2 * point_bytes(key.g1) + point_bytes(key.g2), "that of three points");
  const size_t rows = count_elements(request.solved[0], sizeof(U256), "solved[0]");
  if (!key.matrices.empty() && (total_bytes(request.solved) != 0 || request.solve))
    fail(Status::kInvalidArgument, "a key with matrices takes no solved vectors");
  if (key.matrices.empty() && rows == 0)
    fail(Status::kInvalidArgument, "a key without matrices needs the solved vectors");
  if (rows > pow2(key.log_size))
    fail(Status::kLengthMismatch, "solved[0] has length ", rows, ", but the key has room for ", pow2(key.log_size));
  for (size_t i = 1; i < Quotient::given_columns(key.reduction); ++i) {
    const char* name = i == 1 ? "solved[1]" : "solved[2]";
    check_same_length(count_elements(request.solved[i], sizeof(U256), name), name, rows, "solved[0]");
  }
}

void make_montgomery(const Groth16Key& key, const Groth16Request& request, Shards parts) {
  for (const Span& part : parts) {
    if (request.form == ScalarForm::kPlain && !part.empty())
      map_elements(home_of(part, "assignment"), entry_of(key.g1).scalars, Pointwise::kToMontgomery, part, part);
  }
}

// For each stream, its hand of the assignment in Montgomery form.
std::vector<Span> deal_assignment(StreamSet lane, const Groth16Key& key, const Groth16Request& request) {
  ShardedVector dealt;
  for (size_t member = 0; member < lane.size(); ++member) {
    const Stripes& hand = key.hands[member];
    dealt.shards.push_back(allocate_between_steps(*lane[member], hand.count_before(key.variables) * sizeof(U256)));
    dealt.runs.push_back(hand.stripe.size * sizeof(U256));
  }
  redistribute(dealt, {{request.assignment.begin(), request.assignment.end()}});
  make_montgomery(key, request, dealt.shards);
  return dealt.shards;
}

// For each stream, the whole assignment in Montgomery form. Streams of one device share a copy.
std::vector<Span> replicate_assignment(StreamSet lane, const Groth16Key& key, const Groth16Request& request) {
  std::vector<Span> replicas;
  std::vector<Span> assignments;
  for (const auto& stream : lane) {
    const auto local = std::ranges::find(replicas, &stream->device(), &Span::owner);
    assignments.push_back(local != replicas.end()
                              ? *local
                              : replicas.emplace_back(allocate_between_steps(*stream, key.variables * sizeof(U256))));
  }
  fill_replicas(replicas, request.assignment);
  make_montgomery(key, request, replicas);
  return assignments;
}

ShardedVector quotient_scalars(const Groth16Key& key, const Groth16Request& request, const Lanes& lanes, Shards hands,
                               const std::function<void()>& solve) {
  const StreamSet lane = StreamSet(lanes.transforms).first(transform_members(hands.size(), key.log_size));
  if (key.matrices.empty()) solve();
  Quotient quotient(lane, key.cosets[static_cast<size_t>(request.roots)], key.reduction);
  if (key.matrices.empty()) {
    quotient.copy_solved(std::span(request.solved).first(Quotient::given_columns(key.reduction)));
  } else if (hands.size() == 1) {
    quotient.multiply(key.matrices, hands);
  } else {
    quotient.multiply(key.matrices, replicate_assignment(lane, key, request));
  }
  return std::move(quotient).scalars();
}

struct Msms {
  PendingMsm b_in_g2;
  PendingMsm a;
  PendingMsm b_in_g1;
  PendingMsm witness;
  PendingMsm quotient;
};

Msms start_msms(const Groth16Key& key, const Groth16Request& request, const Lanes& lanes,
                const std::function<void()>& solve) {
  const std::vector<Span> hands = deal_assignment(lanes.b_in_g2, key, request);
  // The hands' streams pick all the scalars, so they do that before they take on an MSM.
  ShardedVector for_b_in_g2 = key.b_in_g2->pick_scalars(lanes.b_in_g2, hands);
  ShardedVector for_a = key.a->pick_scalars(lanes.a, hands);
  ShardedVector for_b_in_g1 = key.b_in_g1->pick_scalars(lanes.b_in_g1, hands);
  ShardedVector for_witness = key.witness->pick_scalars(lanes.witness, hands);
  // The quotient comes last, since it waits for the host's solver or for the links, and four MSMs can run meanwhile.
  return {.b_in_g2 = key.b_in_g2->points().start(lanes.b_in_g2, std::exchange(for_b_in_g2, {})),
          .a = key.a->points().start(lanes.a, std::exchange(for_a, {})),
          .b_in_g1 = key.b_in_g1->points().start(lanes.b_in_g1, std::exchange(for_b_in_g1, {})),
          .witness = key.witness->points().start(lanes.witness, std::exchange(for_witness, {})),
          .quotient = key.quotient->start(lanes.quotient, quotient_scalars(key, request, lanes, hands, solve))};
}

// Each product on the host comes before the wait that it can hide behind.
void assemble(const Groth16Key& key, const Msms& msms, const Element& r, const Element& s, const Span& proof) {
  const HostGroup g1(key.g1);
  const HostGroup g2(key.g2);
  const HostPoint blinding_of_b = g2.times(key.delta_in_g2, s);
  const HostPoint a = g1.sum({g1.times(key.delta_in_g1, r), key.alpha, g1.result_of(msms.a)});
  // The term s * delta of B in G1 cancels against C's own -r * s * delta.
  const HostPoint c = g1.sum({g1.times(a, s), g1.times(g1.sum({key.beta_in_g1, g1.result_of(msms.b_in_g1)}), r),
                              g1.result_of(msms.witness), g1.result_of(msms.quotient)});
  const HostPoint b = g2.sum({blinding_of_b, key.beta_in_g2, g2.result_of(msms.b_in_g2)});
  std::byte* out = proof.address();
  for (const HostPoint* point : {&a, &b, &c}) out = std::ranges::copy(*point, out).out;
}

}  // namespace

void prove_groth16(const Groth16Key& key, const Groth16Request& request, const Span& proof) {
  const TraceRange trace("zks::groth16");
  check_request(key, request, proof);
  const FieldTable& field = table_for<FieldTable>(entry_of(key.g1).scalars);
  const Element r = field.checked(request.r, "r");
  const Element s = field.checked(request.s, "s");
  // Nothing would read the vectors in a rehearsal, and a second attempt finds them filled.
  bool is_solved = !request.solve || key.members[0]->is_rehearsed();
  const auto solve_once = [&] {
    if (!std::exchange(is_solved, true)) request.solve();
  };
  key.lanes.run([&](const Lanes& lanes) { assemble(key, start_msms(key, request, lanes, solve_once), r, s, proof); });
}

}  // namespace zks
