// The sharded operations in which each shard gives one element to a sum.
#include "ops/numbers/field_table.hpp"
#include "ops/vec/reduce.hpp"
#include "ops/vec/sharded.hpp"
#include "ops/vec/sharded_operands.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// One element for each member, end to end on the first one's device. compute(member, out) leaves it on its own.
Span collect(std::span<const Member> members, size_t bytes, const std::function<void(Member, const Span&)>& compute) {
  Stream& collector = *members[0].stream;
  Span all = allocate_between_steps(collector, members.size() * bytes);
  CopyList copies;
  for (size_t i = 0; i < members.size(); ++i) {
    const Span own = allocate_between_steps(*members[i].stream, bytes);
    compute(members[i], own);
    copies.add(Workers::kDestinations, all.from(i * bytes), own, {bytes});
  }
  copies.run();
  return all;
}

void check_value(std::span<const Member> members, const Span& value, size_t bytes, const char* name) {
  check_same_length(count_elements(value, bytes, name), name, 1, "one element");
  if (!members.empty()) check_same_backend(*members[0].stream, value);
}

void write_zero(const Span& value) {
  const Element zero;
  if (value.is_pageable()) return copy_on_host(value, Span::pageable(&zero, value.size()));
  fill(value.allocation()->home(), value, 0);
}

void add_up(FieldId field, const Span& value, std::span<const Member> members,
            const std::function<void(Member, const Span&)>& compute) {
  const size_t bytes = element_bytes(field);
  check_value(members, value, bytes, "value");
  if (members.empty()) return write_zero(value);
  Stream& collector = *members[0].stream;
  const Span total = allocate_between_steps(collector, bytes);
  if (members.size() == 1) {
    compute(members[0], total);
  } else {
    sum_products(collector, field, total, collect(members, bytes, compute));
  }
  copy(collector, value, total);
}

// Element i is the value at `point` of the coefficients from member i on, as a polynomial of their own.
Span evaluate_suffixes(FieldId field, const ShardedVector& coefficients, std::span<const Member> members,
                       const Element& point) {
  const size_t bytes = element_bytes(field);
  Span values = collect(members, bytes, [&](Member member, const Span& own) {
    evaluate(*member.stream, field, coefficients.shards[member.index], point, own);
  });
  Stream& collector = *members[0].stream;
  const Span shifted = allocate_between_steps(collector, bytes);
  for (size_t i = members.size() - 1; i-- > 0;) {
    const Element weight =
        table_for<FieldTable>(field).power(point, coefficients.shards[members[i].index].size() / bytes);
    const Span own = values.slice(i * bytes, bytes);
    map_elements(collector, field, Pointwise::kScale, shifted, values.slice((i + 1) * bytes, bytes), {}, {}, weight);
    map_elements(collector, field, Pointwise::kAdd, own, own, shifted);
  }
  return values;
}

// Horner's rule enters a shard from above with the value of all later coefficients. That is the shard's last quotient
// coefficient, and the others are as if the shard's last coefficient had that value times the point added to it.
void divide_with_carry(Stream& stream, FieldId field, const Span& shard, const Element& point, const Span& carry,
                       const Span& two_elements) {
  const Span own_carry = two_elements.slice(0, carry.size());
  const Span product = two_elements.from(carry.size());
  const Span last = shard.from(shard.size() - carry.size());
  copy(stream, own_carry, carry);
  map_elements(stream, field, Pointwise::kScale, product, own_carry, {}, {}, point);
  map_elements(stream, field, Pointwise::kAdd, last, last, product);
  divide_by_linear(stream, field, shard, shard, point, {});
  copy(stream, last, own_carry);
}

}  // namespace

void sum_sharded(FieldId field, const Span& value, const ShardedVector& in) {
  add_up(field, value, members_of({in, element_bytes(field), "input"}),
         [&](Member member, const Span& own) { sum_products(*member.stream, field, own, in.shards[member.index]); });
}

void dot_sharded(FieldId field, const Span& value, const ShardedVector& a, const ShardedVector& b) {
  const ShardedOperand first{a, element_bytes(field), "a"};
  check_sharded_alike(first, {b, first.element_bytes, "b"});
  add_up(field, value, members_of(first), [&](Member member, const Span& own) {
    sum_products(*member.stream, field, own, a.shards[member.index], b.shards[member.index]);
  });
}

void evaluate_sharded(FieldId field, const Span& value, const ShardedVector& coefficients, const Element& point) {
  const ShardedOperand operand{coefficients, element_bytes(field), "coefficients"};
  const std::vector<Member> members = members_of(operand);
  const FieldTable& numbers = table_for<FieldTable>(field);
  const Element x = numbers.checked(point, "point");
  const std::optional<size_t> step = index_step(operand);
  if (!step) return evaluate_sharded(field, value, consecutive_copy(coefficients), x);
  add_up(field, value, members, [&](Member member, const Span& own) {
    const size_t first = coefficients.stripes(member.index).global(0) / operand.element_bytes;
    evaluate(*member.stream, field, coefficients.shards[member.index], numbers.power(x, *step), own);
    if (first != 0) map_elements(*member.stream, field, Pointwise::kScale, own, own, {}, {}, numbers.power(x, first));
  });
}

void divide_by_linear_sharded(FieldId field, const ShardedVector& quotient, const Span& remainder,
                              const ShardedVector& coefficients, const Element& point) {
  const size_t bytes = element_bytes(field);
  const ShardedOperand output{quotient, bytes, "output"};
  check_output_for(output, {coefficients, bytes, "coefficients"});
  const std::vector<Member> members = members_of(output);
  if (!remainder.empty()) check_value(members, remainder, bytes, "remainder");
  for (const Span& shard : quotient.shards) check_disjoint(shard, "output", remainder, "remainder");
  const Element x = table_for<FieldTable>(field).checked(point, "point");
  if (members.empty()) return remainder.empty() ? void() : write_zero(remainder);
  if (!quotient.is_consecutive()) {
    const ShardedVector copy = consecutive_copy(coefficients);
    divide_by_linear_sharded(field, copy, remainder, copy, x);
    return overwriting_input([&] { redistribute(quotient, copy); });
  }
  std::vector<Span> scratch;
  scratch.reserve(members.size());
  for (const Member member : members) scratch.push_back(allocate_between_steps(*member.stream, 2 * bytes));
  // This needs as much scratch as dividing does, so a lack of memory shows while the input is intact.
  const Span suffixes = evaluate_suffixes(field, coefficients, members, x);
  // No shard then waits for another's division.
  members[0].stream->timeline()->mark_if_needed();
  overwriting_input([&] {
    for (size_t i = 0; i < members.size(); ++i) {
      const auto [index, stream] = members[i];
      const Span& shard = quotient.shards[index];
      if (shard.address() != coefficients.shards[index].address()) copy(*stream, shard, coefficients.shards[index]);
      if (i + 1 == members.size()) {
        divide_by_linear(*stream, field, shard, shard, x, {});
      } else {
        divide_with_carry(*stream, field, shard, x, suffixes.slice((i + 1) * bytes, bytes), scratch[i]);
      }
    }
    if (!remainder.empty()) copy(*members[0].stream, remainder, suffixes.slice(0, bytes));
  });
}

}  // namespace zks
