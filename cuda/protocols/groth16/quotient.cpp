#include "protocols/groth16/quotient.hpp"

#include <bit>

#include "distribute/split.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "ops/numbers/field_table.hpp"
#include "ops/vec/sharded.hpp"

namespace zks {

size_t transform_members(size_t members, uint32_t log_size) {
  return std::min({std::bit_floor(members), pow2(log_size / 2), ShardedPlan::kMaxShards});
}

Quotient::Quotient(StreamSet lane, const Domain& coset, Reduction reduction)
    : lane_(lane), coset_(coset), reduction_(reduction) {
  const size_t shard_bytes = coset.size() / lane.size() * element_bytes(coset.field);
  for (ShardedVector& column : columns_) {
    for (const auto& stream : lane) column.shards.push_back(allocate_between_steps(*stream, shard_bytes));
  }
}

void Quotient::multiply(std::span<const SparseMatrix> matrices, Shards assignments) {
  for (size_t column = 0; column < matrices.size(); ++column) {
    for (size_t i = 0; i < lane_.size(); ++i)
      matrices[column].multiply_shard(*lane_[i], i, columns_[column].shards[i], assignments[i]);
  }
}

void Quotient::copy_solved(std::span<const Span> solved) {
  given_order_ = Order::kNatural;
  for (size_t column = 0; column < solved.size(); ++column) {
    enqueue_each(lane_.size(), solved[column].size(), [&](size_t i) {
      const Span& shard = columns_[column].shards[i];
      const Span rest = solved[column].from(std::min(i * shard.size(), solved[column].size()));
      const size_t bytes = std::min(rest.size(), shard.size());
      copy(*lane_[i], shard.slice(0, bytes), rest.slice(0, bytes));
      fill(*lane_[i], shard.from(bytes), 0);
    });
  }
}

ShardedVector Quotient::scalars() && {
  const FieldId field = coset_.field;
  const FieldTable& numbers = table_for<FieldTable>(field);
  const Element one = numbers.from_u64(1);
  auto& [a, b, c] = columns_;
  if (reduction_ == Reduction::kOddValues) map_sharded(field, Pointwise::kMultiply, c, std::array{a, b}, {});
  for (const ShardedVector& column : columns_)
    transform_column(coset_.without_shift(), Direction::kInverse, given_order_, column);
  for (const ShardedVector* column : {&a, &b})
    transform_column(coset_, Direction::kForward, Order::kBitReversed, *column);
  if (reduction_ == Reduction::kOddValues) {
    transform_column(coset_, Direction::kForward, Order::kBitReversed, c);
    map_sharded(field, Pointwise::kMulSubScale, a, columns_, one);
    return std::move(a);
  }
  // The divisor is constant on the coset, so c need not go there and back.
  map_sharded(field, Pointwise::kMultiply, a, std::array{a, b}, {});
  transform_column(coset_, Direction::kInverse, Order::kBitReversed, a);
  map_sharded(field, Pointwise::kSubtract, a, std::array{a, c}, {});
  const Element vanishing = numbers.difference(numbers.power(coset_.shift, coset_.size()), one);
  map_sharded(field, Pointwise::kScale, a, std::array{a}, numbers.inverse(vanishing));
  // The last coefficient has no point. It is zero if the constraints hold.
  Span& last = a.shards.back();
  last = last.slice(0, last.size() - element_bytes(field));
  a.runs.assign(lane_.size(), element_bytes(field));
  return std::move(a);
}

void Quotient::transform_column(const Domain& domain, Direction direction, Order values,
                                const ShardedVector& column) const {
  if (lane_.size() > 1)
    return transform_sharded({domain, direction, Distribution::kCyclic, values, lane_.size()}, column.shards);
  const Orders orders =
      direction == Direction::kForward ? Orders{Order::kNatural, values} : Orders{values, Order::kNatural};
  transform(lane_, {domain, orders, {}}, direction, column.shards[0], column.shards[0]);
}

}  // namespace zks
