#include "protocols/groth16/key.hpp"

#include <bit>
#include <numeric>

#include "distribute/split.hpp"
#include "protocols/groth16/quotient.hpp"

namespace zks {
namespace {

// With fewer variables than this, a device spends most of each MSM on the fixed depth of its reduction.
constexpr size_t kVariablesPerMember = 1 << 16;
// Of all five MSMs together, beyond which they hardly gain.
constexpr size_t kScratchPerPoint = 1024;
// A stored term of the matrices starts with its matrix, row and column.
constexpr size_t kTermBytes = 3 * sizeof(uint32_t) + sizeof(U256);

GroupId g2_of(GroupId g1) {
  const GroupEntry& first = entry_of(g1);
  for (const GroupEntry& entry : group_entries()) {
    if (entry.scalars == first.scalars && entry.point_bytes > first.point_bytes) return entry.id;
  }
  fail(Status::kUnsupported, first.name, " is not the G1 of a curve with a pairing");
}

Placement placement_of(const Groth16Setup& setup) {
  return setup.placement == Placement::kAuto ? Placement::kSharded : setup.placement;
}

PointList list_of(const Groth16Setup& setup, const char* name, GroupId group, const PointRecords& given) {
  const BasesOptions options{.placement = placement_of(setup),
                             .stride = given.stride,
                             .infinity_offset = given.infinity_offset,
                             .table_bytes = setup.table_bytes};
  check_record_layout(group, options);
  await_host_access(given.records, Mode::kRead);
  return {name, group, given.records, options};
}

uint32_t checked_log_size(const Groth16Setup& setup) {
  const size_t points = list_of(setup, "quotient", setup.g1, setup.quotient).size();
  const bool lacks_last = setup.reduction == Reduction::kCoefficients;
  const size_t size = points + (lacks_last ? 1 : 0);
  if (!std::has_single_bit(size)) {
    fail(Status::kLengthMismatch, "quotient has length ", points, ", but under this reduction it should be ",
         lacks_last ? "one less than " : "", "a power of two");
  }
  return ceil_log2(size);
}

CudaStreams members_for(StreamSet streams, const Groth16Setup& setup, size_t work) {
  return choose_members(streams, work, setup.placement == Placement::kAuto ? kVariablesPerMember : 1);
}

std::vector<Stripes> deal_variables(StreamSet members, const Groth16Setup& setup, size_t variables) {
  const std::vector<size_t> runs = runs_for(placement_of(setup), members, variables);
  const size_t period = std::reduce(runs.begin(), runs.end());
  std::vector<Stripes> hands;
  hands.reserve(runs.size());
  for (const size_t run : runs) hands.push_back({period, {hands.empty() ? 0 : hands.back().stripe.end(), run}});
  return hands;
}

std::vector<HostPoint> checked_constants(GroupId group, const Span& points, size_t count, const char* name,
                                         PointCheck check) {
  const size_t bytes = point_bytes(group);
  check_same_length(count_elements(points, bytes, name), name, count, "a key's list of them");
  await_host_access(points, Mode::kRead);
  std::vector<HostPoint> constants;
  for (size_t i = 0; i < count; ++i) {
    constants.emplace_back(points.address() + i * bytes, points.address() + (i + 1) * bytes);
    if (check != PointCheck::kFull) continue;
    const PointFault fault = table_for<GroupTable>(group).find_fault(constants.back().data());
    if (fault != PointFault::kNone) fail_point(i, name, fault);
  }
  return constants;
}

std::vector<SparseMatrix> load_matrices(StreamSet members, const Groth16Setup& setup, const SparseShape& shape) {
  const size_t terms = count_elements(setup.terms, kTermBytes, "terms");
  await_host_access(setup.terms, Mode::kRead);
  parallel_ranges(terms, 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const auto matrix = load<uint32_t>(setup.terms.address() + i * kTermBytes);
      if (matrix > 2) fail(Status::kInvalidArgument, "term ", i, " is of matrix ", matrix, ", but the last is 2");
    }
  });
  std::vector<std::unique_ptr<SparseMatrix>> loaded(terms != 0 ? Quotient::given_columns(setup.reduction) : 0);
  enqueue_each(loaded.size(), setup.terms.size(), [&](size_t matrix) {
    loaded[matrix] = std::make_unique<SparseMatrix>(
        members, shape, Terms{setup.terms, setup.coefficient_form, static_cast<uint32_t>(matrix)});
  });
  std::vector<SparseMatrix> matrices;
  matrices.reserve(loaded.size());
  for (const auto& matrix : loaded) matrices.push_back(std::move(*matrix));
  return matrices;
}

// Holds the memory that a proof will need, so that points which would take it stay on the host.
std::vector<Span> reserve_for_a_proof(StreamSet members, size_t variables, uint32_t log_size) {
  if (members[0]->is_rehearsed()) return {};
  const size_t size = pow2(log_size);
  // A whole assignment and a hand of it; the scalars of four queries with their indexes; three columns, a spare one and
  // twiddles.
  const size_t bytes =
      (variables + 6 * variables / members.size() + 8 * size / transform_members(members.size(), log_size)) *
      sizeof(U256);
  std::vector<Span> reserved;
  for (const auto& stream : members) {
    // An MSM in less scratch than this loses more than streaming its points does.
    const size_t room = stream->device().account().room_alone();
    const size_t wanted = bytes + std::min(room / 8, kScratchPerPoint * std::max(variables, size));
    succeeds([&] { reserved.push_back(allocate_between_steps(*stream, std::min(wanted, room / 8 * 7))); });
  }
  return reserved;
}

// Its points are ordered and placed as Quotient leaves the scalars.
std::unique_ptr<Query> load_quotient_query(StreamSet members, const Groth16Setup& setup, uint32_t log_size) {
  PointList list = list_of(setup, "quotient", setup.g1, setup.quotient);
  const bool has_values = setup.reduction == Reduction::kOddValues;
  if (list.options.placement == Placement::kSharded && transform_members(members.size(), log_size) == members.size())
    list.options.placement = has_values ? Placement::kConsecutive : Placement::kCyclic;
  std::vector<size_t> selection(list.size());
  for (size_t i = 0; i < selection.size(); ++i) selection[i] = has_values ? reverse_bits(i, log_size) : i;
  std::unique_ptr<Query> query = Query::resident(members, list, selection, setup.check);
  return query ? std::move(query) : Query::streamed(members, list, selection, setup.check);
}

}  // namespace

Groth16Key::Groth16Key(StreamSet streams, const Groth16Setup& setup)
    : g1(setup.g1),
      g2(g2_of(g1)),
      reduction(setup.reduction),
      variables(list_of(setup, "a", g1, setup.a).size()),
      log_size(checked_log_size(setup)),
      cosets{quotient_coset(entry_of(g1).scalars, log_size, reduction, Roots::kOfGenerator),
             quotient_coset(entry_of(g1).scalars, log_size, reduction, Roots::kOfSmallestNonResidue)},
      members(members_for(streams, setup, std::max(variables, pow2(log_size)))),
      hands(deal_variables(members, setup, variables)),
      lanes(members) {
  const TraceRange trace("zks::groth16_key");
  const FieldId field = entry_of(g1).scalars;
  table_for<SparseTable>(field);
  const PointList b1_list = list_of(setup, "b_in_g1", g1, setup.b_in_g1);
  const PointList b2_list = list_of(setup, "b_in_g2", g2, setup.b_in_g2);
  const PointList witness_list = list_of(setup, "witness", g1, setup.witness);
  for (const PointList* list : {&b1_list, &b2_list}) check_same_length(list->size(), list->name, variables, "a");
  if (witness_list.size() > variables)
    fail(Status::kLengthMismatch, "witness has length ", witness_list.size(), " but a has only ", variables);

  const auto in_g1 = checked_constants(g1, setup.constants_in_g1, 3, "constants_in_g1", setup.check);
  const auto in_g2 = checked_constants(g2, setup.constants_in_g2, 2, "constants_in_g2", setup.check);
  std::tie(alpha, beta_in_g1, delta_in_g1) = std::tie(in_g1[0], in_g1[1], in_g1[2]);
  std::tie(beta_in_g2, delta_in_g2) = std::tie(in_g2[0], in_g2[1]);

  matrices = load_matrices(StreamSet(members).first(transform_members(members.size(), log_size)), setup,
                           {field, pow2(log_size), variables, Order::kBitReversed});
  const std::vector<Span> reserved = reserve_for_a_proof(members, variables, log_size);
  // G2 comes last: its additions are slow enough to hide the upload of its points.
  quotient = load_quotient_query(members, setup, log_size);
  a = std::make_unique<VariableQuery>(members, list_of(setup, "a", g1, setup.a), 0, hands, setup.check);
  witness = std::make_unique<VariableQuery>(members, witness_list, variables - witness_list.size(), hands, setup.check);
  b_in_g1 = std::make_unique<VariableQuery>(members, b1_list, 0, hands, setup.check);
  b_in_g2 = std::make_unique<VariableQuery>(members, b2_list, 0, hands, setup.check);
}

}  // namespace zks
