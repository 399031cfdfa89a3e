// The sharded operations that give a vector and need no sum.
#include <bit>

#include "ops/numbers/field_table.hpp"
#include "ops/vec/sharded.hpp"
#include "ops/vec/sharded_operands.hpp"

namespace zks {
namespace {

// A stretch of 2^k positions that starts at a multiple of its length holds a coset of the exponents, itself in
// bit-reversed order. So each shard is cut into such stretches.
void multiply_by_reversed_powers(Stream& stream, FieldId field, const Span& out, const Span& in, size_t first,
                                 uint32_t log_length, const Element& start, const Element& base) {
  const FieldTable& numbers = table_for<FieldTable>(field);
  const size_t bytes = element_bytes(field);
  for (size_t done = 0, count = out.size() / bytes; done < count;) {
    const size_t position = first + done;
    const size_t length = std::min(std::bit_floor(count - done), pow2(std::countr_zero(position | pow2(log_length))));
    multiply_by_powers(stream, field, out.slice(done * bytes, length * bytes), in.slice(done * bytes, length * bytes),
                       numbers.product(start, numbers.power(base, reverse_bits(position, log_length))),
                       numbers.power(base, pow2(log_length) / length), Order::kBitReversed);
    done += length;
  }
}

// The stream of the shard that has this byte.
Stream& home_at(const ShardedVector& vector, size_t byte) {
  for (size_t i = 0;; ++i) {
    const Stripes stripes = vector.stripes(i);
    if (stripes.count_before(byte + 1) > stripes.count_before(byte)) return home_of(vector.shards[i], "output");
  }
}

// The step allocates nothing. If a launch fails, earlier shards have been written, perhaps in place.
void write_each(const ShardedOperand& output, const std::function<void(size_t index, Stream&)>& step) {
  const std::vector<Member> members = members_of(output);
  overwriting_input([&] {
    for (const Member member : members) step(member.index, *member.stream);
  });
}

}  // namespace

void map_sharded(FieldId field, Pointwise op, const ShardedVector& out, std::span<const ShardedVector> inputs,
                 const Element& factor) {
  const ShardedOperand output{out, element_bytes(field), "output"};
  constexpr const char* kNames[] = {"a", "b", "c"};
  check_same_length(inputs.size(), "inputs", input_count(op), "the operation's list");
  for (size_t i = 0; i < inputs.size(); ++i) check_output_for(output, {inputs[i], output.element_bytes, kNames[i]});
  write_each(output, [&](size_t shard, Stream& stream) {
    const auto input = [&](size_t i) { return i < inputs.size() ? inputs[i].shards[shard] : Span(); };
    map_elements(stream, field, op, out.shards[shard], input(0), input(1), input(2), factor);
  });
}

void multiply_mixed_sharded(FieldId field, const ShardedVector& out, const ShardedVector& extension,
                            const ShardedVector& base) {
  const ShardedOperand output{out, element_bytes(field), "output"};
  check_output_for(output, {extension, output.element_bytes, "extension"});
  check_output_for(output, {base, element_bytes(entry_of(field).base), "base"});
  write_each(output, [&](size_t i, Stream& stream) {
    multiply_mixed(stream, field, out.shards[i], extension.shards[i], base.shards[i]);
  });
}

void scale_base_sharded(FieldId field, const ShardedVector& out, const ShardedVector& base, const Element& factor) {
  const ShardedOperand output{out, element_bytes(field), "output"};
  check_output_for(output, {base, element_bytes(entry_of(field).base), "base"});
  for (const auto& [i, stream] : members_of(output))
    multiply_mixed(*stream, field, out.shards[i], Span::pageable(&factor, output.element_bytes), base.shards[i]);
}

void multiply_by_powers_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in, const Element& start,
                                const Element& base, Order order) {
  const size_t bytes = element_bytes(field);
  const ShardedOperand output{out, bytes, "output"};
  check_output_for(output, {in, bytes, "input"});
  const FieldTable& numbers = table_for<FieldTable>(field);
  const Element factor = numbers.checked(start, "start");
  const Element ratio = numbers.checked(base, "base");
  if (out.bytes() == 0) return;
  const bool is_reversed = order == Order::kBitReversed;
  const uint32_t log_length =
      is_reversed ? checked_log2(out.bytes() / bytes, "the length of a bit-reversed vector") : 0;
  const std::optional<size_t> step = index_step(output);
  if (!step || (is_reversed && *step != 1)) {
    const ShardedVector copy = consecutive_copy(in);
    multiply_by_powers_sharded(field, copy, copy, factor, ratio, order);
    return overwriting_input([&] { redistribute(out, copy); });
  }
  write_each(output, [&](size_t i, Stream& stream) {
    const size_t first = out.stripes(i).global(0) / bytes;
    if (is_reversed) {
      multiply_by_reversed_powers(stream, field, out.shards[i], in.shards[i], first, log_length, factor, ratio);
    } else {
      multiply_by_powers(stream, field, out.shards[i], in.shards[i],
                         numbers.product(factor, numbers.power(ratio, first)), numbers.power(ratio, *step), order);
    }
  });
}

void invert_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in) {
  const ShardedOperand output{out, element_bytes(field), "output"};
  check_output_for(output, {in, output.element_bytes, "input"});
  write_each(output, [&](size_t i, Stream& stream) { invert_elements(stream, field, out.shards[i], in.shards[i]); });
}

// With the rows dealt to 2^k hands, hand h, once reversed in itself, is part number "h reversed" of the result. Each
// hand is put on the device where that part starts, so the second move crosses no link if the shards are those parts.
void bit_reverse_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in, size_t width) {
  const size_t bytes = element_bytes(field);
  const size_t members = members_of({out, bytes, "output"}).size();
  members_of({in, bytes, "input"});
  check_mutually_disjoint(out.shards, "output");
  check_same_length(out.bytes() / bytes, "output", in.bytes() / bytes, "input");
  if (members == 0) return;
  const size_t row_bytes = checked_product(width, bytes, "a row");
  if (width == 0 || in.bytes() % row_bytes != 0) {
    fail(Status::kLengthMismatch, "input has length ", in.bytes() / bytes,
         ", which is no whole number of rows of width ", width);
  }
  const uint32_t log_hands = std::min(ceil_log2(members), checked_log2(in.bytes() / row_bytes, "the number of rows"));
  const size_t hand_bytes = in.bytes() >> log_hands;
  ShardedVector parts;
  for (size_t part = 0; part < pow2(log_hands); ++part)
    parts.shards.push_back(allocate_between_steps(home_at(out, part * hand_bytes), hand_bytes));
  ShardedVector hands{.runs = std::vector<size_t>(pow2(log_hands), row_bytes)};
  for (size_t hand = 0; hand < pow2(log_hands); ++hand)
    hands.shards.push_back(parts.shards[reverse_bits(hand, log_hands)]);
  redistribute(hands, in);
  for (const Span& hand : hands.shards) bit_reverse(hand.allocation()->home(), bytes, hand, hand, width);
  overwriting_input([&] { redistribute(out, parts); });
}

}  // namespace zks
