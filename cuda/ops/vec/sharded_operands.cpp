#include "ops/vec/sharded_operands.hpp"

namespace zks {

std::vector<Member> members_of(const ShardedOperand& operand) {
  const auto& [vector, element_bytes, name] = operand;
  vector.check(name);
  for (const size_t run : vector.runs) {
    if (run % element_bytes == 0) continue;
    fail(Status::kLengthMismatch, name, " has a run of ", run, " bytes, which cuts an element of ", element_bytes);
  }
  homes_of(vector.shards);
  std::vector<Member> members;
  for (size_t i = 0; i < vector.shards.size(); ++i) {
    if (vector.shards[i].empty()) continue;
    members.push_back({i, &home_of(vector.shards[i], name)});
    check_kernel_operand(*members.back().stream, vector.shards[i], element_bytes, name);
  }
  return members;
}

void check_sharded_alike(const ShardedOperand& first, const ShardedOperand& other) {
  const ShardedVector& a = first.vector;
  const ShardedVector& b = other.vector;
  const std::vector<Member> members = members_of(first);
  members_of(other);
  check_same_length(a.bytes() / first.element_bytes, first.name, b.bytes() / other.element_bytes, other.name);
  const auto same_count = [&](size_t of_a, size_t of_b) {
    return of_a / first.element_bytes == of_b / other.element_bytes;
  };
  const bool same_runs = (a.is_consecutive() && b.is_consecutive()) || std::ranges::equal(a.runs, b.runs, same_count);
  if (!same_runs || !std::ranges::equal(a.shards, b.shards, same_count, &Span::size, &Span::size)) {
    fail(Status::kInvalidArgument, first.name, " and ", other.name,
         " have different elements in their shards: redistribute one to the sharding of the other");
  }
  for (const auto& [index, stream] : members)
    check_kernel_operand(*stream, b.shards[index], other.element_bytes, other.name);
}

void check_output_for(const ShardedOperand& out, const ShardedOperand& in) {
  check_sharded_alike(out, in);
  check_mutually_disjoint(out.vector.shards, out.name);
  const size_t count = out.vector.shards.size();
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < count; ++j)
      (i == j ? check_same_or_disjoint : check_disjoint)(out.vector.shards[i], out.name, in.vector.shards[j], in.name);
  }
}

std::optional<size_t> index_step(const ShardedOperand& operand) {
  const std::vector<size_t>& runs = operand.vector.runs;
  if (operand.vector.is_consecutive()) return 1;
  if (std::ranges::count(runs, operand.element_bytes) == std::ssize(runs)) return runs.size();
  return std::nullopt;
}

}  // namespace zks
